/* A snapshot is this process itself, with a run paused at the end of its set-up. Each run goes on
 * from there in a fork. So the kernel keeps all state, wherever it lies, and copies only the pages
 * that the run writes. The one rule is that no state of a run may lie in shared memory.
 *
 * The child's strategy is a copy, so its calls are relayed to the parent's. Whatever goes wrong in
 * a child, the parent can still make the same run itself.
 *
 * Physical and unphysical runs part at their first step. Where a strategy makes both, this process
 * holds the snapshot for the unphysical ones, and its twin holds one for the others. */
#include "engine/base/arena.h"
#include "engine/base/time_math.h"
#include "engine/run/run.h"
#include "engine/snapshot/relay.h"
#include "engine/snapshot/result_copy.h"
#include "engine/snapshot/twin.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Real time decides only where a run is made, which changes nothing in it. The costs are fitted. */
enum { SET_UP_NS_MIN = 1000000, PAGE_FAULT_NS = 1000 };
enum { CREDIT_SET_UPS = 8, MISSES_MAX = 3, TRIAL_INTERVAL_MAX = 4096 };
/* A child that takes much longer than the set-up saves nothing, and cannot say where it stands. */
enum { CHILD_SET_UPS_MAX = 20, CHILD_EXTRA_NS = 200000000 };

struct snapshot {
    enum snapshot_use use;
    uint32_t runs_until_trial, trial_interval;
    int64_t credit_ns;      /* saved lately, less what that has cost */
    uint32_t twin_failures; /* in a row */
    unsigned functions;     /* of all its strategies so far; see relay_functions */
};

/* There is one engine, so only one snapshot can be held. */
static struct {
    struct snapshot *owner; /* NULL for none */
    struct run_spec spec;   /* without a seed and a strategy */
    bool physical;
    int64_t began_ns, set_up_ns;
    const struct run_result *result; /* if the set-up was the whole run */
    uint32_t misses;                 /* runs in a row that it did not fit */
} held;

/* The run under way, or the latest. */
static struct {
    const struct strategy *relayed;
    bool physical;
} run;

/* What the twin was started for. */
static struct {
    struct snapshot *owner;
    struct strategy strategy;
    int64_t set_up_ns;
} twin;

struct snapshot *snapshot_new(enum snapshot_use use)
{
    struct snapshot *snapshot = lasting_allocate(sizeof *snapshot);
    /* The first run loads and binds, so it says little about the others. */
    *snapshot =
        (struct snapshot){use, .runs_until_trial = use == SNAPSHOT_IF_IT_PAYS, .trial_interval = 1};
    return snapshot;
}

static void dismiss_twin(void)
{
    twin_end();
    twin.owner = NULL;
}

void snapshot_free(struct snapshot *snapshot)
{
    if (held.owner == snapshot)
        held.owner = NULL;
    if (twin.owner == snapshot)
        dismiss_twin();
    free(snapshot);
}

static int64_t cpu_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* --- Whether it pays --- */

static void give_up(void)
{
    struct snapshot *snapshot = held.owner;
    held.owner = NULL;
    snapshot->credit_ns = 0;
    if (snapshot->use == SNAPSHOT_ALWAYS)
        return;
    snapshot->runs_until_trial = snapshot->trial_interval;
    if (snapshot->trial_interval < TRIAL_INTERVAL_MAX)
        snapshot->trial_interval *= 2;
}

static bool set_up_is_long(void)
{
    held.set_up_ns = cpu_time_ns() - held.began_ns;
    return held.set_up_ns >= SET_UP_NS_MIN || held.owner->use == SNAPSHOT_ALWAYS;
}

static void account_for(int64_t saved_ns)
{
    struct snapshot *snapshot = held.owner;
    int64_t bound_ns = CREDIT_SET_UPS * held.set_up_ns;
    snapshot->credit_ns = time_min(snapshot->credit_ns + saved_ns, bound_ns);
    if (snapshot->credit_ns < -bound_ns && snapshot->use != SNAPSHOT_ALWAYS)
        give_up();
}

/* --- In the child --- */

static int lowest_free_descriptor(void)
{
    int descriptor = open("/", O_PATH | O_CLOEXEC);
    close(descriptor);
    return descriptor;
}

/* The parent needs a library that this run was the first to open, and the guests' memory of a run
 * that was cut off. */
static bool serves_parent(const struct run_result *result, int free_before)
{
    return lowest_free_descriptor() == free_before &&
           (result->verdict != VERDICT_LIMIT || result->limit != LIMIT_TIME_BUDGET);
}

static void limit_cpu_time(int64_t set_up_ns)
{
    int64_t limit_us = (CHILD_SET_UPS_MAX * set_up_ns + CHILD_EXTRA_NS) / 1000;
    signal(SIGPROF, SIG_DFL);
    setitimer(ITIMER_PROF,
              &(struct itimerval){.it_value = {limit_us / 1000000, limit_us % 1000000}}, NULL);
}

static const struct run_result *run_all_over(void)
{
    relay_catch_up();
    return run_from_start(&held.spec, run.relayed, run.physical);
}

static _Noreturn void run_in_child(int descriptor, bool fits)
{
    static char buffer[64 << 10];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (held.owner->use == SNAPSHOT_IF_IT_PAYS)
        limit_cpu_time(held.set_up_ns);
    FILE *stream = fdopen(descriptor, "w");
    if (!stream || setvbuf(stream, buffer, _IOFBF, sizeof buffer) != 0)
        _exit(EXIT_FAILURE);
    int unused = lowest_free_descriptor();
    relay_send_to(stream);
    const struct run_result *result = fits ? run_go_on() : run_all_over();
    relay_end_sending();
    if (serves_parent(result, unused))
        result_send(result, stream);
    _exit(fflush(stream) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* --- In the twin --- */

static const struct run_result *run_in_twin(uint64_t seed)
{
    if (twin.owner->use == SNAPSHOT_IF_IT_PAYS)
        limit_cpu_time(twin.set_up_ns);
    if (held.owner && !held.physical) { /* it is the parent's */
        held.owner->functions = 0;
        held.owner = NULL;
    }
    struct run_spec spec;
    memcpy(&spec, &held.spec, sizeof spec);
    spec.seed = seed;
    spec.strategy = twin.strategy.make_anew(twin.strategy.self, &spec);
    int unused = lowest_free_descriptor();
    const struct run_result *result = engine_run(&spec);
    return serves_parent(result, unused) ? result : NULL;
}

/* --- In the parent --- */

static struct run_result *receive(int descriptor)
{
    static char buffer[64 << 10];
    FILE *stream = fdopen(descriptor, "r");
    if (!stream) {
        close(descriptor);
        return NULL;
    }
    (void)setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    struct run_result *result = relay_receive(stream) ? result_receive(stream) : NULL;
    (void)fclose(stream);
    return result;
}

/* NULL if the child gives no result. */
static struct run_result *run_apart(bool fits, struct rusage *usage)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        run_in_child(ends[1], fits);
    }
    close(ends[1]);
    struct run_result *result = receive(ends[0]);
    if (child > 0 && !result)
        kill(child, SIGKILL);
    while (child > 0 && wait4(child, NULL, 0, usage) < 0 && errno == EINTR) {
    }
    if (result)
        result->lacks_memory = true;
    return result;
}

const struct run_result *engine_repeat_here(void)
{
    held.owner = NULL;
    return run_all_over();
}

static int64_t time_of(struct timeval time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000;
}

static const struct run_result *finish(bool fits, int64_t began_ns)
{
    struct rusage child = {0};
    const struct run_result *result = run_apart(fits, &child);
    /* Ending the child costs about as much as making it. */
    int64_t cost_ns = 2 * (cpu_time_ns() - began_ns) + child.ru_minflt * PAGE_FAULT_NS;
    if (!result)
        cost_ns += time_of(child.ru_utime) + held.set_up_ns;
    account_for((fits && result ? held.set_up_ns : 0) - cost_ns);
    return result ? result : engine_repeat_here();
}

static const struct run_result *ask_twin(const struct run_spec *spec)
{
    struct snapshot *snapshot = held.owner;
    if (twin.owner != snapshot || twin.strategy.self != spec->strategy->self)
        dismiss_twin();
    twin = (__typeof__(twin)){snapshot, *spec->strategy, held.set_up_ns};
    struct run_result *result = twin_run(run_in_twin, spec->seed);
    snapshot->twin_failures = result ? 0 : snapshot->twin_failures + 1;
    if (!result)
        return engine_repeat_here();
    result->lacks_memory = true;
    return result;
}

static const struct run_result *run_from_snapshot(void)
{
    int64_t began_ns = cpu_time_ns();
    bool fits = run.physical == held.physical && relay_repeat_set_up();
    held.misses = fits ? 0 : held.misses + 1;
    if (held.misses > MISSES_MAX)
        return engine_repeat_here();
    return fits && held.result ? held.result : finish(fits, began_ns);
}

static void end_set_up(bool in_time)
{
    if (!set_up_is_long())
        give_up();
    else if (!in_time)
        held.owner = NULL;
    else
        run_pause();
}

static const struct run_result *try_to_take(struct snapshot *snapshot)
{
    held.owner = snapshot;
    held.physical = run.physical;
    held.misses = 0;
    held.began_ns = cpu_time_ns();
    relay_keep_set_up(end_set_up);
    const struct run_result *result = held.result =
        run_from_start(&held.spec, run.relayed, run.physical);
    if (!result)
        return finish(true, cpu_time_ns());
    if (held.owner && (result->verdict == VERDICT_LIMIT || !set_up_is_long()))
        give_up();
    return result;
}

const struct run_result *engine_run(const struct run_spec *spec)
{
    bool physical = spec->strategy->begin(spec->strategy->self, spec->seed);
    struct snapshot *snapshot =
        spec->observer || spec->break_at_step || spec->is_exact ? NULL : spec->snapshot;
    if (!snapshot || snapshot->runs_until_trial) {
        if (snapshot)
            snapshot->runs_until_trial--;
        held.owner = NULL;
        return run_from_start(spec, spec->strategy, physical);
    }
    struct run_spec common;
    memcpy(&common, spec, sizeof common);
    common.seed = 0;
    common.strategy = NULL;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference only costs time */
    bool is_same = memcmp(&common, &held.spec, sizeof common) == 0;
    bool is_held = is_same && held.owner == snapshot;
    run.physical = physical;
    unsigned functions = relay_functions(spec->strategy);
    if (is_held && physical && !held.physical && spec->strategy->make_anew &&
        snapshot->twin_failures < MISSES_MAX) {
        run.relayed = relay_begin(spec->strategy, functions);
        return ask_twin(spec);
    }
    is_held &= !(functions & ~snapshot->functions);
    snapshot->functions |= functions;
    run.relayed = relay_begin(spec->strategy, snapshot->functions);
    if (is_held)
        return run_from_snapshot();
    if (!is_same)
        dismiss_twin();
    memcpy(&held.spec, &common, sizeof common);
    return try_to_take(snapshot);
}
