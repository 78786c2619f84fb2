/* The options of the host program. Each is an attribute in a scenario and `--name=value` on the
 * program's command line. This header needs no library, so that the scenario reader can use it.
 *
 * On the command line, durations are nanoseconds and sizes are bytes unless a unit follows. */
#ifndef A5DES_HOST_OPTIONS_H
#define A5DES_HOST_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum host_option_id {
    HOST_OPTION_CLUSTERS,
    HOST_OPTION_AICPU_THREADS,
    HOST_OPTION_SCHEDULERS,
    HOST_OPTION_ROUNDS,
    HOST_OPTION_STARTUP_SPIN,
    HOST_OPTION_WORK_SPIN,
    HOST_OPTION_LAUNCH_ORDER,
    HOST_OPTION_SERIAL_ORCHESTRATION,
    HOST_OPTION_DEINIT_TIMEOUT,
    HOST_OPTION_SCHEDULER_TIMEOUT,
    HOST_OPTION_TENSOR_TIMEOUT,
    HOST_OPTION_RECLAIM_TIMEOUT,
    HOST_OPTION_TASK_WINDOW,
    HOST_OPTION_HEAP,
    HOST_OPTION_DEP_POOL,
    HOST_OPTION_TENSORMAP,
    HOST_OPTION_KEEP_TASKS,
    HOST_OPTION_INITIAL_TOKEN,
    HOST_OPTION_UNRELEASED,
    HOST_OPTION_WAITING_TASKS,
    HOST_OPTION_HUNG_CORE,
    HOST_OPTION_KERNEL_TIME,
    HOST_OPTION_KERNEL_SPREAD,
    HOST_OPTION_KERNEL_SCALE,
    HOST_OPTION_SEQUENCES,
    HOST_OPTION_BLOCKS,
    HOST_OPTION_BATCHES,
    HOST_OPTION_TASKS,
    HOST_OPTION_GRAPH_SEED,
    HOST_OPTION_ERRORS,
    HOST_OPTION_LONG_WAITS,
    HOST_OPTION_POLICY,
    HOST_OPTION_TRIGGER,
    HOST_OPTION_COUNT,
};

enum host_option_type {
    HOST_TYPE_NUMBER,
    HOST_TYPE_DURATION,
    HOST_TYPE_SIZE,
    HOST_TYPE_RATIO,   /* passed as a decimal fraction; its value is in millionths */
    HOST_TYPE_KEYWORD, /* passed as the word; its value is the word's index */
};

enum { HOST_OPTION_RINGS = 4, HOST_RATIO_ONE = 1000000 };
#define HOST_OPTION_UNSET INT64_C(-1)

struct host_option {
    const char *name;
    enum host_option_type type;
    int64_t min, max;
    int64_t fallback; /* HOST_OPTION_UNSET where `meaning` says what happens without it */
    const char *meaning;
    /* NULL for an attribute of <runtime>. For one of <workload name="...">, "*" or the names of
     * the workloads that take it, separated by spaces. */
    const char *workloads;
    const char *const *keywords; /* ends with NULL */
    bool per_ring;               /* one value, or HOST_OPTION_RINGS of them between commas */
    bool power_of_two;
};

/* `--workload=NAME`. Without that argument the program runs the workload that the scenario wrote,
 * or the orchestration function that was linked in. */
struct host_workload_name {
    const char *name, *meaning;
};

static const struct host_workload_name host_workload_names[] = {
    {"vector", "five dependent vector tasks"},
    {"bgemm", "a batched matrix product: 16 chains of four MIX tasks for each batch"},
    {"paged-attention", "four tasks for each key block of each sequence"},
    {"paged-attention-unroll", "four tasks for each 64 key blocks of each sequence"},
    {"spmd-multiblock-mix", "five chained MIX tasks of 2 to 48 blocks"},
    {"spmd-sync-start", "four chained MIX tasks, three of whose blocks must start together"},
    {"random",
     "a seeded graph that uses every feature; it also draws the sizes, rounds and modes that are "
     "not given"},
    {"fatal", "a graph that provokes the fatal error named by `trigger`"},
    {NULL, NULL},
};

enum host_spin { HOST_SPIN_YIELD, HOST_SPIN_BARE };
static const char *const host_spin_words[] = {"yield", "bare", NULL};

enum host_launch_order { HOST_CORES_FIRST, HOST_AICPU_FIRST };
static const char *const host_launch_words[] = {"cores-first", "aicpu-first", NULL};

static const char *const host_switch_words[] = {"off", "on", NULL};

enum host_trigger {
    HOST_TRIGGER_SCOPE_DEADLOCK,
    HOST_TRIGGER_HEAP_DEADLOCK,
    HOST_TRIGGER_FLOW_CONTROL,
    HOST_TRIGGER_DEP_POOL,
    HOST_TRIGGER_INVALID_ARGS,
    HOST_TRIGGER_SYNC_START,
    HOST_TRIGGER_TENSOR_READ,
    HOST_TRIGGER_TENSOR_WRITE,
    HOST_TRIGGER_EXPLICIT,
    HOST_TRIGGER_TENSORMAP,
    HOST_TRIGGER_SLOW_KERNEL,
    HOST_TRIGGER_ENDLESS_KERNEL,
    HOST_TRIGGER_INVALID_COMPLETION,
    HOST_TRIGGER_TOO_MANY_CONDITIONS,
    HOST_TRIGGER_BAD_ALLOC,
    HOST_TRIGGER_ALLOC_AFTER_FATAL,
    HOST_TRIGGER_CALLS_AFTER_FATAL,
    HOST_TRIGGER_STUCK_ORCHESTRATOR,
    HOST_TRIGGER_HANG_IN_DRAIN,
    HOST_TRIGGER_NO_TASKS,
    HOST_TRIGGER_COUNT,
};
static const char *const host_trigger_words[HOST_TRIGGER_COUNT + 1] = {"scope-deadlock",
                                                                       "heap-deadlock",
                                                                       "flow-control",
                                                                       "dep-pool",
                                                                       "invalid-args",
                                                                       "sync-start",
                                                                       "tensor-read",
                                                                       "tensor-write",
                                                                       "explicit",
                                                                       "tensormap",
                                                                       "slow-kernel",
                                                                       "endless-kernel",
                                                                       "invalid-completion",
                                                                       "too-many-conditions",
                                                                       "bad-alloc",
                                                                       "alloc-after-fatal",
                                                                       "calls-after-fatal",
                                                                       "stuck-orchestrator",
                                                                       "hang-in-drain",
                                                                       "no-tasks",
                                                                       NULL};

#define HOST_MILLISECOND INT64_C(1000000)
#define HOST_SECOND INT64_C(1000000000)
#define HOST_DAY (86400 * HOST_SECOND)

static const struct host_option host_options[HOST_OPTION_COUNT] = {
    [HOST_OPTION_CLUSTERS] = {"clusters", HOST_TYPE_NUMBER, 1, 36, .fallback = 8,
                              .meaning = "clusters of one AIC and two AIVs"},
    [HOST_OPTION_AICPU_THREADS] = {"aicpu-threads", HOST_TYPE_NUMBER, 2, 5, .fallback = 5,
                                   .meaning = "one orchestrates and the others schedule"},
    [HOST_OPTION_SCHEDULERS] =
        {"schedulers", HOST_TYPE_NUMBER, 1, 4, .fallback = HOST_OPTION_UNSET,
         .meaning = "another way to give aicpu-threads, which is one more; that wins over this"},
    [HOST_OPTION_ROUNDS] = {"rounds", HOST_TYPE_NUMBER, 1, 1000000, .fallback = 1,
                            .meaning = "runs of the workload on the same device"},
    [HOST_OPTION_STARTUP_SPIN] = {"startup-spin", HOST_TYPE_KEYWORD, 0, 1,
                                  .fallback = HOST_SPIN_YIELD,
                                  .meaning = "whether the handshake's waits give up the CPU",
                                  .keywords = host_spin_words},
    [HOST_OPTION_WORK_SPIN] = {"work-spin", HOST_TYPE_KEYWORD, 0, 1, .fallback = HOST_SPIN_YIELD,
                               .meaning = "whether all other waits do",
                               .keywords = host_spin_words},
    [HOST_OPTION_LAUNCH_ORDER] = {"launch-order", HOST_TYPE_KEYWORD, 0, 1,
                                  .fallback = HOST_CORES_FIRST,
                                  .meaning = "which threads the host starts first",
                                  .keywords = host_launch_words},
    [HOST_OPTION_SERIAL_ORCHESTRATION] = {"serial-orchestration", HOST_TYPE_KEYWORD, 0, 1,
                                          .fallback = 0,
                                          .meaning = "dispatch only after orchestration has ended",
                                          .keywords = host_switch_words},
    [HOST_OPTION_DEINIT_TIMEOUT] =
        {"deinit-timeout", HOST_TYPE_DURATION, 1, HOST_DAY, .fallback = HOST_OPTION_UNSET,
         .meaning = "the wait for each core's exit: 1 s on a5 hardware and 10 s elsewhere"},
    [HOST_OPTION_SCHEDULER_TIMEOUT] = {"scheduler-timeout", HOST_TYPE_DURATION, 1, HOST_DAY,
                                       .fallback = 10 * HOST_SECOND,
                                       .meaning = "a scheduler's time without progress (code 100)"},
    [HOST_OPTION_TENSOR_TIMEOUT] =
        {"tensor-timeout", HOST_TYPE_DURATION, 1, HOST_DAY, .fallback = 15 * HOST_SECOND,
         .meaning = "the orchestrator's wait to read or write a tensor (code 8)"},
    [HOST_OPTION_RECLAIM_TIMEOUT] =
        {"reclaim-timeout", HOST_TYPE_DURATION, 1, HOST_DAY, .fallback = 500 * HOST_MILLISECOND,
         .meaning = "the orchestrator's wait for room in a ring (codes 2, 3, 4 and 11)"},
    [HOST_OPTION_TASK_WINDOW] = {"task-window", HOST_TYPE_NUMBER, 4, 1 << 22, .fallback = 16384,
                                 .meaning = "task slots of a ring", .per_ring = true,
                                 .power_of_two = true},
    [HOST_OPTION_HEAP] = {"heap", HOST_TYPE_SIZE, 1024, INT64_C(64) << 30, .fallback = 256 << 20,
                          .meaning = "a ring's heap for task outputs", .per_ring = true},
    [HOST_OPTION_DEP_POOL] = {"dep-pool", HOST_TYPE_NUMBER, 4, 1 << 24, .fallback = 16384,
                              .meaning = "dependency entries of a ring", .per_ring = true},
    [HOST_OPTION_TENSORMAP] = {"tensormap", HOST_TYPE_NUMBER, 4, 1 << 24, .fallback = 65536,
                               .meaning = "records of writes in the tensormap"},
    [HOST_OPTION_KEEP_TASKS] = {"keep-tasks", HOST_TYPE_KEYWORD, 0, 1, .fallback = 0,
                                .meaning = "no task retires, so the whole graph must fit",
                                .keywords = host_switch_words},
    [HOST_OPTION_INITIAL_TOKEN] = {"initial-token", HOST_TYPE_NUMBER, 0, 0x7FFFFFEF, .fallback = 0,
                                   .meaning = "each core's tokens go on from this one"},
    [HOST_OPTION_UNRELEASED] = {"unreleased", HOST_TYPE_NUMBER, 1, 1 << 24, .fallback = 256,
                                .meaning = "completed tasks that a busy scheduler lets gather"},
    [HOST_OPTION_WAITING_TASKS] = {"waiting-tasks", HOST_TYPE_NUMBER, 1, 64, .fallback = 64,
                                   .meaning = "tasks that may wait for async conditions at once"},
    [HOST_OPTION_HUNG_CORE] =
        {"hung-core", HOST_TYPE_NUMBER, -1, 107, .fallback = HOST_OPTION_UNSET,
         .meaning = "a core that hangs when it is told to exit; none without it, or for -1"},

    [HOST_OPTION_KERNEL_TIME] =
        {"kernel-time", HOST_TYPE_DURATION, 0, HOST_DAY, .fallback = HOST_OPTION_UNSET,
         .meaning = "how long every kernel takes, in place of the workload's own figures",
         .workloads = "*"},
    [HOST_OPTION_KERNEL_SPREAD] =
        {"kernel-spread", HOST_TYPE_DURATION, 0, HOST_DAY, .fallback = HOST_OPTION_UNSET,
         .meaning = "how far a kernel's time may be from that, either way; a tenth without it",
         .workloads = "*"},
    [HOST_OPTION_KERNEL_SCALE] = {"kernel-scale", HOST_TYPE_RATIO, 0,
                                  INT64_C(1000) * HOST_RATIO_ONE, .fallback = HOST_OPTION_UNSET,
                                  .meaning = "a factor on every kernel's time", .workloads = "*"},
    [HOST_OPTION_SEQUENCES] = {"sequences", HOST_TYPE_NUMBER, 1, 1 << 20, .fallback = 1,
                               .meaning = "sequences in the batch",
                               .workloads = "paged-attention paged-attention-unroll"},
    [HOST_OPTION_BLOCKS] = {"blocks", HOST_TYPE_NUMBER, 1, 1 << 20, .fallback = 3,
                            .meaning = "key blocks of a sequence",
                            .workloads = "paged-attention paged-attention-unroll"},
    [HOST_OPTION_BATCHES] = {"batches", HOST_TYPE_NUMBER, 1, 1 << 16, .fallback = 2,
                             .meaning = "matrix products", .workloads = "bgemm"},
    [HOST_OPTION_TASKS] = {"tasks", HOST_TYPE_NUMBER, 0, 1 << 24, .fallback = 24,
                           .meaning = "about how many tasks a round has", .workloads = "random"},
    [HOST_OPTION_GRAPH_SEED] = {"graph-seed", HOST_TYPE_NUMBER, 0, INT64_MAX,
                                .fallback = HOST_OPTION_UNSET,
                                .meaning = "fixes the graph; the run's seed picks it otherwise",
                                .workloads = "random"},
    [HOST_OPTION_ERRORS] = {"errors", HOST_TYPE_KEYWORD, 0, 1, .fallback = 1,
                            .meaning = "any round but the last may provoke a fatal error",
                            .workloads = "random", .keywords = host_switch_words},
    [HOST_OPTION_LONG_WAITS] = {"long-waits", HOST_TYPE_KEYWORD, 0, 1, .fallback = 0,
                                .meaning = "kernels and pauses may last as long as the timeouts, "
                                           "which must far outlast any thread's wait for a CPU",
                                .workloads = "random", .keywords = host_switch_words},
    [HOST_OPTION_POLICY] = {"policy", HOST_TYPE_KEYWORD, 0, 1, .fallback = 1,
                            .meaning = "with long waits, check too that idle cores, pending slots "
                                       "and early dispatch are used",
                            .workloads = "random", .keywords = host_switch_words},
    [HOST_OPTION_TRIGGER] =
        {"trigger", HOST_TYPE_KEYWORD, 0, HOST_TRIGGER_COUNT - 1, .fallback = HOST_TRIGGER_EXPLICIT,
         .meaning = "what goes wrong; it also sets the ring sizes and timeouts that it needs, "
                    "unless they are given",
         .workloads = "fatal", .keywords = host_trigger_words},
};

#endif
