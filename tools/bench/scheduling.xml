<scenario version="1" name="scheduling">
  <description>The graphs that check-scheduling times, on a device of the size that upstream measured.</description>
  <param name="graph" value="attention" values="attention unrolled chain queue"/>
  <param name="early_dispatch" value="off" description="in the chain"/>
  <platform file="a5-fitted"/>
  <runner>
    <case name="scheduling">
      <runtime clusters="24" schedulers="3"/>
      <workload if="graph=attention" name="paged-attention" sequences="16" blocks="16"/>
      <workload if="graph=unrolled" name="paged-attention-unroll" sequences="256" blocks="64"/>
      <workload if="graph=chain">
        <kernel name="link" time="22us"/>
        <tensor name="x" shape="16"/>
        <for index="i" count="32">
          <task aiv="link" early-dispatch="${early_dispatch}"><inout tensor="x"/></task>
        </for>
      </workload>
      <workload if="graph=queue">
        <kernel name="long" time="200us"/>
        <for index="i" count="96"><task aic="long"/></for>
      </workload>
    </case>
  </runner>
</scenario>
