<scenario version="1" name="deinit-timeout">
  <description>A healthy core misses the one-second wait for its exit, because it has no CPU.
    Its neighbours are the threads of other test cases, spinning bare in their handshakes.
  </description>
  <param name="deinit_timeout" value="1s" min="1ms" description="the wait for each core's acknowledgement"/>
  <param name="neighbours" value="666" min="0" description="threads that spin bare; a case of three devices has 333"/>
  <param name="clusters" value="8" min="1" max="36" description="clusters of three cores"/>
  <param name="hung_core" value="-1" description="a core that really hangs when told to exit, or -1"/>
  <platform file="two-cpu-container"/>
  <load threads="${neighbours}" unless="neighbours=0"/>

  <runner timeout="600s">
    <case name="vector">
      <!-- The watchdog of that time counted idle passes, so waiting for a CPU could not trip it. -->
      <runtime clusters="${clusters}" aicpu-threads="3" deinit-timeout="${deinit_timeout}"
               scheduler-timeout="600s" hung-core="${hung_core}"/>
      <workload name="vector"/>
    </case>
  </runner>

  <expect name="the false timeout" seeds="1..20" long-seeds="1..1000" verdict="runtime-error" status="-1"
          output="deinit timed out" rate="5%..60%"/>
  <expect name="a longer wait" seeds="1..20" long-seeds="1..1000" set="deinit_timeout=10s" verdict="pass"/>
  <expect name="no neighbours" seeds="1..20" set="neighbours=0" verdict="pass"/>
  <expect name="one run queue" seeds="1..20" long-seeds="1..1000" cpus="1" verdict="pass"/>
  <expect name="a5 hardware" seeds="1..5" platform="a5" verdict="pass"/>
  <expect name="a5 hardware, a core that hangs" seeds="1..5" platform="a5" set="hung_core=5 neighbours=0"
          verdict="runtime-error" status="-1" output="Core 5 deinit timed out" time="1s..1.01s"/>
</scenario>
