<scenario version="1" name="concurrent-watermark-advance">
  <description>
    Two threads see the same task consumed, and each moves the watermark on by one, past a task
    that is still live.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="scopes" value="4" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio" races="off" max-steps="2000000"/>
  <runner>
    <case name="device">
      <!-- The timeouts outlast any wait for a CPU, so one that expires means a real stall. -->
      <runtime fault="${fixed ? none : concurrent-watermark-advance}"
               clusters="2" aicpu-threads="3" task-window="4"
               reclaim-timeout="1h" scheduler-timeout="2h"/>
      <workload>
        <kernel name="work" time="2us" spread="2us"/>
        <for count="${scopes}">
          <scope>
            <for count="3"><task aiv="work"><output shape="256"/></task></for>
          </scope>
        </for>
      </workload>
    </case>
  </runner>
  <expect seeds="1..400" long-seeds="1..10000" verdict="wrong-result" at-least="1" others="any"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
