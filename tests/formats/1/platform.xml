<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="format-1" routing="Full">
    <prop id="description" value="Uses every host property of the first release."/>
    <host id="main" speed="2Gf" core="4">
      <prop id="role" value="worker"/>
      <prop id="order" value="1"/>
      <prop id="dedicated" value="off"/>
      <prop id="memory-model" value="tso"/>
      <prop id="private-caches" value="off"/>
      <prop id="step-cycles" value="8"/>
      <prop id="memory-latency" value="80ns"/>
      <prop id="jitter" value="0.2"/>
      <prop id="time-slice" value="4ms"/>
      <prop id="yield-cost" value="3us"/>
      <prop id="call-cost" value="30ns"/>
      <prop id="wake-latency" value="30us"/>
      <prop id="wake-preemption" value="0.5"/>
      <prop id="thread-start-cost" value="20us"/>
      <prop id="thread-end-cost" value="25us"/>
      <prop id="process-end-cost" value="300us"/>
      <prop id="process-start-spread" value="1ms"/>
      <prop id="quota" value="0"/>
      <prop id="quota-period" value="100ms"/>
      <prop id="timer-slack" value="50us"/>
      <prop id="sleep-stretch-min" value="1"/>
      <prop id="sleep-stretch-max" value="1"/>
      <prop id="demote-after" value="0"/>
      <prop id="demoted-share" value="0.25"/>
      <prop id="steal-interval" value="0"/>
      <prop id="steal-min" value="1ms"/>
      <prop id="steal-max" value="10ms"/>
      <prop id="guest.launch" value="1us"/>
    </host>
  </zone>
</platform>
