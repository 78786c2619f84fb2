<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The core counts and the launch time are upstream's figures for a5. The other durations are
     upstream's measurements on a2a3, the chip before it. Clock rates, the host and the link are
     assumed. None of this has been checked against a5 hardware. -->
<platform version="4.1">
  <zone id="a5" routing="Full">
    <prop id="description" value="Ascend a5 hardware: 5 AICPU cores and 108 AICores for each device."/>

    <host id="main" speed="2.6Gf" core="64">
      <prop id="memory-model" value="weak"/>
      <!-- The first AICore launch on an idle device. -->
      <prop id="guest.launch" value="400us"/>
    </host>

    <host id="aicpu" speed="2Gf" core="5">
      <prop id="role" value="aicpu"/>
      <prop id="dedicated" value="on"/>
      <prop id="memory-model" value="weak"/>
      <prop id="memory-latency" value="80ns"/>
      <!-- A load of COND takes 95 to 105 ns, and a store to DMB about 5 ns in a burst. -->
      <prop id="guest.register-load" value="100ns"/>
      <prop id="guest.register-store" value="5ns"/>
      <!-- From a store to DMB until the core sees it. -->
      <prop id="guest.register-latency" value="140ns"/>
      <!-- From a core's write to COND until AICPU sees it, on average. -->
      <prop id="guest.status-latency" value="600ns"/>
      <prop id="guest.launch" value="400us"/>
    </host>

    <host id="aicore" speed="1.8Gf" core="108">
      <prop id="role" value="aicore"/>
      <prop id="dedicated" value="on"/>
      <prop id="memory-model" value="weak"/>
      <prop id="private-caches" value="on"/>
      <!-- A written-back line reaches AICPU after about 1,040 ns, of which the writer pays 150 to 300. -->
      <prop id="memory-latency" value="820ns"/>
      <prop id="guest.cache-line" value="220ns"/>
      <!-- One turn of the register loop takes 9.7 ns, and a write to COND 5 to 10 ns. -->
      <prop id="guest.register-load" value="10ns"/>
      <prop id="guest.register-store" value="8ns"/>
      <prop id="guest.register-latency" value="140ns"/>
      <prop id="guest.status-latency" value="600ns"/>
      <prop id="guest.launch" value="400us"/>
    </host>

    <link id="pcie" bandwidth="32GBps" latency="1us"/>
    <link id="on-chip" bandwidth="1TBps" latency="140ns"/>
    <route src="main" dst="aicpu"><link_ctn id="pcie"/></route>
    <route src="main" dst="aicore"><link_ctn id="pcie"/></route>
    <route src="aicpu" dst="aicore"><link_ctn id="on-chip"/></route>
  </zone>
</platform>
