<scenario version="1" name="drain-retry-aba">
  <description>
    A scheduler that is late for one election of a drain wins the next. It waits for the others to
    stage their blocks, and they wait for its acknowledgement.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="drains" value="3" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : drain-retry-aba}"
               clusters="3" aicpu-threads="4"/>
      <workload>
        <kernel name="work" time="3us"/>
        <for count="${drains}">
          <task aic="work"/>
          <task aic="work" blocks="3" sync-start="on"/>
        </for>
      </workload>
    </case>
  </runner>
  <expect seeds="1..800" long-seeds="1..10000" verdict="livelock" at-least="1" others="any"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
