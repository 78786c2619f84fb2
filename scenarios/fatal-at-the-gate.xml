<scenario version="1" name="fatal-at-the-gate">
  <description>
    A fatal error comes while tasks are staged, doorbells are being rung and a drain is under way.
    Every core must still see its exit signal.
  </description>
  <param name="tasks" value="6" min="0" description="early-dispatch tasks before the error"/>
  <platform file="a5"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime clusters="2" aicpu-threads="3"/>
      <workload>
        <kernel name="work" time="1us" spread="1us"/>
        <kernel name="culprit" time="3us" spread="3us" invalid-completion="on"/>
        <tensor name="x" shape="256"/>
        <for count="${tasks}">
          <task aic="work" blocks="2" sync-start="on" early-dispatch="on"><inout tensor="x"/></task>
        </for>
        <task aiv="culprit"/>
      </workload>
    </case>
  </runner>
  <expect seeds="1..300" long-seeds="1..10000" verdict="runtime-error" status="-101" no-output="timed out"/>
</scenario>
