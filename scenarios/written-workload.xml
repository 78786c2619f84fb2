<scenario version="1" name="written-workload">
  <description>A task graph written out in the scenario, with every feature of the workload language.
    With forget=on one dependency is left out, and with hang=on one kernel never returns.
  </description>
  <param name="rows" value="4" min="1" description="tiles of the input"/>
  <param name="forget" value="off" description="leave out the wait of a writer for an earlier reader"/>
  <param name="hang" value="off" description="the last kernel never returns"/>
  <platform file="a5"/>
  <runner timeout="60s">
    <case name="pipeline">
      <runtime clusters="4" scheduler-timeout="2s"/>
      <workload>
        <kernel name="matmul" time="20us" spread="4us"/>
        <kernel name="scale" time="5us" spread="1us"/>
        <kernel name="clear" time="1us"/>
        <kernel name="send" time="2us" transfer="30us"/>
        <kernel name="reduce" time="10us" hangs="${hang}"/>

        <tensor name="input" type="bfloat16" shape="${rows} * 16, 128"/>
        <tensor name="weights" type="bfloat16" shape="128, 128"/>
        <tensor name="result" shape="${rows} * 16, 128"/>
        <tensor name="converged" type="int32" shape="1"/>
        <view name="transposed" tensor="weights" permute="1, 0"/>

        <!-- A scope for each tile, so that its product's heap is used again. -->
        <for index="i" count="${rows}">
          <scope>
            <task name="multiply{i}" aic="matmul" early-dispatch="on">
              <input tensor="input[16*i : 16*i + 16]"/>
              <input tensor="transposed"/>
              <output name="product" shape="16, 128"/>
            </task>
            <task aiv="scale" blocks="2">
              <input tensor="product"/>
              <output-existing tensor="result[16*i : 16*i + 16]"/>
            </task>
          </scope>
        </for>

        <!-- The runtime does not order a write after earlier reads, so say it. -->
        <task aiv="clear">
          <after tasks="multiply{0..${rows} - 1}" retain="off" unless="forget"/>
          <output-existing tensor="weights"/>
        </task>

        <!-- A kernel decides whether a later task runs, and the orchestrator reads its answer. -->
        <task aiv="scale" stores="1">
          <input tensor="result"/>
          <inout tensor="converged"/>
        </task>
        <task aiv="scale" predicate="converged[0] == 0" expect="skip">
          <input tensor="converged"/>
        </task>
        <read tensor="converged[0]" expect="1"/>

        <scope mode="manual">
          <allocate name="staging"><output name="buffer" shape="256"/></allocate>
          <task name="send" aiv="send" after="staging"><inout tensor="buffer"/></task>
          <dummy name="sent" after="send"/>
          <task aic="matmul" aiv="reduce" aiv1="reduce" blocks="4" sync-start="on" after="sent">
            <input tensor="buffer"/>
            <no-dep tensor="input"/>
          </task>
        </scope>
      </workload>
    </case>
  </runner>

  <expect seeds="1..20" long-seeds="1..5000" verdict="pass" output="tasks=15"/>
  <expect seeds="1..10" long-seeds="1..1000" strategy="portfolio" verdict="pass"/>
  <expect seeds="1..5" set="forget=on" verdict="data-race"/>
  <expect seeds="1..5" set="forget=on rows=12" races="off" verdict="wrong-result"/>
  <expect seeds="1" set="hang=on" verdict="runtime-error" status="-100" output="S1:running-stalled"/>
</scenario>
