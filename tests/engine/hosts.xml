<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- One host for each feature under test, already in the engine's normal form. -->
<platform version="4.1">
  <zone id="tests" routing="Full">
    <host id="plain" speed="2Gf" core="2"/>
    <host id="container" speed="2Gf" core="8">
      <prop id="order" value="1"/>
      <prop id="quota" value="200000000"/>
    </host>
    <host id="stolen" speed="2Gf" core="1">
      <prop id="order" value="2"/>
      <prop id="steal-interval" value="900000000"/>
      <prop id="steal-min" value="100000000"/>
      <prop id="steal-max" value="100000000"/>
    </host>
    <host id="stretching" speed="2Gf" core="1">
      <prop id="order" value="3"/>
      <prop id="sleep-stretch-min" value="2000"/>
      <prop id="sleep-stretch-max" value="3000"/>
    </host>
    <host id="demoting" speed="2Gf" core="1">
      <prop id="order" value="4"/>
      <prop id="wake-preemption" value="0"/>
      <prop id="demote-after" value="10000000"/>
    </host>
    <host id="device" speed="2Gf" core="4">
      <prop id="order" value="5"/>
      <prop id="dedicated" value="1"/>
      <prop id="private-caches" value="1"/>
    </host>
    <link id="bus" bandwidth="1GBps" latency="2us"/>
    <route src="plain" dst="device"><link_ctn id="bus"/></route>
  </zone>
</platform>
