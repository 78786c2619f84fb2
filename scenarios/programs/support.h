/* What the shipped programs share. Each also builds and runs natively, as in
 *
 *   cc -O1 -pthread exit-race.c -o exit-race && ./exit-race
 */
#ifndef PROGRAMS_SUPPORT_H
#define PROGRAMS_SUPPORT_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __A5DES__
#include <a5des.h>
#endif

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline void sleep_ns(int64_t duration_ns)
{
    struct timespec duration = {duration_ns / SECOND, duration_ns % SECOND};
    nanosleep(&duration, NULL);
}

/* Stands for code that uses this much CPU time. */
static inline void work(int64_t duration_ns)
{
#ifdef __A5DES__
    a5des_compute(duration_ns);
#else
    int64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + duration_ns;
    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
#endif
}

/* Names for reports and timelines. They change nothing in a run. */
#ifdef __A5DES__
#define MILESTONE(name) a5des_milestone(name)
#define SPAN_BEGIN(name) a5des_span_begin(name, 0)
#define SPAN_END() a5des_span_end()
#define NAME_MEMORY(address, size, name, type) a5des_name_memory(address, size, name, type)
#else
#define MILESTONE(name) ((void)0)
#define SPAN_BEGIN(name) ((void)0)
#define SPAN_END() ((void)0)
#define NAME_MEMORY(address, size, name, type) ((void)0)
#endif

static inline void require(bool succeeded, const char *call)
{
    if (!succeeded) {
        perror(call);
        exit(2);
    }
}

static inline int64_t random_between(int64_t least, int64_t most)
{
    uint32_t random = 0;
    require(getrandom(&random, sizeof random, 0) == sizeof random, "getrandom");
    return least + (int64_t)((double)(most - least) * random / UINT32_MAX);
}

/* The value of the argument NAME=VALUE. */
static inline const char *option(char **arguments, const char *name, const char *fallback)
{
    size_t length = strlen(name);
    while (*++arguments)
        if (strncmp(*arguments, name, length) == 0 && (*arguments)[length] == '=')
            return *arguments + length + 1;
    return fallback;
}

static inline bool option_is(char **arguments, const char *name, const char *value)
{
    return strcmp(option(arguments, name, ""), value) == 0;
}

static inline void *map_shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "mmap");
    return memory;
}

/* Waits for them all. */
static inline bool children_passed(void)
{
    bool passed = true;
    for (int status = 0; wait(&status) > 0;)
        passed = passed && status == 0;
    return passed;
}

/* A program of several processes. A scenario starts each with the argument rank=N. Started with no
 * rank, as it is natively, the program is rank 0 and forks the others. */
struct team {
    int rank;
    void *shared; /* zeroed at first */
    bool forked;
};

static inline struct team team_join(char **arguments, int size, size_t shared_bytes)
{
    const char *rank = option(arguments, "rank", NULL);
    struct team team = {rank ? atoi(rank) : 0, NULL, !rank};
    int file = rank ? shm_open("/team", O_RDWR | O_CREAT, 0600) : -1;
    require(!rank || (file >= 0 && ftruncate(file, (off_t)shared_bytes) == 0), "shm_open");
    team.shared = mmap(NULL, shared_bytes, PROT_READ | PROT_WRITE,
                       MAP_SHARED | (rank ? 0 : MAP_ANONYMOUS), file, 0);
    require(team.shared != MAP_FAILED, "mmap");
    for (int child = 1; team.forked && child < size && team.rank == 0; child++) {
        pid_t pid = fork();
        require(pid >= 0, "fork");
        team.rank = pid == 0 ? child : 0;
    }
    return team;
}

/* Gives the exit status: 1 if this process, or one that it forked, has failed. */
static inline int team_leave(const struct team *team, bool passed)
{
    return (!team->forked || children_passed()) && passed ? 0 : 1;
}

#endif
