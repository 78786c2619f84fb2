/* Pooled thread stacks at fixed addresses. A guest finds its stack zeroed. */
#ifndef A5DES_ENGINE_SCHEDULE_STACK_H
#define A5DES_ENGINE_SCHEDULE_STACK_H

#include <stdint.h>

struct thread;

struct stack {
    uintptr_t begin, end; /* the guest's */
    uintptr_t engine_top; /* ours lies below it, as a debugger expects of inner frames */
    uintptr_t first_sp;
    struct thread *owner; /* or NULL */
    struct stack *next_free;
};

void stacks_reset(void); /* every stack must have been cleaned */
struct stack *stack_take(struct thread *owner);
struct thread *stack_owner(uintptr_t address); /* or NULL */
/* Zeroes what was used, at least down to `low`, and gives the lowest address of that. */
uintptr_t stack_clean(const struct stack *stack, uintptr_t low);
void stack_give_back(struct stack *stack);

#endif
