<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The core count is that of the runners on which the wall-time failure was reported. Nothing
     else here was measured on such a runner. -->
<platform version="4.1">
  <zone id="macos-runner" routing="Full">
    <prop id="description" value="A virtualised macOS CI runner with 3 AArch64 cores."/>
    <host id="main" speed="3.2Gf" core="3">
      <prop id="memory-model" value="weak"/>
      <!-- Assumed: a 10 ms quantum, coalesced timers, and a drop in priority for threads that spin. -->
      <prop id="time-slice" value="10ms"/>
      <prop id="timer-slack" value="1ms"/>
      <prop id="demote-after" value="50ms"/>
      <prop id="demoted-share" value="25%"/>
      <!-- Reported for bare-metal macOS under load: 0.2 s sleeps took 0.234 to 0.310 s. -->
      <prop id="sleep-stretch-min" value="1"/>
      <prop id="sleep-stretch-max" value="1.55"/>
      <!-- Assumed: the hypervisor takes each vCPU away now and then. -->
      <prop id="steal-interval" value="1s"/>
      <prop id="steal-min" value="1ms"/>
      <prop id="steal-max" value="20ms"/>
    </host>
  </zone>
</platform>
