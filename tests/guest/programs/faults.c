/* Programs that must fail, each in its own way, and a few whose output differs by seed. */
#include "cases.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static char *volatile block;

__attribute__((noinline)) static void allocate_block(void)
{
    block = strdup("some text");
}

__attribute__((noinline)) static void free_block(void)
{
    free(block);
}

static void freed_read(void)
{
    allocate_block();
    free_block();
    putchar(block[3]);
}

static void freed_twice(void)
{
    allocate_block();
    free_block();
    free_block();
}

static void freed_printed(void)
{
    allocate_block();
    free_block();
    printf("%d %f %s\n", 1, 2.0, block);
}

static void freed_mutex(void)
{
    pthread_mutex_t *mutex = malloc(sizeof(pthread_mutex_t));
    block = (char *)mutex;
    pthread_mutex_init(mutex, NULL);
    pthread_mutex_destroy(mutex);
    free_block();
    pthread_mutex_lock(mutex);
}

static void unmapped(void)
{
    block = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(block, 4096);
    *block = 1;
}

static void freed_inside(void)
{
    allocate_block();
    block++;
    free_block();
}

static void null_written(void)
{
    *block = 1;
}

static void null_measured(void)
{
    printf("%zu\n", strlen(block));
}

static void asserts(void)
{
    assert(block != NULL);
}

static void aborts(void)
{
    abort();
}

static void exits(void)
{
    exit(256 + 3);
}

static void changes_root(void)
{
    printf("%d\n", chroot("/"));
}

static void relocks(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&mutex);
}

static void *fill(void *target)
{
    return memset(target, 1, 4);
}

static void races_in_memset(void)
{
    static char shared[4];
    pthread_t thread;
    pthread_create(&thread, NULL, fill, shared);
    fill(shared);
    pthread_join(thread, NULL);
}

static void say_goodbye(void)
{
    puts("the last thread ran the exit handlers");
}

static void *outlive_main(void *unused)
{
    sleep(1);
    return unused;
}

static void main_leaves(void)
{
    pthread_t thread;
    atexit(say_goodbye);
    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_exit(NULL);
}

static void prints_addresses(void)
{
    static _Thread_local int local;
    int automatic = 0;
    printf("%p %p %p %p %p %p %p %p %lx %d\n", (void *)&block, (void *)&local, (void *)&automatic,
           malloc(1), malloc(1 << 20), (void *)stdout, (void *)strerror(1), (void *)puts,
           pthread_self(), getpid());
}

static void prints_random(void)
{
    uint32_t word = 0;
    srand((unsigned)time(NULL));
    assert(getrandom(&word, sizeof word, 0) == sizeof word);
    printf("%d %u\n", rand(), word);
}

static void churns(void)
{
    for (int i = 0; i < 20000; i++) {
        block = malloc(i % 100 ? 10000 : 10000000);
        block[9999] = 1;
        free_block();
    }
}

static void wants_much(void)
{
    block = calloc(64, (size_t)1 << 30);
    block[(size_t)1 << 35] = 1;
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(freed_read),    CASE(freed_twice),     CASE(freed_printed), CASE(freed_mutex),
        CASE(unmapped),      CASE(freed_inside),    CASE(null_written),  CASE(null_measured),
        CASE(asserts),       CASE(aborts),          CASE(exits),         CASE(changes_root),
        CASE(relocks),       CASE(races_in_memset), CASE(main_leaves),   CASE(prints_addresses),
        CASE(prints_random), CASE(churns),          CASE(wants_much)};
    return RUN_CASES(argc, argv, cases);
}
