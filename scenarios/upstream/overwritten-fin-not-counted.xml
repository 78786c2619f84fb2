<scenario version="1" name="overwritten-fin-not-counted">
  <description>
    A core ends one task and acknowledges the next between two polls. The first is never counted,
    so the run stalls although every task ran.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="tasks" value="3" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : overwritten-fin-not-counted}"
               clusters="1" aicpu-threads="2"/>
      <workload>
        <kernel name="work" time="2us"/>
        <for count="${tasks}"><task aic="work"/></for>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="runtime-error" status="-100" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
