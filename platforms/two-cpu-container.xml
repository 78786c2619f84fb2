<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- What Docker's limit of 2 CPUs sets up: threads run on all cores until the period's quota is
     spent, and then all of them stop. The host's size and clock rate are assumed.
     Properties that are left out keep their defaults, which describe x86-64 Linux with a 250 Hz
     tick and are fitted to runs of scenarios/programs/handshake.c. -->
<platform version="4.1">
  <zone id="two-cpu-container" routing="Full">
    <prop id="description" value="A container with a quota of 2 CPUs, on an 8-core Linux host."/>
    <host id="main" speed="2.5Gf" core="8">
      <prop id="memory-model" value="tso"/>
      <!-- The default period of Linux bandwidth control, and twice that in CPU time. -->
      <prop id="quota" value="200ms"/>
      <prop id="quota-period" value="100ms"/>
    </host>
  </zone>
</platform>
