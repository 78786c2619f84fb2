/* What compiled C and C++ need underneath: static initialisers and floating-point modes. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#include <fenv.h>

/* The guest tests the first byte itself, with an atomic load. */
struct guard {
    uint8_t done;
    uint32_t lock;
};

static int guard_acquire(const struct guard *guard)
{
    engine_lock(&guard->lock,
                &(struct lock_request){.what = "static initialiser", .deadline_ns = TIME_NEVER});
    if (!guard->done)
        return 1;
    engine_unlock(&guard->lock);
    return 0;
}

static void guard_abort(const struct guard *guard)
{
    engine_unlock(&guard->lock);
}

static void guard_release(struct guard *guard)
{
    engine_store(&guard->done, sizeof guard->done, 1, ORDER_RELEASE);
    engine_unlock(&guard->lock);
}

/* Each thread has a floating-point mode of its own, so the real functions serve. */
static int save_environment(fenv_t *environment)
{
    int (*function)(fenv_t *) = (int (*)(fenv_t *))import_called_in_c_library();
    observe_write(environment, sizeof *environment);
    return function(environment);
}

static int restore_environment(const fenv_t *environment)
{
    int (*function)(const fenv_t *) = (int (*)(const fenv_t *))import_called_in_c_library();
    if (environment != FE_DFL_ENV && environment != FE_NOMASK_ENV)
        observe_read(environment, sizeof *environment);
    return function(environment);
}

static int sim_fegetexceptflag(fexcept_t *flags, int exceptions)
{
    observe_write(flags, sizeof *flags);
    return fegetexceptflag(flags, exceptions);
}

static int sim_fesetexceptflag(const fexcept_t *flags, int exceptions)
{
    observe_read(flags, sizeof *flags);
    return fesetexceptflag(flags, exceptions);
}

const struct import language_imports[] = {
    IMPORT_AS("__cxa_guard_acquire", guard_acquire, GATE_VALUE),
    IMPORT_AS("__cxa_guard_release", guard_release, GATE_VOID),
    IMPORT_AS("__cxa_guard_abort", guard_abort, GATE_VOID),
    IMPORT_AS("fegetround fesetround feclearexcept feraiseexcept fetestexcept feenableexcept "
              "fedisableexcept fegetexcept",
              NULL, GATE_VALUE),
    IMPORT_AS("fegetenv feholdexcept", save_environment, GATE_VALUE),
    IMPORT_AS("fesetenv feupdateenv", restore_environment, GATE_VALUE),
    IMPORT(fegetexceptflag),
    IMPORT(fesetexceptflag),
    {0},
};
