<scenario version="1" name="fatal-errors">
  <description>Provokes each of the runtime's fatal errors, and checks its codes, status and timing.
    The first rows are those measured on upstream's simulator. The last close holes in its watchdog.
  </description>
  <param name="trigger" value="explicit" description="what goes wrong"
         values="scope-deadlock heap-deadlock flow-control dep-pool invalid-args sync-start tensor-read tensor-write
                 explicit tensormap slow-kernel endless-kernel invalid-completion too-many-conditions bad-alloc
                 alloc-after-fatal calls-after-fatal stuck-orchestrator hang-in-drain no-tasks"/>
  <param name="aicpu_threads" value="5" min="2" max="5" description="one orchestrates and the others schedule"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="ci-runner"/>
  <runner timeout="600s">
    <case name="${trigger}">
      <runtime fault="${fault}" aicpu-threads="${aicpu_threads}"/>
      <workload name="fatal" trigger="${trigger}"/>
    </case>
  </runner>

  <expect seeds="1..3" long-seeds="1..200" set="trigger=scope-deadlock" verdict="runtime-error" status="-1" time="..50ms">
    <output>orch_error_code=1 sched_error_code=0 runtime_status=-1</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=heap-deadlock" verdict="runtime-error" status="-2" time="500ms..550ms">
    <output>orch_error_code=2 sched_error_code=0 runtime_status=-2</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=flow-control" verdict="runtime-error" status="-3" time="..100ms">
    <output>orch_error_code=3 sched_error_code=0 runtime_status=-3</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=dep-pool" verdict="runtime-error" status="-4" time="500ms..550ms">
    <output>orch_error_code=4 sched_error_code=0 runtime_status=-4</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=invalid-args" verdict="runtime-error" status="-5" time="..50ms">
    <output>orch_error_code=5 sched_error_code=0 runtime_status=-5</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=sync-start" verdict="runtime-error" status="-7" time="..50ms">
    <output>orch_error_code=7 sched_error_code=0 runtime_status=-7</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=tensor-read" verdict="runtime-error" status="-8" time="17s..17.1s">
    <output>orch_error_code=8 sched_error_code=0 runtime_status=-8</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=explicit" verdict="runtime-error" status="-9" time="..50ms">
    <output>orch_error_code=9 sched_error_code=0 runtime_status=-9</output>
    <output>FATAL(code=9)</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=slow-kernel aicpu_threads=2" verdict="runtime-error" status="-100" time="4s..4.1s">
    <output>orch_error_code=0 sched_error_code=100 runtime_status=-100</output>
    <output>sub_class=S1:running-stalled (detail=1) completed=0/1 running=1 ready=0 waiting=0 orch_done=1 stuck_task_id=0 stuck_core=0</output>
    <report>core 0 (inferred), which was merely slow</report>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=invalid-completion" verdict="runtime-error" status="-101" time="..50ms">
    <output>orch_error_code=0 sched_error_code=101 runtime_status=-101</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=too-many-conditions" verdict="runtime-error" status="-102" time="..50ms">
    <output>orch_error_code=0 sched_error_code=102 runtime_status=-102</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=tensormap" verdict="runtime-error" status="-11" time="500ms..550ms">
    <output>orch_error_code=11 sched_error_code=0 runtime_status=-11</output>
  </expect>

  <expect seeds="1..3" long-seeds="1..200" set="trigger=endless-kernel" verdict="runtime-error" status="-100" time="..30s">
    <output>orch_error_code=0 sched_error_code=100 runtime_status=-100</output>
    <output>S1:running-stalled</output>
    <output>deinit timed out</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=stuck-orchestrator" verdict="runtime-error" status="-100" time="..30s">
    <output>orch_error_code=0 sched_error_code=100 runtime_status=-100</output>
    <output>S5:orchestrator-starvation</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=hang-in-drain" verdict="runtime-error" status="-100" time="..30s">
    <output>orch_error_code=0 sched_error_code=100 runtime_status=-100</output>
    <output>S1:running-stalled</output>
  </expect>
  <expect seeds="1..3" long-seeds="1..200" set="trigger=no-tasks" verdict="pass" time="..50ms"/>
</scenario>
