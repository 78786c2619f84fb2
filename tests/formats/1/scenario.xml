<?xml version="1.0" encoding="UTF-8"?>
<scenario version="1" name="format-1">
  <description>A scenario as the first release wrote them.</description>
  <param name="fixed" value="off" values="off on" description="whether to take the lock"/>
  <param name="clusters" value="1" min="1" max="36"/>
  <param name="graphs" value="off"/>
  <platform file="platform.xml" cpus="2">
    <set host="main" property="time-slice" value="1 ms"/>
  </platform>
  <defaults strategy="random" memory="sc" races="on" max-steps="1e7"/>
  <runner max-parallel="2" case-timeout="1min" timeout="600s">
    <case name="counter" copies="1">
      <program name="first" file="counter.c" flags="-O1" host="worker">
        <arg value="lock" if="fixed"/>
        <env name="MODE" value="${fixed ? locked : bare}"/>
      </program>
      <program name="child" file="counter.c" flags="-O1" args="rank${rank}" copies="2" parent="first"
               start-after="250µs" kill-at="1s..2s" unless="!graphs"/>
    </case>
    <case name="stock" devices="2" if="graphs">
      <runtime fault="none" clusters="${clusters}" aicpu-threads="2" heap="64KiB" task-window="0x40"/>
      <workload name="paged-attention" sequences="1" blocks="1"/>
    </case>
    <case name="written" if="graphs">
      <runtime clusters="${clusters}" aicpu-threads="2"/>
      <workload>
        <kernel name="work" time="1us" spread="1us"/>
        <tensor name="x" shape="256"/>
        <for count="3">
          <task aic="work"><inout tensor="x"/></task>
        </for>
      </workload>
    </case>
  </runner>
  <load threads="1" busy="1ms" idle="4ms" yields="off" if="graphs"/>
  <pause thread="main" at="add" occurrence="every" for="1us" until="counter.c:13" if="graphs"/>
  <expect name="an update is lost" seeds="1..200" verdict="exit-status" status="1" at-least="1">
    <output>counted 1</output>
    <report>exit-status</report>
  </expect>
  <expect seeds="1..20" long-seeds="1..1000" set="fixed=on" verdict="pass" rate="100%" time="..1s">
    <no-output>counted 1</no-output>
  </expect>
  <expect set="fixed=on graphs=on" strategy="timed" verdict="pass" others="pass">
    <milestone name="start-up" time="..1s"/>
  </expect>
</scenario>
