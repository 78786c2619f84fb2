<scenario version="1" name="cleanup-while-last-thread-finalizes">
  <description>
    A thread that is not the last to leave sees that the round has finished, and cleans up what the
    last one is still using.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : cleanup-while-last-thread-finalizes}"
               clusters="4" aicpu-threads="5"/>
      <workload name="vector"/>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="data-race|crash" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
