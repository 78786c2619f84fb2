/* The virtual machine as its driver sees it: open a platform once, then run many seeds on it.
 * SimGrid loads one platform in a process's life, so another platform needs another process.
 * An open engine survives fork(). */
#ifndef A5DES_ENGINE_ENGINE_H
#define A5DES_ENGINE_ENGINE_H

#include "engine/platform.h"
#include "engine/result.h"
#include "engine/strategy.h"
#include "engine/trace.h"

#include <signal.h>

/* Raised whenever the same guests and choices can give another run. */
enum { ENGINE_MODEL_VERSION = 2 };

enum {
    ENGINE_LIVE_THREADS_MAX = 16384,
    ENGINE_THREADS_MAX = 1 << 20,
    ENGINE_PROCESSES_MAX = 16384,
    ENGINE_CPUS_MAX = 4096,
    ENGINE_OUTPUT_BYTES_MAX = 64 << 20,
};
#define ENGINE_STEPS_DEFAULT_MAX UINT64_C(2000000000)
/* Correct code whose time limits are a second or more must pass. */
#define ENGINE_LATENESS_DEFAULT_NS INT64_C(512000000)

struct extent {
    uintptr_t begin;
    size_t size;
};

/* What a call can affect besides its own thread, and besides what it tells the engine of. */
enum call_reach { CALL_REACHES_NOTHING, CALL_REACHES_SYSTEM, CALL_REACHES_EVERYTHING };

/* What lies between the engine and guest code. `main` runs on a simulated thread. */
struct guest_layer {
    void (*begin_run)(void);
    void (*main)(const void *program);
    /* The process has exited or was killed; none of its threads runs again. */
    void (*process_ended)(uint32_t process);
    /* Adds the free and the allocation to a use-after-free, with engine_add_evidence. */
    void (*explain_freed)(uintptr_t address);
    /* Before a fault at this address is called a crash. Gives true if it is code that was freed;
     * or ends the run in its own words. May be NULL. */
    bool (*is_freed_code)(uintptr_t address);
    /* For an address in a live block whose bounds are checked, or in the gaps between such blocks:
     * that block, or the nearest. */
    bool (*find_block)(uintptr_t address, struct extent *block);
    /* Whether the guest means the running step's race with an earlier access. May be NULL. */
    bool (*tolerates_race)(const struct step *step, const struct evidence *earlier);
    /* Of the call behind this gate. May be NULL, if none reaches anything. */
    enum call_reach (*reach_of)(uint32_t slot);
    /* Shows all that the running process can write, but for its threads' stacks. */
    void (*visit_memory)(void (*visit)(void *context, struct extent pages), void *context);

    /* The rest may be NULL in a layer that makes no use of interrupts.h and processes.h. */

    /* Runs on an interrupted thread. Within a wait, it gives whether that is to end as at its
     * deadline. */
    bool (*interrupted)(bool before_call);
    /* The signal that Linux would send for a real SIGSEGV at this address. It may end the run. */
    int (*classify_fault)(uintptr_t address, bool stack_overflowed);
    /* Whether the running thread has a handler for this fault. `faulted` runs it. */
    bool (*catches_fault)(int signal, bool stack_overflowed);
    void (*faulted)(const siginfo_t *info, const char *message);
    /* Whether the running thread, in an empty loop, may be waiting for a signal or the like. */
    bool (*expects_interrupt)(void);
    /* Any time. Whether a timer is set to run a handler in the process, which may end a wait. */
    bool (*awaits_handler)(uint32_t process);
    /* In a forked child, a function that the parent called with engine_call_guest has returned. It
     * is `outermost` if no guest code lies beneath it. This must not return. */
    void (*returned_in_child)(uintptr_t result, bool outermost);
    /* Off while the engine reads or moves the process's pages, and then on again. */
    void (*protect_memory)(uint32_t process, bool on);
};

struct process_spec {
    const char *name;
    const void *program; /* for guest_layer.main */
    const char *host;    /* a host's name or role; NULL for the platform's first host */
    int32_t parent;      /* index within the case, or -1 */
    int64_t start_after_ns;
    /* Killed at a seeded moment of this span, counted from the case's start. Not a failure. */
    bool killed;
    int64_t kill_earliest_ns, kill_latest_ns;
};

/* One job of the test runner. Its processes start together and may share memory. */
struct case_spec {
    const char *name;
    const struct process_spec *processes;
    uint32_t process_count;
};

/* Threads that only take CPU time. With no idle time they are busy throughout. */
struct load_spec {
    const char *host; /* as in process_spec */
    uint32_t threads;
    bool yields;
    int64_t busy_ns, idle_ns; /* means of the seeded stretches */
};

/* Offsets into a guest file, begin included and end not. */
struct code_range {
    uintptr_t begin, end;
};

/* A step that a thread takes within these ranges of the named guest file. */
struct code_point {
    const char *thread; /* fnmatch pattern over thread names; NULL for any */
    const char *image_path;
    const struct code_range *ranges;
    uint32_t range_count;
};

/* Holds a thread before the step at which it enters `at` for the nth time. It goes on when
 * `duration_ns` is over or another thread has taken a step at `until`, whichever is first. */
struct pause_spec {
    struct code_point at;
    uint32_t occurrence;     /* from 1; 0 for every time */
    int64_t duration_ns;     /* 0 for no limit */
    struct code_point until; /* no ranges for none */
};

/* What volatile accesses count as: release and acquire, relaxed atomics, or plain accesses. By
 * default they order as the memory model's hardware does, so they are relaxed only under `weak`. */
enum volatile_mode { VOLATILE_DEFAULT, VOLATILE_ORDERED, VOLATILE_RELAXED, VOLATILE_PLAIN };

/* Return addresses in guest code, innermost first. */
struct call_stack {
    uint32_t thread, count;
    const uintptr_t *pc;
};

/* A data race or a misuse that is about to be reported. */
struct finding {
    enum verdict verdict;
    uintptr_t address;
    size_t size;
    struct call_stack stacks[2]; /* the running thread's; the earlier access's, or an empty one */
};

/* Is called on a stack of the usual size, and must give a finding the same answer in every run. */
struct suppressor {
    void *self;
    bool (*suppresses)(void *self, const struct run_result *so_far, const struct finding *finding);
};

/* Lets many runs share their set-up: all that comes before the first choice that seeds make
 * differently. It serves runs whose specs, and all that those point to, differ only in the seed and
 * the strategy. The strategy must learn of a run through its own functions alone. */
struct snapshot;
enum snapshot_use { SNAPSHOT_IF_IT_PAYS, SNAPSHOT_ALWAYS };
struct snapshot *snapshot_new(enum snapshot_use use);
void snapshot_free(struct snapshot *snapshot);

struct run_spec {
    uint64_t seed;
    const struct guest_layer *guests;
    const struct strategy *strategy;
    const struct observer *observer; /* or NULL; it never changes the run */
    /* These two save time, and do not change the run either. */
    struct snapshot *snapshot; /* or NULL */
    bool skips_actors;         /* an unphysical run switches threads without SimGrid */

    const struct case_spec *cases; /* started in order */
    uint32_t case_count;
    uint32_t max_parallel;   /* 0 for all at once */
    int64_t case_timeout_ns; /* 0 for none */
    int64_t timeout_ns;      /* 0 for none */

    const struct load_spec *loads;
    uint32_t load_count;
    const struct pause_spec *pauses;
    uint32_t pause_count;

    uint32_t cpus;            /* CPUs of the first host, and no quota; 0 for the platform's */
    enum memory_model memory; /* MEMORY_DEFAULT for the platform's */
    bool races;               /* whether a data race ends the run */
    bool lists_races;         /* in run_result.races, where they do not end it */
    const struct suppressor *suppressor; /* or NULL */
    enum volatile_mode volatiles;
    /* For how long in all threads that can run may be kept waiting, past other threads' timers. */
    int64_t lateness_ns;
    /* Takes no short cut that could hide an order of steps from a tracker, and has no snapshot. */
    bool is_exact;
    bool wakes_spuriously;   /* whether conditions and futexes may */
    bool never_parks;        /* for tests of parking: every turn of every loop is run */
    bool steps_every_access; /* none is quiet, except on a private stack */
    uint64_t steps_max;      /* 0 for ENGINE_STEPS_DEFAULT_MAX */
    /* Ends the run as `exit-status` once so many bytes have been printed; 0 for never. */
    size_t fail_at_output;
    const char *failure_message;
    uint64_t break_at_step; /* calls engine_debug_break before this step; 0 for never */
};

/* Loads a platform that is already normalised (see platform.h). SimGrid aborts on a file that it
 * dislikes, so try an unknown one in a child process first. */
void engine_open(const char *platform_path);
const struct platform *engine_platform(void);
enum memory_model engine_memory_model(void); /* the weakest of its hosts' */

/* The run stops at its first failure. The result, and the guests' memory as they left it, last
 * until the next call. */
const struct run_result *engine_run(const struct run_spec *spec);
/* After a result that `lacks_memory`: makes the same run in this process, without its strategy. */
const struct run_result *engine_repeat_here(void);

/* From now on, a run ends as LIMIT_TIME_BUDGET within milliseconds of CPU time once `condition`
 * holds. It is also asked from a signal handler. NULL lets runs go on. */
void engine_stop_when(bool (*condition)(void));

/* The threads, processes and names of the run so far, for an observer or a debugger. */
const struct run_result *engine_result_so_far(void);

/* Does nothing. It is called at the failing step and at run_spec.break_at_step, on the thread
 * concerned, as a place for a debugger's breakpoint. */
void engine_debug_break(void);

#endif
