/* The engine's enumerations as words. Reports and JSON use them, so they may not change. */
#include "engine/result.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_PASS] = "pass",
        [VERDICT_ASSERTION] = "assertion",
        [VERDICT_EXIT_STATUS] = "exit-status",
        [VERDICT_CRASH] = "crash",
        [VERDICT_USE_AFTER_FREE] = "use-after-free",
        [VERDICT_DATA_RACE] = "data-race",
        [VERDICT_DEADLOCK] = "deadlock",
        [VERDICT_LIVELOCK] = "livelock",
        [VERDICT_TIMEOUT] = "timeout",
        [VERDICT_RUNTIME_ERROR] = "runtime-error",
        [VERDICT_WRONG_RESULT] = "wrong-result",
        [VERDICT_LIMIT] = "limit",
        [VERDICT_OUT_OF_BOUNDS] = "out-of-bounds",
        [VERDICT_MISUSE] = "misuse",
    };
    return names[verdict];
}

const char *step_kind_name(enum step_kind kind)
{
    static const char *const names[STEP_KIND_COUNT] = {
        [STEP_START] = "start", [STEP_READ] = "read",     [STEP_WRITE] = "write",
        [STEP_LOAD] = "load",   [STEP_STORE] = "store",   [STEP_UPDATE] = "update",
        [STEP_FENCE] = "fence", [STEP_LOCK] = "lock",     [STEP_UNLOCK] = "unlock",
        [STEP_WAIT] = "wait",   [STEP_SIGNAL] = "signal", [STEP_RESUME] = "resume",
        [STEP_SPAWN] = "spawn", [STEP_JOIN] = "join",     [STEP_YIELD] = "yield",
        [STEP_SLEEP] = "sleep", [STEP_CLOCK] = "clock",   [STEP_COMPUTE] = "compute",
        [STEP_CACHE] = "cache", [STEP_FREE] = "free",     [STEP_CALL] = "call",
        [STEP_EXIT] = "exit",
    };
    return names[kind];
}

const char *thread_state_name(enum thread_state state)
{
    static const char *const names[THREAD_STATE_COUNT] = {
        [THREAD_RUNNING] = "running", [THREAD_SPINNING] = "spinning", [THREAD_STARVED] = "starved",
        [THREAD_ASLEEP] = "asleep",   [THREAD_BLOCKED] = "blocked",   [THREAD_ENDED] = "ended",
    };
    return names[state];
}

const char *delay_cause_name(enum delay_cause cause)
{
    static const char *const names[] = {
        [DELAY_UNKNOWN] = "unknown",
        [DELAY_STARVED] = "starved",
        [DELAY_STUCK] = "stuck",
        [DELAY_SLOW] = "slow",
    };
    return names[cause];
}
