/* abort, as seen from the caller's own code. After an uncaught exception or std::terminate it is
 * libstdc++ that aborts, and its frames, which have no frame pointers, would hide who threw. */
#include "anchor.h"

#include <stdint.h>
#include <unwind.h>

LINK_ALWAYS(abort);

enum { FRAME_POINTER_REGISTER = 6 };

struct frame {
    uintptr_t return_address, pointer;
    int depth;
};

/* The simulator supplies this. A native run never comes here. */
__attribute__((weak, noreturn)) void __a5des_abort_here(void);

/* A function has a frame pointer if that lies two words below its caller's stack. */
static _Unwind_Reason_Code stop_after_framed(struct _Unwind_Context *context, void *argument)
{
    struct frame *callee = argument;
    if (callee->depth > 1 && callee->pointer + 2 * sizeof(uintptr_t) == _Unwind_GetCFA(context))
        return _URC_NORMAL_STOP;
    if (_Unwind_GetIP(context))
        *callee = (struct frame){_Unwind_GetIP(context),
                                 _Unwind_GetGR(context, FRAME_POINTER_REGISTER), callee->depth + 1};
    return _URC_NO_REASON;
}

void __a5des_abort(void)
{
    struct frame frame = {0};
    if (_Unwind_Backtrace(stop_after_framed, &frame) == _URC_END_OF_STACK)
        __a5des_abort_here();
    __asm__ volatile("mov %0, %%rbp\n"
                     "push %1\n"
                     "jmp *%2"
                     :
                     : "a"(frame.pointer), "c"(frame.return_address), "d"(__a5des_abort_here));
    __builtin_unreachable();
}
