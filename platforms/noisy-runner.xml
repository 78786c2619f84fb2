<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- ci-runner, with the speed that noisy-runner.speed has recorded. -->
<platform version="4.1">
  <zone id="noisy-runner" routing="Full">
    <prop id="description" value="A Linux CI runner with 4 vCPUs, slowed by a recorded neighbour."/>
    <host id="main" speed="2.5Gf" core="4" speed_file="noisy-runner.speed">
      <prop id="memory-model" value="tso"/>
    </host>
  </zone>
</platform>
