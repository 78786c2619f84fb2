/* What compiled C and C++ need underneath: static initialisers, unwinding and jumps. */
#include "guest/libc/calls.h"

#include <fenv.h>

/* The guest tests the first byte itself, with an atomic load. */
struct guard {
    uint8_t done;
    uint32_t lock;
};

int guest_set_jump(void *buffer);
_Noreturn void guest_long_jump(const void *buffer, int value);
_Noreturn void guest_long_jump_once(const void *buffer);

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

static int sim_backtrace(uintptr_t *frames, int most)
{
    struct backtrace stack;
    engine_backtrace(&stack);
    int count = CLAMP(most, 0, (int)stack.count);
    memcpy(frames, stack.pc, (size_t)count * sizeof *frames);
    return count;
}

static int sim_fegetround(void)
{
    return FE_TONEAREST;
}

/* All guests share the real rounding mode, with the simulator too. */
static int sim_fesetround(int mode)
{
    if (mode != FE_TONEAREST)
        stop_unsupported("fesetround");
    return 0;
}

const struct import language_imports[] = {
    IMPORT_AS("__cxa_guard_acquire", guard_acquire, GATE_VALUE),
    IMPORT_AS("__cxa_guard_release", guard_release, GATE_VOID),
    IMPORT_AS("__cxa_guard_abort", guard_abort, GATE_VOID),
    IMPORT(backtrace),
    IMPORT_AS("setjmp _setjmp __sigsetjmp", guest_set_jump, GATE_IN_PLACE),
    IMPORT_AS("longjmp _longjmp siglongjmp __longjmp_chk", guest_long_jump, GATE_IN_PLACE),
    IMPORT_AS("__a5des_exit_jump", guest_long_jump_once, GATE_IN_PLACE),
    IMPORT(fegetround),
    IMPORT(fesetround),
    {0},
};
