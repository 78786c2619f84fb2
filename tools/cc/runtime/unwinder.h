/* See library.c. */
#include <unwind.h>

static inline _Unwind_Reason_Code stop_at_once(struct _Unwind_Context *context, void *argument)
{
    (void)context, (void)argument;
    return _URC_NORMAL_STOP;
}

static inline void use_unwinder(void)
{
    _Unwind_Backtrace(stop_at_once, 0);
}

/* Every module exports it, so a call reaches the program's. */
void __a5des_use_first_unwinder(void);
