<scenario version="1" name="false-stall">
  <description>With a 20 ms scheduler timeout, a core that only waits for a CPU is reported as a hung kernel.
    On upstream's simulator 4 of 98 runs failed so, with 8 copies at once and other load on the machine.
  </description>
  <param name="scheduler_timeout" value="20ms" min="1ms" description="a scheduler's time without progress"/>
  <param name="cases" value="8" min="1" description="copies that run at once"/>
  <param name="load" value="2" min="0" description="other threads that want a CPU"/>
  <platform file="two-pinned-cpus"/>
  <load threads="${load}" unless="load=0"/>
  <runner timeout="600s">
    <case name="vector" copies="${cases}">
      <runtime scheduler-timeout="${scheduler_timeout}"/>
      <workload name="vector"/>
    </case>
  </runner>

  <expect seeds="1..5" verdict="pass"/>
</scenario>
