<scenario version="1" name="late-clear-erases-exit">
  <description>
    A core is late to clear its register, and clears the exit signal with it. A core that has work
    can lose its token in the same way.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="clusters" value="2" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : late-clear-erases-exit}"
               clusters="${clusters}" aicpu-threads="2"/>
      <workload>
        <kernel name="work" time="2us"/>
        <task aic="work"/>
      </workload>
    </case>
  </runner>
  <expect seeds="1..1500" long-seeds="1..10000" verdict="runtime-error" at-least="1" others="any"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect long-seeds="1..10000" verdict="runtime-error" output="deinit timed out" at-least="1"/>
</scenario>
