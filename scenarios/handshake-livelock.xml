<scenario version="1" name="handshake-livelock">
  <description>Eight test cases start at once on two CPUs, and none gets through its handshake in time.
    Each of a case's three devices has 108 core threads and 3 AICPU threads. The serial handshake greets
    one core after another, and while no wait yields, each greeting takes a whole turn of the run queue.
  </description>
  <param name="cases" value="8" min="1" description="copies of the test case"/>
  <param name="max_parallel" value="${cases}" min="1" description="cases that run at once"/>
  <param name="clusters" value="36" min="1" max="36" description="clusters of three cores in a device"/>
  <param name="handshake" value="serial" values="serial today" description="one core at a time, or one round trip for all"/>
  <param name="startup_spin" value="bare" values="bare yield" description="whether the handshake's waits give up the CPU"/>
  <param name="case_timeout" value="120s" min="1ms" description="the limit for a case; our choice, since upstream's is not recorded"/>
  <platform file="two-cpu-container"/>

  <runner max-parallel="${max_parallel}" case-timeout="${case_timeout}" timeout="600s">
    <case name="rank-map" copies="${cases}" devices="3">
      <!-- The watchdog of that time counted idle passes, so waiting for a CPU could not trip it.
           Five tasks need little room, and small rings spare 24 devices a gibibyte of address space each. -->
      <runtime fault="${handshake=serial ? serial-handshake : none}" clusters="${clusters}" aicpu-threads="3"
               launch-order="aicpu-first" startup-spin="${startup_spin}" scheduler-timeout="600s"
               task-window="64" heap="512KiB" dep-pool="64" tensormap="64"/>
      <workload name="vector"/>
    </case>
  </runner>

  <expect name="the hang" long-seeds="1..6" seeds="1" verdict="timeout" status="124" report="AICPU in greet_core (handshake.c"/>
  <expect name="it is only slow" long-seeds="1..2" set="case_timeout=600s" verdict="pass" time="200s.."/>
  <expect name="yielding waits" long-seeds="1..8" seeds="1" set="startup_spin=yield" verdict="pass"/>
  <expect name="today's handshake" long-seeds="1..8" seeds="1" set="handshake=today" verdict="pass"/>
  <expect name="fewer clusters" long-seeds="1..8" seeds="1" set="clusters=8" verdict="pass"/>
  <expect name="a5 hardware" long-seeds="1..8" seeds="1" platform="a5" verdict="pass">
    <milestone name="finished" since="launched" time="..500us"/>
  </expect>
</scenario>
