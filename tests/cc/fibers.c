/* Fibers of ucontext.h and of hand-written assembly. With no argument, the correct cases. */
#include "../guest/programs/cases.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 16, PAGE_BYTES = 4096 };

static ucontext_t home, fiber;
static long total;

/* Between two pages that cannot be touched. */
static char *map_stack(void)
{
    char *pages = mmap(NULL, STACK_BYTES + 2 * PAGE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(pages != MAP_FAILED);
    mprotect(pages, PAGE_BYTES, PROT_NONE);
    mprotect(pages + PAGE_BYTES + STACK_BYTES, PAGE_BYTES, PROT_NONE);
    return pages + PAGE_BYTES;
}

static void prepare(ucontext_t *context, ucontext_t *next)
{
    assert(getcontext(context) == 0);
    context->uc_stack = (stack_t){.ss_sp = map_stack(), .ss_size = STACK_BYTES};
    context->uc_link = next;
}

static void start(void (*function)(void))
{
    prepare(&fiber, &home);
    makecontext(&fiber, function, 0);
}

static void print_arguments(int a, int b, int c, int d, int e, int f, int g, int h, int i)
{
    printf("%d %d %d %d %d %d %d %d %d %.1f\n", a, b, c, d, e, f, g, h, i, 0.5);
}

static void arguments(void)
{
    prepare(&fiber, &home);
    makecontext(&fiber, (void (*)(void))print_arguments, 9, 1, 2, 3, 4, 5, 6, 7, 8, -9);
    assert(swapcontext(&home, &fiber) == 0);
}

static void returns_twice(void)
{
    volatile int turns = 0;
    getcontext(&home);
    if (++turns < 3)
        setcontext(&home);
    printf("%d turns\n", turns);
}

static void change_settings(void)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    sigprocmask(SIG_BLOCK, &mask, NULL);
    fesetround(FE_UPWARD);
    swapcontext(&fiber, &home);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    assert(sigismember(&mask, SIGUSR1) && fegetround() == FE_UPWARD);
}

static void own_settings(void)
{
    sigset_t mask;
    start(change_settings);
    swapcontext(&home, &fiber);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    assert(!sigismember(&mask, SIGUSR1) && fegetround() == FE_TONEAREST);
    swapcontext(&home, &fiber);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void count_for_ever(void)
{
    for (volatile long turns = 1;; turns++) {
        total = turns;
        swapcontext(&fiber, &home);
    }
}

static void *resume_under_lock(void *unused)
{
    for (int i = 0; i < 3; i++) {
        pthread_mutex_lock(&mutex);
        swapcontext(&home, &fiber);
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

static void migrates(void)
{
    pthread_t other;
    start(count_for_ever);
    pthread_create(&other, NULL, resume_under_lock, NULL);
    resume_under_lock(NULL);
    pthread_join(other, NULL);
    assert(total == 6);
}

static atomic_int done;

static void yield_many_times(void)
{
    for (int i = 0; i < 500; i++)
        swapcontext(&fiber, &home);
    done = 1;
}

/* The scheduler's loop repeats exactly; only a register of the other fiber moves on. */
static void schedules(void)
{
    done = 0;
    start(yield_many_times);
    while (!done)
        swapcontext(&home, &fiber);
}

void switch_stack(void **from, void *to);
__asm__(".pushsection .text\n"
        "switch_stack:\n"
        ".irp register, rbp, rbx, r12, r13, r14, r15\n"
        "push %\\register\n"
        ".endr\n"
        "mov %rsp, (%rdi)\n"
        "mov %rsi, %rsp\n"
        ".irp register, r15, r14, r13, r12, rbx, rbp\n"
        "pop %\\register\n"
        ".endr\n"
        "ret\n"
        ".popsection");

static void *home_stack, *fiber_stack;

static void start_by_hand(void (*function)(void))
{
    enum { SAVED_REGISTERS = 6 };
    void **top = (void **)(map_stack() + STACK_BYTES);
    top[-2] = (void *)function;
    top[-3] = top; /* a frame pointer that leads nowhere */
    fiber_stack = top - 2 - SAVED_REGISTERS;
}

static void yield_by_hand(void)
{
    printf("%s\n", "at the top of a stack");
    free(malloc(1));
    for (int i = 0; i < 500; i++)
        switch_stack(&fiber_stack, home_stack);
    done = 1;
    switch_stack(&fiber_stack, home_stack);
}

static void schedules_by_hand(void)
{
    done = 0;
    start_by_hand(yield_by_hand);
    while (!done)
        switch_stack(&home_stack, fiber_stack);
}

static void say_goodbye(void)
{
    puts("the last fiber ends the process");
}

static void has_no_successor(void)
{
    prepare(&fiber, NULL);
    makecontext(&fiber, say_goodbye, 0);
    setcontext(&fiber);
    abort();
}

/* --- Faults --- */

__attribute__((noinline)) static void add_one(void)
{
    total++;
}

static void *add_in_thread(void *unused)
{
    add_one();
    return unused;
}

static void races(void)
{
    pthread_t other;
    start(add_one);
    pthread_create(&other, NULL, add_in_thread, NULL);
    swapcontext(&home, &fiber);
    pthread_join(other, NULL);
}

__attribute__((noinline)) static void inner(void)
{
    assert(total < 0);
}

static void outer(void)
{
    inner();
}

static void fails_deeply(void)
{
    start(outer);
    swapcontext(&home, &fiber);
}

int main(int argc, char **argv)
{
    static const struct test_case correct[] = {
        CASE(arguments), CASE(returns_twice),     CASE(own_settings),    CASE(migrates),
        CASE(schedules), CASE(schedules_by_hand), CASE(has_no_successor)};
    static const struct test_case faults[] = {CASE(races), CASE(fails_deeply)};
    return argc == 2 ? RUN_CASES(argc, argv, faults) : RUN_CASES(argc - 1, argv + 1, correct);
}
