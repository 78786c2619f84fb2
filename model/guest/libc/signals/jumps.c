/* setjmp and longjmp. glibc's would mix a secret of the host process into the guest's buffer. */
#include "guest/libc/signals/calls.h"

#include <setjmp.h>

/* Without a saved mask, a buffer may end after `has_mask`, as pthread_cleanup_push's does. */
struct jump_buffer {
    struct guest_registers registers;
    int has_mask;
    signal_set mask;
};
_Static_assert(sizeof(struct jump_buffer) <= sizeof(jmp_buf), "must fit");

static int set_jump(struct jump_buffer *buffer, int saves_mask)
{
    struct guest_call call;
    engine_get_call(&call);
    buffer->registers = call.caller;
    buffer->has_mask = saves_mask != 0;
    if (saves_mask)
        buffer->mask = this_thread()->signals.mask;
    return 0;
}

static int set_jump_with_mask(struct jump_buffer *buffer)
{
    return set_jump(buffer, true);
}

static int set_jump_without_mask(struct jump_buffer *buffer)
{
    return set_jump(buffer, false);
}

static void long_jump(const struct jump_buffer *buffer, int value)
{
    signals_leave_handlers(buffer->registers.sp);
    if (buffer->has_mask)
        signals_set_mask(buffer->mask);
    engine_jump(&buffer->registers, value ? (unsigned)value : 1);
}

static void jump_to_cleanup(const struct jump_buffer *buffer)
{
    long_jump(buffer, 1);
}

const struct import jump_imports[] = {
    IMPORT_AS("__sigsetjmp", set_jump, GATE_VALUE),
    IMPORT_AS("setjmp", set_jump_with_mask, GATE_VALUE),
    IMPORT_AS("_setjmp", set_jump_without_mask, GATE_VALUE),
    IMPORT_AS("longjmp _longjmp siglongjmp __longjmp_chk", long_jump, GATE_VOID),
    IMPORT_AS("__a5des_exit_jump", jump_to_cleanup, GATE_VOID),
    {0},
};
