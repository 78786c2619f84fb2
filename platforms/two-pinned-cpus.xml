<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- As under `taskset -c 0,1`. The clock rate is assumed.
     Properties that are left out keep their defaults, which describe x86-64 Linux with a 250 Hz
     tick and are fitted to runs of scenarios/programs/handshake.c. -->
<platform version="4.1">
  <zone id="two-pinned-cpus" routing="Full">
    <prop id="description" value="Linux, with every process pinned to the same two CPUs."/>
    <host id="main" speed="2.5Gf" core="2">
      <prop id="memory-model" value="tso"/>
    </host>
  </zone>
</platform>
