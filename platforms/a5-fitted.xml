<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- a5.xml, with the costs of upstream's runtime in place of those of our leaner schedulers. They are
     FITTED to timings that upstream recorded on a2a3, the chip before a5, and some of those are
     from older code. tools/bench/check-scheduling prints predicted over recorded for each. None of
     this has been checked against a5 hardware. -->
<platform version="4.1">
  <zone id="a5-fitted" routing="Full">
    <prop id="description" value="Ascend a5 hardware, with scheduling costs fitted to upstream's recorded timings."/>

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
      <!-- Fitted. Our orchestrator does about upstream's work, in more steps than a5.xml allows for. -->
      <prop id="step-cycles" value="4"/>
      <prop id="guest.submit" value="100ns"/>
      <prop id="guest.dispatch" value="2900ns"/>
      <prop id="guest.subtask" value="100ns"/>
      <prop id="guest.complete" value="2us"/>
      <prop id="guest.idle-pass" value="50ns"/>
    </host>

    <host id="aicore" speed="1.8Gf" core="108">
      <prop id="role" value="aicore"/>
      <prop id="dedicated" value="on"/>
      <prop id="memory-model" value="weak"/>
      <prop id="private-caches" value="on"/>
      <!-- Fitted. A waiting core sees its dispatch register change after so long. -->
      <prop id="memory-latency" value="140ns"/>
      <!-- Writing a line back costs 150 to 300 ns. -->
      <prop id="guest.cache-line" value="220ns"/>
      <!-- One turn of the register loop takes 9.7 ns, and a write to COND 5 to 10 ns. -->
      <prop id="guest.register-load" value="10ns"/>
      <prop id="guest.register-store" value="8ns"/>
      <prop id="guest.register-latency" value="140ns"/>
      <prop id="guest.status-latency" value="600ns"/>
      <prop id="guest.launch" value="400us"/>
      <!-- Fitted. -->
      <prop id="guest.cold-start" value="2200ns"/>
    </host>

    <link id="pcie" bandwidth="32GBps" latency="1us"/>
    <link id="on-chip" bandwidth="1TBps" latency="140ns"/>
    <route src="main" dst="aicpu"><link_ctn id="pcie"/></route>
    <route src="main" dst="aicore"><link_ctn id="pcie"/></route>
    <route src="aicpu" dst="aicore"><link_ctn id="on-chip"/></route>
  </zone>
</platform>
