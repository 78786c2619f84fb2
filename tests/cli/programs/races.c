/* Races for the transcript of --races and --suppressions. The argument names what two threads do.
 */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH = 40, UNSHARED_ACCESSES = 1000 };

int hits, message;
struct {
    int polls, errors;
} workers[2];
static volatile int posted;
static int *block;

__attribute__((noinline)) static void increment(int *counter)
{
    ++*counter;
}

/* NOLINTNEXTLINE(misc-no-recursion): the caller must lie far up the stack */
__attribute__((noinline)) static int increment_deep_down(int depth)
{
    if (depth == 0)
        increment(block);
    volatile int result = depth ? increment_deep_down(depth - 1) : 0;
    return result;
}

static void *count(void *unused)
{
    increment(&hits);
    return unused;
}

static void *count_twice(void *unused)
{
    hits++;
    workers[1].polls++;
    return unused;
}

static void *first_caller(void *unused)
{
    increment_deep_down(DEPTH);
    return unused;
}

static void *second_caller(void *unused)
{
    increment(block);
    return unused;
}

static void *post(void *unused)
{
    message = 1;
    __asm__ volatile("" ::: "memory");
    posted = 1;
    return unused;
}

static void *receive(void *flag)
{
    while (!*(volatile int *)flag) {
    }
    __asm__ volatile("" ::: "memory");
    assert(message == 1);
    return NULL;
}

static void together(void *(*first)(void *), void *(*second)(void *))
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, first, NULL);
    pthread_create(&threads[1], NULL, second, (void *)&posted);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

/* So many accesses that the stack counts as private until the other thread looks. */
static void post_on_stack(void)
{
    volatile int flag = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, receive, (void *)&flag);
    for (int i = 0; i < UNSHARED_ACCESSES; i++)
        flag = 0;
    message = 1;
    __asm__ volatile("" ::: "memory");
    flag = 1;
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    block = calloc(1, sizeof *block);
    if (strcmp(name, "globals") == 0) {
        together(count_twice, count_twice);
    } else if (strcmp(name, "heap") == 0) {
        together(first_caller, second_caller);
    } else if (strcmp(name, "volatile") == 0) {
        together(post, receive);
    } else if (strcmp(name, "volatile-on-stack") == 0) {
        post_on_stack();
    } else {
        together(count, count);
        assert(hits == 2);
    }
    free(block);
    return 0;
}
