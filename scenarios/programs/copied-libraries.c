/* The shape of upstream's runtime. A parent reads a kernel's library as bytes, and forks workers
 * that poll mailboxes in shared memory. For each task a worker writes those bytes to /tmp, opens
 * the copy, runs its kernel on a device thread, and closes it.
 *
 *   cc -shared -fPIC copied-libraries-kernel.c -o libkernel.so
 *   KERNEL=./libkernel.so copied-libraries [bug=shared-name|early-close|none]
 *
 * shared-name: copies are named by a process id that was read before the fork.
 * early-close: the worker closes the copy once the kernel reports that it is done, which is before
 *              the kernel has returned.
 */
#define _GNU_SOURCE 1
#include "copied-libraries.h"

#include "support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>

enum { WORKERS = 2, ROUNDS = 2, PATH_BYTES = 64 };
enum state { IDLE, TASK_READY, TASK_DONE };

struct mailbox {
    _Alignas(64) atomic_int state;
    int input, output;
};

static char **options;
static pid_t first_pid;
static void *library_bytes;
static size_t library_size;

static void read_library(const char *path)
{
    struct stat status;
    FILE *file = path ? fopen(path, "rb") : NULL;
    require(file && fstat(fileno(file), &status) == 0, "the library that KERNEL names");
    library_size = (size_t)status.st_size;
    library_bytes = malloc(library_size);
    require(fread(library_bytes, library_size, 1, file) == 1 && fclose(file) == 0, "fread");
}

static int create_copy(char path[PATH_BYTES])
{
    if (option_is(options, "bug", "shared-name")) {
        snprintf(path, PATH_BYTES, "/tmp/kernel_%d.so", first_pid);
        return open(path, O_WRONLY | O_CREAT | O_TRUNC, 0700);
    }
    snprintf(path, PATH_BYTES, "/tmp/kernel_XXXXXX.so");
    return mkstemps(path, (int)strlen(".so"));
}

static void *open_copy(void)
{
    char path[PATH_BYTES];
    int file = create_copy(path);
    require(file >= 0 && write(file, library_bytes, library_size) == (ssize_t)library_size, path);
    close(file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    unlink(path);
    if (!library) {
        fprintf(stderr, "worker: %s\n", dlerror());
        exit(1);
    }
    return library;
}

static int run_task(int input)
{
    struct kernel_call call = {.input = input};
    void *library = open_copy(), *(*kernel)(void *) = NULL;
    pthread_t device;
    *(void **)&kernel = dlsym(library, "kernel_entry");
    require(kernel && pthread_create(&device, NULL, kernel, &call) == 0, "the kernel's launch");
    while (!atomic_load(&call.done))
        sched_yield();
    bool closes_early = option_is(options, "bug", "early-close");
    if (closes_early)
        dlclose(library);
    pthread_join(device, NULL);
    if (!closes_early)
        dlclose(library);
    return call.output;
}

static void leave(int number)
{
    (void)number;
    _exit(0);
}

_Noreturn static void serve(struct mailbox *mailbox)
{
    for (;;) {
        while (atomic_load(&mailbox->state) != TASK_READY)
            sched_yield();
        mailbox->output = run_task(mailbox->input);
        atomic_store(&mailbox->state, TASK_DONE);
    }
}

/* Gives the workers' process group. */
static pid_t start_workers(struct mailbox *mailboxes)
{
    pid_t group = 0;
    signal(SIGTERM, leave);
    for (int i = 0; i < WORKERS; i++) {
        pid_t pid = fork();
        if (pid == 0)
            serve(&mailboxes[i]);
        group = group ? group : pid;
        require(pid > 0 && setpgid(pid, group) == 0, "fork");
    }
    signal(SIGTERM, SIG_DFL);
    return group;
}

/* Gives false if a worker has died. */
static bool collect(struct mailbox *mailbox)
{
    while (atomic_load(&mailbox->state) != TASK_DONE) {
        if (waitpid(-1, NULL, WNOHANG) > 0)
            return false;
        sleep_ns(100 * MICROSECOND);
    }
    return true;
}

static bool run_round(struct mailbox *mailboxes, int round)
{
    for (int i = 0; i < WORKERS; i++) {
        mailboxes[i].input = round * WORKERS + i;
        atomic_store(&mailboxes[i].state, TASK_READY);
    }
    for (int i = 0; i < WORKERS; i++) {
        bool answered = collect(&mailboxes[i]);
        if (!answered || mailboxes[i].output != 2 * mailboxes[i].input + 1) {
            printf("round %d: %s\n", round, answered ? "a result is wrong" : "a worker has died");
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    (void)argc;
    options = argv;
    first_pid = getpid();
    read_library(getenv("KERNEL"));
    struct mailbox *mailboxes = map_shared(WORKERS * sizeof *mailboxes);
    NAME_MEMORY(mailboxes, WORKERS * sizeof *mailboxes, "mailboxes", "struct mailbox");

    pid_t group = start_workers(mailboxes);
    bool passed = true;
    for (int round = 0; passed && round < ROUNDS; round++)
        passed = run_round(mailboxes, round);
    killpg(group, SIGTERM);
    return children_passed() && passed ? 0 : 1;
}
