<scenario version="1" name="core-id-after-done-flag">
  <description>
    A scheduler sees a core's flag before its physical id, and takes core 0's registers for that
    core's.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="clusters" value="1" min="1"/>
  <platform file="aarch64-server"/>
  <defaults strategy="portfolio" races="off"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : core-id-after-done-flag}"
               clusters="${clusters}" aicpu-threads="2"/>
      <workload name="vector"/>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="fail" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect seeds="1..10000" races="on" verdict="data-race" at-least="1"/>
</scenario>
