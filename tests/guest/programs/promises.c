/* Calls that it would be easy to answer with a bare yes. Without an argument it runs the cases in
 * which the model does what Linux does; in each of the others it must stop the run. */
#define _GNU_SOURCE 1
#include "cases.h"
#include "waiting.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

static void keys_run_out(void)
{
    static pthread_key_t keys[PTHREAD_KEYS_MAX + 1];
    int count = 0, error = 0;
    while (count <= PTHREAD_KEYS_MAX && (error = pthread_key_create(&keys[count], NULL)) == 0)
        count++;
    assert(error == EAGAIN && pthread_setspecific(keys[0], keys) == 0);
    while (count > 0)
        assert(pthread_key_delete(keys[--count]) == 0);
    assert(!pthread_getspecific(keys[0]) && pthread_key_create(keys, NULL) == 0);
}

static void atomic_division_raises(void)
{
    static _Atomic double number = 1;
    static volatile double zero;
    feclearexcept(FE_ALL_EXCEPT);
    number /= zero;
    assert(fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO && number > 1);
}

static void ignore(int number)
{
    (void)number;
}

static void a_sleep_says_what_is_left(void)
{
    struct timespec left = {0};
    signal(SIGALRM, ignore);
    ualarm(5000, 5000);
    assert(FAILS(syscall(SYS_nanosleep, &(struct timespec){1000, 0}, &left), EINTR));
    assert(left.tv_sec > 0);
    ualarm(0, 0);
}

static void a_mapped_file_is_modified(void)
{
    struct stat status;
    int file = fileno(tmpfile());
    assert(ftruncate(file, 1) == 0 && futimens(file, (struct timespec[]){{1, 0}, {1, 0}}) == 0);
    assert(mmap(NULL, 1, PROT_READ, MAP_TYPE, file, 0) == MAP_FAILED && errno == EINVAL);
    char *bytes = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *bytes = 1;
    assert(msync(bytes, 1, MS_SYNC) == 0 && fstat(file, &status) == 0 && status.st_mtime > 1);
}

static void a_folder_is_no_shared_memory(void)
{
    assert(FAILS(shm_open("..", O_RDWR, 0), EINVAL));
}

static void *does_nothing(void *unused)
{
    return unused;
}

static void an_ended_thread_has_no_policy(void)
{
    pthread_t thread = start(does_nothing, NULL);
    while (pthread_getschedparam(thread, &(int){0}, &(struct sched_param){0}) != ESRCH)
        let_others_block();
    assert(pthread_setschedprio(thread, 0) == ESRCH && pthread_join(thread, NULL) == 0);
}

static void init_has_a_clock(void)
{
    clockid_t clock = 0;
    assert(clock_getcpuclockid(1, &clock) == 0 && clock_gettime(clock, &(struct timespec){0}) == 0);
}

static void time_zone(void)
{
    setenv("TZ", "UTC0", true);
    assert(localtime(&(time_t){0})->tm_hour == 0);
    setenv("TZ", "EST5", true);
    assert(localtime(&(time_t){0})->tm_hour == 19);
}

static void shell(void)
{
    assert(!popen("true", "r") && system("true") == 0); // NOLINT(cert-env33-c)
}

static void small_stack(void)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, RLIM_INFINITY});
}

static int descend(int depth) // NOLINT(misc-no-recursion)
{
    volatile char frame[1 << 16];
    frame[0] = 0;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static void large_stack(void)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){64 << 20, RLIM_INFINITY});
    descend(256);
}

static void low_mapping(void)
{
    assert(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0) != MAP_FAILED);
}

static void generated_code(void)
{
    enum { RETURN = 0xc3 };
    unsigned char *code = mmap(NULL, 1, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *code = RETURN;
    assert(mprotect(code, 1, PROT_READ | PROT_EXEC) == 0 && *code == RETURN);
    puts("mapped");
    ((void (*)(void))(uintptr_t)code)();
}

static void locked_pages(void)
{
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert(mlock(page, 1) == 0 && FAILS(msync(page, 1, MS_INVALIDATE), EBUSY));
}

static void packet_pipe(void)
{
    int ends[2];
    assert(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, O_DIRECT) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case kept[] = {CASE(keys_run_out),
                                            CASE(atomic_division_raises),
                                            CASE(a_sleep_says_what_is_left),
                                            CASE(a_mapped_file_is_modified),
                                            CASE(a_folder_is_no_shared_memory),
                                            CASE(an_ended_thread_has_no_policy),
                                            CASE(init_has_a_clock)};
    static const struct test_case refused[] = {
        CASE(time_zone),   CASE(shell),       CASE(small_stack),    CASE(large_stack),
        CASE(low_mapping), CASE(packet_pipe), CASE(generated_code), CASE(locked_pages)};
    return argc < 2 ? RUN_CASES(argc, argv, kept) : RUN_CASES(argc, argv, refused);
}
