<scenario version="1" name="spinners-starve-running-kernel">
  <description>
    Idle threads spin through their time slices on two CPUs, and a scheduler uses up its idle
    passes before a short kernel has had the time that it needs.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="clusters" value="4" min="1"/>
  <platform file="two-pinned-cpus"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : idle-pass-limit}"
               clusters="${clusters}" aicpu-threads="3" work-spin="${fixed ? yield : bare}"/>
      <workload>
        <kernel name="work" time="100us"/>
        <task aic="work"/>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="runtime-error" status="-100" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
