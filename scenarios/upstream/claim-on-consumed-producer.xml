<scenario version="1" name="claim-on-consumed-producer">
  <description>
    A task takes a hold on a producer that is already consumed, and later drops it on the next task
    in that slot.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="pairs" value="8" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio" races="off"/>
  <runner>
    <case name="device">
      <!-- The timeouts outlast any wait for a CPU, so one that expires means a real stall. -->
      <runtime fault="${fixed ? none : claim-on-consumed-producer}"
               clusters="1" aicpu-threads="2" task-window="64,4,4,4"
               reclaim-timeout="1h" scheduler-timeout="2h"/>
      <workload>
        <kernel name="work" time="2us" spread="2us"/>
        <for count="${pairs}">
          <scope><task name="producer" aiv="work"/></scope>
          <compute time="3us"/>
          <task aic="work" after="producer" time="10us" spread="10us"/>
        </for>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="fail" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
