<scenario version="1" name="batch-dispatch-without-free-core">
  <description>
    The first task of a batch takes every idle cluster, and the second is sent to cluster -1.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="clusters" value="2" min="1"/>
  <param name="blocks" value="2" min="1"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio" races="off"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : batch-dispatch-without-free-core}"
               clusters="${clusters}" aicpu-threads="2"/>
      <workload>
        <kernel name="work" time="2us"/>
        <for count="2"><task aic="work" aiv="work" aiv1="work" blocks="${blocks}"/></for>
      </workload>
    </case>
  </runner>
  <expect seeds="1..100" long-seeds="1..10000" verdict="crash" at-least="1" others="any"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
