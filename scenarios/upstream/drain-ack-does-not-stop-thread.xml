<scenario version="1" name="drain-ack-does-not-stop-thread">
  <description>
    A scheduler acknowledges a drain and goes back to polling, while another dispatches on its
    cores and writes its tracker.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="tasks" value="3" min="0"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : drain-ack-does-not-stop-thread}"
               clusters="2" aicpu-threads="3"/>
      <workload>
        <kernel name="work" time="2us" spread="2us"/>
        <for count="${tasks}"><task aiv="work"/></for>
        <task aiv="work" blocks="3" sync-start="on"/>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="data-race" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
