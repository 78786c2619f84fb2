<scenario version="1" name="tensormap-cleanup-frees-live-entry">
  <description>
    An allocation skips a clean-up of the tensormap. The next one frees the record of a newer task
    in the same slot, so a reader misses that writer.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio" races="off"/>
  <runner>
    <case name="device">
      <!-- The timeouts outlast any wait for a CPU, so one that expires means a real stall. -->
      <runtime fault="${fixed ? none : tensormap-cleanup-frees-live-entry}"
               clusters="1" aicpu-threads="2" task-window="4"
               reclaim-timeout="1h" scheduler-timeout="2h"/>
      <workload>
        <kernel name="work" time="2us" spread="2us"/>
        <tensor name="x" shape="256"/>
        <for count="4">
          <scope><task aiv="work"/></scope>
        </for>
        <scope><allocate><output shape="256"/></allocate></scope>
        <scope><task aiv="work"/></scope>
        <scope><task aiv="work"><inout tensor="x"/></task></scope>
        <scope><task aiv="work"/></scope>
        <scope><task aic="work"><input tensor="x"/></task></scope>
      </workload>
    </case>
  </runner>
  <expect seeds="1..100" long-seeds="1..10000" verdict="wrong-result" at-least="1" others="any"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
