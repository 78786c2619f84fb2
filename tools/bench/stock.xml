<scenario version="1" name="stock">
  <description>Any stock workload on threads, with the settings that the benchmark also runs natively.</description>
  <param name="workload" value="vector"/>
  <param name="spin" value="yield" values="yield bare"/>
  <param name="clusters" value="8"/>
  <param name="rounds" value="1"/>
  <platform file="two-pinned-cpus"/>
  <runner>
    <case name="stock">
      <runtime clusters="${clusters}" rounds="${rounds}" startup-spin="${spin}" work-spin="${spin}"/>
      <workload name="${workload}"/>
    </case>
  </runner>
</scenario>
