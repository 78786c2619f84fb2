<scenario version="1" name="no-wait-yields">
  <description>Copies of the vector workload on two CPUs, where no wait yields: slow, but every run passes.
    Upstream's simulator took 615, 1,191, 2,407 and 4,783 ms a run with 1, 2, 4 and 8 copies. With
    work_spin=yield it took 89, 163, 324 and 542 ms, and with startup_spin=yield too 21, 35, 56 and 98 ms.
  </description>
  <param name="cases" value="1" min="1" description="copies that run at once"/>
  <param name="startup_spin" value="bare" values="bare yield" description="whether the handshake's waits give up the CPU"/>
  <param name="work_spin" value="bare" values="bare yield" description="whether all other waits do"/>
  <param name="clusters" value="8" min="1" max="36" description="clusters of three cores"/>
  <platform file="two-pinned-cpus"/>
  <runner timeout="600s">
    <case name="vector" copies="${cases}">
      <runtime clusters="${clusters}" startup-spin="${startup_spin}" work-spin="${work_spin}"/>
      <workload name="vector"/>
    </case>
  </runner>

  <expect seeds="1..5" verdict="pass"/>
</scenario>
