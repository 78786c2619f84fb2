<scenario version="1" name="false-stall">
  <description>With a 20 ms scheduler timeout, a core that only waits for a CPU is reported as a hung kernel.
    On upstream's simulator 4 of 98 runs failed so, with 8 copies at once and other load on the machine.
  </description>
  <param name="scheduler_timeout" value="20ms" min="1ms" description="a scheduler's time without progress"/>
  <param name="cases" value="8" min="1" description="copies that run at once"/>
  <param name="load" value="0" min="0" description="other threads that want a CPU"/>
  <param name="kernel_time" value="3ms" description="fitted to upstream's runs with every wait yielding, and to its rate of false stalls"/>
  <platform file="two-pinned-cpus"/>
  <load threads="${load}" unless="load=0"/>
  <runner timeout="600s">
    <case name="vector" copies="${cases}">
      <runtime scheduler-timeout="${scheduler_timeout}"/>
      <workload name="vector" kernel-time="${kernel_time}"/>
    </case>
  </runner>

  <!-- A run fails when any of its 8 copies does. Upstream's 4.1 % a copy, divided and multiplied by 3,
       is 10 to 65 % a run; the short row allows for its few seeds. -->
  <expect seeds="1..20" verdict="runtime-error" status="-100" output="S1:running-stalled" rate="10%..90%"
          report="starved of CPU"/>
  <expect long-seeds="1..2000" verdict="runtime-error" status="-100" output="S1:running-stalled" rate="10%..65%"/>
  <expect seeds="1..10" long-seeds="1..500" set="scheduler_timeout=10s" verdict="pass"/>
  <expect seeds="1..20" long-seeds="1..500" set="cases=1" verdict="pass"/>
</scenario>
