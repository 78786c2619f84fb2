/* How a run ended, and the facts that a report is made from. */
#ifndef A5DES_ENGINE_RESULT_H
#define A5DES_ENGINE_RESULT_H

#include "engine/platform.h"
#include "engine/trace.h"

enum verdict {
    VERDICT_PASS,
    VERDICT_ASSERTION,
    VERDICT_EXIT_STATUS,
    VERDICT_CRASH,
    VERDICT_USE_AFTER_FREE,
    VERDICT_DATA_RACE,
    VERDICT_DEADLOCK,
    VERDICT_LIVELOCK,
    VERDICT_TIMEOUT,
    VERDICT_RUNTIME_ERROR,
    VERDICT_WRONG_RESULT,
    VERDICT_LIMIT,
    VERDICT_OUT_OF_BOUNDS,
    VERDICT_MISUSE,
    VERDICT_COUNT,
};

const char *verdict_name(enum verdict verdict);

/* Which bound a run with the verdict `limit` has reached. */
enum limit_kind {
    LIMIT_RESOURCE, /* memory, threads, output and the like */
    LIMIT_STEPS,
    LIMIT_UNSUPPORTED_CALL,
    LIMIT_STEPLESS_LOOP,
    LIMIT_TIME_BUDGET, /* see engine_stop_when */
    LIMIT_NO_ROUTE,    /* which is a fault of the platform */
};

enum { POLLED_MAX = 4, EVIDENCE_MAX = 4, EXPIRED_WAITS_MAX = 16 };

/* One access or call that a failure is about. The first is the failing step. */
struct evidence {
    const char *role; /* "write", "earlier read", "freed", "allocated", ... */
    uint32_t thread;
    uint64_t step_index; /* 0 when unknown */
    uintptr_t address;
    size_t size;
    struct backtrace stack;
};

/* A data race that the run went on after. */
struct race {
    struct evidence accesses[2]; /* the later one first */
};

/* Why an awaited thread has not answered. */
enum delay_cause {
    DELAY_UNKNOWN,
    DELAY_STARVED, /* it could go on, but has no CPU */
    DELAY_STUCK,   /* it waits too, or has ended */
    DELAY_SLOW,    /* it is working or sleeping */
};

const char *delay_cause_name(enum delay_cause cause);

enum wait_kind { WAIT_OTHER, WAIT_SPIN, WAIT_JOIN };

struct wait_info {
    enum wait_kind kind;
    const char *what; /* "spin", "yielding spin", "mutex", "join", "sleep", ...; NULL for none */
    int64_t since_ns;
    uint32_t address_count;
    uintptr_t addresses[POLLED_MAX]; /* the object, or the first locations polled */
    /* Known for a lock or a join. Otherwise inferred from who else uses the location. */
    uint32_t awaited;
    bool awaited_is_certain;
    bool held_at_fork; /* `awaited` is of the parent, and will never unlock this copy of the lock */
    enum delay_cause cause;
};

/* A wait that a deadline ended. A runtime's own timeouts show here. */
struct expired_wait {
    uint32_t thread;
    int64_t time_ns;
    uint64_t step_index;
    struct backtrace stack;
    struct wait_info wait;
    int64_t awaited_starved_ns; /* how long the awaited thread had then been without a CPU */
};

enum { TIMED_WAITS_MAX = 1 << 20, WAIT_SITES_MAX = 1 << 16 };

/* Where a thread waited with a deadline. Several may stand for one place. */
struct wait_site {
    const char *what; /* as in wait_info */
    uint32_t thread;
    struct backtrace stack;
};

struct timed_wait {
    uint32_t site;
    bool ran_out;
    bool is_under_way; /* so nobody knows how long it takes */
    int64_t limit_ns, took_ns;
};

struct thread_info {
    const char *name;  /* "main", "thread 3", or what the guest set */
    const char *group; /* what like threads share, such as "AICore"; or NULL */
    uintptr_t entry;   /* the guest function that it started in, or 0 */
    uint32_t process, parent;
    uint32_t host; /* index into the platform's hosts */
    enum thread_state state;
    int64_t started_ns, ended_ns;
    /* A spinning thread's time off the CPU counts as starved. */
    int64_t time_in_ns[THREAD_STATE_COUNT];
    uint64_t steps;
    uintptr_t stack_begin, stack_end;
    struct backtrace stack; /* empty once it has ended */
    struct wait_info wait;  /* also for a starved thread that has yet to leave its loop */
};

struct process_info {
    const char *name;
    uint32_t case_index;
    const char *image_path; /* NULL until it is loaded */
    uintptr_t image_base;   /* subtract it from an address to get the offset in the guest file */
    size_t image_size;
    int64_t started_ns, ended_ns; /* TIME_NEVER for not yet */
    int status;
    bool killed;

    /* The process that forked it, or whose place it took by exec; NO_PROCESS for the runner. */
    uint32_t parent;
    bool replaced;  /* it ended by exec */
    bool abandoned; /* it was still running when its case ended */
    /* How it failed, if that ended no more than itself; otherwise VERDICT_PASS. */
    enum verdict verdict;
    const char *message;
    uint32_t failed_thread;
    struct backtrace stack;
};

/* A program or a library, as one process has it. Within a run an address belongs to one file. */
struct module_info {
    uint32_t process;
    const char *name; /* by which the process asked for it */
    const char *path; /* where the host has it, for the life of this process and its forks */
    uintptr_t base;
    size_t code_size, size;
};

struct case_info {
    const char *name;
    int64_t started_ns, ended_ns; /* TIME_NEVER for not yet */
    bool hung;
};

struct cpu_info {
    uint32_t host, core;
    uint32_t process; /* the owner of a dedicated core, or NO_PROCESS */
    int64_t busy_ns;
};

struct memory_name {
    uintptr_t address;
    size_t size;
    const char *name;
    const char *type; /* a C type of the guest, such as "struct ring"; an array if size is more */
};

/* A named moment, such as the end of start-up. */
struct milestone {
    const char *name;
    uint32_t process;
    int64_t time_ns;
};

/* Bytes that a guest handed over under a name. */
struct artifact {
    const char *name;
    uint32_t process;
    const void *data;
    size_t size;
};

/* A file, folder or link of the host's that a guest looked at. */
struct input_file {
    const char *path; /* absolute */
    const char *hash; /* SHA-256 in hexadecimal, if the guest read it; otherwise NULL */
};

struct run_result {
    enum verdict verdict;
    enum limit_kind limit;
    int status;          /* what the real runner would have seen */
    const char *message; /* one line on the cause; "" for a pass */
    uint64_t digest;
    int64_t virtual_ns;
    uint64_t steps;
    uint64_t handovers; /* switches between threads */
    uint32_t threads_started;
    bool physical;
    enum memory_model memory;
    uint32_t quota_millicpus; /* of the first host; 0 for none */
    uint32_t load_threads;
    bool timing_approximate; /* a counted loop outran its budget */
    bool lacks_memory;       /* the guests' memory is not here; see engine_repeat_here */

    const char *output; /* standard output and error of all guests, in order; ends with a NUL */
    size_t output_size;

    uint32_t failed_thread; /* or NO_THREAD */
    struct evidence evidence[EVIDENCE_MAX];
    uint32_t evidence_count;
    /* Of the process that failed, or else of the last to have any; oldest first, and not all. */
    const struct expired_wait *expired_waits;
    uint32_t expired_wait_count;
    /* Of a physical run, up to the limits above. */
    const struct timed_wait *timed_waits;
    const struct wait_site *wait_sites;
    uint32_t timed_wait_count, wait_site_count;

    const struct race *races; /* one for each pair of call stacks */
    uint32_t race_count;

    /* Threads and CPUs are listed only after a failure or a race, or with an observer. Following
     * `wait.awaited` gives a deadlock's cycle. */
    const struct thread_info *threads;
    uint32_t thread_count;
    const struct cpu_info *cpus;
    uint32_t cpu_count;
    const struct process_info *processes;
    uint32_t process_count;
    const struct module_info *modules; /* in the order of loading; closed ones too */
    uint32_t module_count;
    const struct case_info *cases;
    uint32_t case_count;
    const struct memory_name *memory_names;
    uint32_t memory_name_count;
    const struct milestone *milestones;
    uint32_t milestone_count;
    const struct artifact *artifacts;
    uint32_t artifact_count;
    const struct input_file *const *input_files; /* in the order of the first look */
    uint32_t input_file_count;
};

/* The module that holds this address, or NULL. */
const struct module_info *run_module_at(const struct run_result *run, uintptr_t address);

#endif
