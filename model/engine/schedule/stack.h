/* Pooled stacks at fixed addresses. A thread has two: the guest's, which it finds zeroed, and the
 * engine's. */
#ifndef A5DES_ENGINE_SCHEDULE_STACK_H
#define A5DES_ENGINE_SCHEDULE_STACK_H

#include "engine/kernel.h"

struct thread;

struct stack {
    uintptr_t begin, end, first_sp;
    bool lent;            /* the guest gave this memory itself, in place of the slot's */
    bool capped;          /* it asked for more than a slot holds */
    struct thread *owner; /* the latest, which may have ended */
    bool in_use;

    uintptr_t top;       /* of the slot */
    size_t mapped_bytes; /* below the top: all that any code can have written to */
    uintptr_t dead_low;  /* from here up, its last thread's frames count as freed; or 0 */
    struct stack *next_free;
};

void stacks_reset(void);
struct stack *stack_take(struct thread *owner, struct stack_request request);
/* `low` is the lowest address that the thread's steps can have touched. */
void stack_give_back(struct stack *stack, uintptr_t low);
/* The stack in whose slot the address lies, or NULL. */
struct stack *stack_at(uintptr_t address);
struct thread *stack_owner(uintptr_t address); /* NULL unless it is in use */
/* For the handler of faults. Maps the stack down to the address, if it may reach so far. */
bool stack_grow(uintptr_t address);

/* These go by their tops. They lie below the guests', as a debugger expects of inner frames. */
void *engine_stack_take(void);
void engine_stack_give_back(void *top);

#endif
