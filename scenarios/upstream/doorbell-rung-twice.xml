<scenario version="1" name="doorbell-rung-twice">
  <description>
    Two threads ring one doorbell. The second comes late, and starts the next task on that core
    before its producer has ended.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="tasks" value="6" min="2"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : doorbell-rung-twice}"
               clusters="2" aicpu-threads="3"/>
      <workload>
        <kernel name="work" time="1us" spread="1us"/>
        <tensor name="x" shape="256"/>
        <for count="${tasks}">
          <task aic="work" early-dispatch="on"><inout tensor="x"/></task>
        </for>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="data-race|wrong-result" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
