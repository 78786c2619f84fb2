<scenario version="1" name="random-graph">
  <description>A seeded task graph that uses every feature of the runtime.
    The seed also picks small rings and lists, tokens near their wrap, 1 to 3 rounds, the clusters and the schedulers,
    unless they are set. Any round but the last may provoke a fatal error, and must then end as documented.
    Otherwise the graph is a correct program, so any failure is the runtime's.
  </description>
  <param name="tasks" value="24" min="0" description="about how many tasks a round has"/>
  <param name="graph_seed" value="" description="fixes the graph, so that only the schedule varies"/>
  <param name="clusters" value="" description="clusters of three cores"/>
  <param name="aicpu_threads" value="" description="one orchestrates and the others schedule"/>
  <param name="rounds" value="" description="runs on the same device"/>
  <param name="serial_orchestration" value="" values="'' off on" description="dispatch only after orchestration has ended"/>
  <param name="errors" value="on" values="off on" description="rounds that fail on purpose"/>
  <param name="long_waits" value="on" values="off on" description="kernels and pauses as long as the timeouts"/>
  <param name="policy" value="on" values="off on" description="check that idle cores, pending slots and early dispatch are used"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="a5"/>
  <runner>
    <case name="random">
      <!-- The timeouts outlast any thread's wait for a CPU, so one that expires means a real stall. -->
      <runtime fault="${fault}" clusters="${clusters}" aicpu-threads="${aicpu_threads}" rounds="${rounds}"
               serial-orchestration="${serial_orchestration}"
               scheduler-timeout="1h" reclaim-timeout="2h" tensor-timeout="2h" deinit-timeout="1h"/>
      <workload name="random" tasks="${tasks}" graph-seed="${graph_seed}"
                errors="${errors}" long-waits="${long_waits}" policy="${policy}"/>
    </case>
  </runner>

  <expect seeds="1..200" long-seeds="1..10000" verdict="pass"/>
  <expect seeds="1..200" long-seeds="1..100000" strategy="portfolio" memory="weak" verdict="pass"/>
  <expect seeds="1..20" long-seeds="1..2000" platform="ci-runner" verdict="pass"/>
  <expect seeds="1..20" long-seeds="1..2000" set="serial_orchestration=on" verdict="pass"/>
  <expect seeds="1..5" long-seeds="1..500" set="tasks=400" verdict="pass"/>
</scenario>
