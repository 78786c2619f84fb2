/* operator new with a frame pointer. libstdc++'s has none, which would drop the line that
 * allocates from every report. A program's own operator new still wins. */
#include <stdlib.h>

typedef void (*new_handler)(void);

new_handler get_new_handler(void) __asm__("_ZSt15get_new_handlerv");
_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");
__attribute__((weak)) void *operator_new(size_t size) __asm__("_Znwm");

void *operator_new(size_t size)
{
    for (;;) {
        void *memory = malloc(size ? size : 1);
        if (memory)
            return memory;
        new_handler handler = get_new_handler();
        if (!handler)
            throw_bad_alloc();
        handler();
    }
}
