<scenario version="1" name="stale-payload-on-dispatch">
  <description>
    A core runs a subtask with an earlier one's arguments, because the scheduler's token overtakes
    its stores to the buffer.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="clusters" value="1" min="1"/>
  <platform file="aarch64-server"/>
  <defaults strategy="portfolio" races="off"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : stale-payload-on-dispatch}"
               clusters="${clusters}" aicpu-threads="2"/>
      <workload name="vector"/>
    </case>
  </runner>
  <expect seeds="1..100" long-seeds="1..10000" verdict="wrong-result" at-least="1" others="any"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect seeds="1..10000" races="on" verdict="data-race" at-least="1"/>
</scenario>
