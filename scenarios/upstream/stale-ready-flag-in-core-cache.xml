<scenario version="1" name="stale-ready-flag-in-core-cache">
  <description>
    In the second round a core finds the first round's ready flag in its cache, and starts before
    its register is initialised.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="clusters" value="1" min="1"/>
  <param name="rounds" value="2" min="1"/>
  <platform file="a5"/>
  <defaults strategy="portfolio" races="off"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : stale-ready-flag-in-core-cache}"
               clusters="${clusters}" aicpu-threads="2" rounds="${rounds}"/>
      <workload name="vector"/>
    </case>
  </runner>
  <expect seeds="1..100" long-seeds="1..10000" verdict="wrong-result" at-least="1" others="any"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect seeds="1..30" set="rounds=1" verdict="pass"/>
</scenario>
