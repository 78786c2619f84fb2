/* pthread_exit, which unwinds the guest's stack and so runs on the guest's side. */
#include "anchor.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <unwind.h>

LINK_ALWAYS(thread_exit);

/* The simulator supplies these. A native run never comes here. */
__attribute__((weak)) struct _Unwind_Exception *__a5des_exit_begin(void *result);
__attribute__((weak)) struct _Unwind_Exception *__a5des_exit_exception(void);
/* Takes the newest handler of pthread_cleanup_push, if its frame is not above `frame`. */
__attribute__((weak)) __pthread_unwind_buf_t *__a5des_exit_next_handler(uintptr_t frame);
__attribute__((weak, noreturn)) void __a5des_exit_jump(__pthread_unwind_buf_t *handler);
__attribute__((weak, noreturn)) void __a5des_exit_end(void);

static _Unwind_Reason_Code at_frame(int version, _Unwind_Action actions,
                                    _Unwind_Exception_Class class,
                                    struct _Unwind_Exception *exception,
                                    struct _Unwind_Context *context, void *argument)
{
    (void)version, (void)class, (void)exception, (void)argument;
    int last = actions & _UA_END_OF_STACK;
    __pthread_unwind_buf_t *handler =
        __a5des_exit_next_handler(last ? UINTPTR_MAX : _Unwind_GetCFA(context));
    if (handler)
        __a5des_exit_jump(handler);
    if (last)
        __a5des_exit_end();
    return _URC_NO_REASON;
}

_Noreturn static void unwind(struct _Unwind_Exception *exception)
{
    _Unwind_ForcedUnwind(exception, at_frame, NULL);
    abort();
}

void __a5des_pthread_exit(void *result)
{
    unwind(__a5des_exit_begin(result));
}

void __a5des_thrd_exit(int result)
{
    unwind(__a5des_exit_begin((void *)(intptr_t)result));
}

/* Where a handler of pthread_cleanup_push goes when it is done. */
void __a5des___pthread_unwind_next(__pthread_unwind_buf_t *handler)
{
    (void)handler;
    unwind(__a5des_exit_exception());
}
