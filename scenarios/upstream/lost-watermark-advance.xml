<scenario version="1" name="lost-watermark-advance">
  <description>
    A task is consumed just after the holder of the ring's lock has looked at it. Nobody looks
    again, and the orchestrator waits for a slot that is free.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="scopes" value="4" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <!-- The timeouts outlast any wait for a CPU, so one that expires means a real stall. -->
      <runtime fault="${fixed ? none : lost-watermark-advance}"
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
  <expect seeds="1..10000" verdict="runtime-error" status="-3" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
