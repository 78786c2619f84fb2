<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The size of the runners on which the start-up hang was reported. The clock rate is assumed.
     Properties that are left out keep their defaults, which describe x86-64 Linux with a 250 Hz
     tick and are fitted to runs of scenarios/programs/handshake.c. -->
<platform version="4.1">
  <zone id="ci-runner" routing="Full">
    <prop id="description" value="A Linux CI runner with 4 vCPUs."/>
    <host id="main" speed="2.5Gf" core="4">
      <prop id="memory-model" value="tso"/>
    </host>
  </zone>
</platform>
