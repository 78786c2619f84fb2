/* The library that the workers of copied-libraries.c copy. */
#include "copied-libraries.h"

#include <stddef.h>

/* Each copy has its own, so they show in the result if a copy is used twice. */
static int calls_begun, calls_ended;

void *kernel_entry(void *call)
{
    struct kernel_call *own = call;
    own->output = 2 * own->input + ++calls_begun + calls_ended;
    atomic_store(&own->done, 1);
    calls_ended++;
    return NULL;
}
