A kernel in upstream's convention runs on the sim port, with the cores' caches too.

  $ verdicts() { a5des sweep --json "$@" | jq -c '.verdicts | keys'; }
  $ a5des cc "$SOURCE"/tests/host/upstream_{kernel,workload}.c -lruntime -o upstream.so
  $ verdicts upstream.so --platform a5 --strategy portfolio --memory weak --seeds 1..24 -- --clusters=2
  ["pass"]

A core that wakes late in a second round still has the first round's exit in its status register.
With no task to wait for, the scheduler gets there first.

  $ cat > empty.c <<'END'
  > #include <host/workload.h>
  > void aicpu_orchestration_entry(struct rt_orchestrator *rt, const struct rt_inputs *inputs) {}
  > END
  $ a5des cc empty.c -lruntime -o empty.so
  $ verdicts empty.so --strategy portfolio --seeds 1..48 -- --clusters=1 --aicpu-threads=2 --rounds=3
  ["pass"]

A timing tag spans its tasks, on whichever schedulers' cores they ran. Here that is the last two of a
chain of three, each of 1 ms.

  $ cat > tagged.c <<'END'
  > #include <host/workload.h>
  > void aicpu_orchestration_entry(struct rt_orchestrator *rt, const struct rt_inputs *inputs) {
  >     workload_declare_kernel(0, &(struct workload_kernel){"step", .duration_ns = 1000000});
  >     uint64_t buffer = (uintptr_t)workload_buffer("x", 4);
  >     struct rt_tensor x = rt_tensor_make(buffer, RT_FLOAT32, 1, (uint32_t[]){1});
  >     struct rt_arg update = rt_inout(&x);
  >     for (int i = 0; i < 3; i++)
  >         rt_submit(rt, &(struct rt_task){RT_AIC(0), .block_count = 4, .args = &update,
  >                                         .arg_count = 1, .timing_tag = i ? 15 : 0});
  > }
  > END
  $ a5des cc tagged.c -lruntime -o tagged.so
  $ a5des run tagged.so --platform a5 -- --clusters=8 --rounds=2 |
  >   awk '/timing tag/ { printf "%s %s %.1f ms\n", $2, $5, $6 / 1e6 }'
  0, 15: 2.0 ms
  1, 15: 2.0 ms
