<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The size, clock rate and latency are assumed, not measured. The scheduler's properties keep
     their defaults, which are fitted on x86-64 Linux. -->
<platform version="4.1">
  <zone id="aarch64-server" routing="Full">
    <prop id="description" value="A 96-core AArch64 Linux server, with weak memory ordering."/>
    <host id="main" speed="2.6Gf" core="96">
      <prop id="memory-model" value="weak"/>
      <prop id="memory-latency" value="120ns"/>
    </host>
  </zone>
</platform>
