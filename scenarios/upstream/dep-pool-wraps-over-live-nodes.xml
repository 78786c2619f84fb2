<scenario version="1" name="dep-pool-wraps-over-live-nodes">
  <description>
    The orchestrator runs far ahead, and overwrites an edge on the list of a producer that has not
    finished.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="tasks" value="7" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio" races="off"/>
  <runner>
    <case name="device">
      <!-- The timeouts outlast any wait for a CPU, so one that expires means a real stall. -->
      <runtime fault="${fixed ? none : dep-pool-wraps-over-live-nodes}"
               clusters="1" aicpu-threads="2" dep-pool="4"
               reclaim-timeout="1h" scheduler-timeout="2h"/>
      <workload>
        <kernel name="work" time="2us" spread="2us"/>
        <tensor name="x" shape="256"/>
        <for count="${tasks}">
          <scope><task aiv="work"><inout tensor="x"/></task></scope>
        </for>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="fail" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
