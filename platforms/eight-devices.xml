<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Each device has a link of its own to a switch, and the switch has one like it to the host. Each
     direction has the whole bandwidth. All figures are assumed. -->
<platform version="4.1">
  <zone id="eight-devices" routing="Floyd">
    <prop id="description" value="A host with eight devices behind one PCIe switch."/>
    <host id="main" speed="2.6Gf" core="16"/>
    <host id="device-0" speed="1.8Gf" core="4"/>
    <host id="device-1" speed="1.8Gf" core="4"/>
    <host id="device-2" speed="1.8Gf" core="4"/>
    <host id="device-3" speed="1.8Gf" core="4"/>
    <host id="device-4" speed="1.8Gf" core="4"/>
    <host id="device-5" speed="1.8Gf" core="4"/>
    <host id="device-6" speed="1.8Gf" core="4"/>
    <host id="device-7" speed="1.8Gf" core="4"/>
    <router id="switch"/>

    <link id="uplink" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>
    <link id="slot-0" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>
    <link id="slot-1" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>
    <link id="slot-2" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>
    <link id="slot-3" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>
    <link id="slot-4" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>
    <link id="slot-5" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>
    <link id="slot-6" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>
    <link id="slot-7" bandwidth="32GBps" latency="500ns" sharing_policy="SPLITDUPLEX"/>

    <route src="main" dst="switch"><link_ctn id="uplink" direction="DOWN"/></route>
    <route src="switch" dst="device-0"><link_ctn id="slot-0" direction="DOWN"/></route>
    <route src="switch" dst="device-1"><link_ctn id="slot-1" direction="DOWN"/></route>
    <route src="switch" dst="device-2"><link_ctn id="slot-2" direction="DOWN"/></route>
    <route src="switch" dst="device-3"><link_ctn id="slot-3" direction="DOWN"/></route>
    <route src="switch" dst="device-4"><link_ctn id="slot-4" direction="DOWN"/></route>
    <route src="switch" dst="device-5"><link_ctn id="slot-5" direction="DOWN"/></route>
    <route src="switch" dst="device-6"><link_ctn id="slot-6" direction="DOWN"/></route>
    <route src="switch" dst="device-7"><link_ctn id="slot-7" direction="DOWN"/></route>
  </zone>
</platform>
