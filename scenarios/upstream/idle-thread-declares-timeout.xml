<scenario version="1" name="idle-thread-declares-timeout">
  <description>
    The only task waits up to 2 ms for a peer. The scheduler with nothing to poll loops faster than
    the task's own, uses up its idle passes, and ends a healthy run.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <platform file="a5"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : idle-pass-limit}"
               clusters="2" aicpu-threads="3"/>
      <workload>
        <kernel name="await-peer" time="1ms" spread="1ms"/>
        <task aic="await-peer"/>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="runtime-error" status="-100" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
