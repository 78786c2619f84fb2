<scenario version="1" name="no-wait-yields">
  <description>Copies of the vector workload on two CPUs, where no wait yields: slow, but every run passes.
    Upstream's simulator took 615, 1,191, 2,407 and 4,783 ms a run with 1, 2, 4 and 8 copies. With
    work_spin=yield it took 89, 163, 324 and 542 ms, and with startup_spin=yield too 21, 35, 56 and 98 ms.
  </description>
  <param name="cases" value="1" min="1" description="copies that run at once"/>
  <param name="startup_spin" value="bare" values="bare yield" description="whether the handshake's waits give up the CPU"/>
  <param name="work_spin" value="bare" values="bare yield" description="whether all other waits do"/>
  <param name="clusters" value="8" min="1" max="36" description="clusters of three cores"/>
  <param name="kernel_time" value="3ms" description="fitted to upstream's runs with every wait yielding, and to its rate of false stalls"/>
  <platform file="two-pinned-cpus"/>
  <runner timeout="600s">
    <case name="vector" copies="${cases}">
      <runtime clusters="${clusters}" startup-spin="${startup_spin}" work-spin="${work_spin}"/>
      <workload name="vector" kernel-time="${kernel_time}"/>
    </case>
  </runner>

  <!-- Each range is upstream's time, divided and multiplied by 1.5. -->
  <expect seeds="1..3" long-seeds="1..20" set="cases=1" verdict="pass" time="410ms..922ms"/>
  <expect seeds="1..3" long-seeds="1..20" set="cases=2" verdict="pass" time="794ms..1786ms"/>
  <expect seeds="1..3" long-seeds="1..20" set="cases=4" verdict="pass" time="1605ms..3610ms"/>
  <expect seeds="1..3" long-seeds="1..20" set="cases=8" verdict="pass" time="3189ms..7174ms"/>
  <expect seeds="1..3" long-seeds="1..20" set="cases=1 work_spin=yield" verdict="pass" time="59ms..134ms"/>
  <expect seeds="1..3" long-seeds="1..20" set="cases=8 work_spin=yield" verdict="pass" time="361ms..813ms"/>
  <expect seeds="1..3" long-seeds="1..20" set="cases=1 work_spin=yield clusters=36" verdict="pass" time="233ms..524ms"/>
  <expect seeds="1..3" long-seeds="1..20" set="cases=8 work_spin=yield clusters=36" verdict="pass" time="1848ms..4158ms"/>
</scenario>
