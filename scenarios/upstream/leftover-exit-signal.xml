<scenario version="1" name="leftover-exit-signal">
  <description>
    A core reads the last round's exit signal and leaves, so the work that it is sent never ends.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="clusters" value="1" min="1"/>
  <param name="rounds" value="2" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : leftover-exit-signal}"
               clusters="${clusters}" aicpu-threads="2" rounds="${rounds}"/>
      <workload name="vector"/>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="runtime-error" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
