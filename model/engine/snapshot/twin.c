#include "engine/snapshot/twin.h"

#include "engine/snapshot/result_copy.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    pid_t id, parent; /* a later fork of the parent has no twin */
    FILE *results;    /* a socket, which also takes the seeds */
} twin;

static _Noreturn void serve(const struct run_result *(*run)(uint64_t seed), int socket)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    FILE *results = fdopen(socket, "w");
    for (uint64_t seed; results && recv(socket, &seed, sizeof seed, MSG_WAITALL) == sizeof seed;) {
        const struct run_result *result = run(seed);
        if (!result)
            break;
        result_send(result, results);
        if (fflush(results) != 0)
            break;
    }
    _exit(EXIT_SUCCESS);
}

static bool start(const struct run_result *(*run)(uint64_t seed))
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    twin.parent = getpid();
    twin.id = fork();
    if (twin.id == 0) {
        close(ends[0]);
        serve(run, ends[1]);
    }
    close(ends[1]);
    twin.results = fdopen(ends[0], "r");
    if (!twin.results)
        close(ends[0]);
    return twin.id > 0 && twin.results;
}

void twin_end(void)
{
    if (twin.results)
        (void)fclose(twin.results);
    if (twin.id > 0 && twin.parent == getpid()) {
        kill(twin.id, SIGKILL);
        while (waitpid(twin.id, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    twin = (__typeof__(twin)){0};
}

struct run_result *twin_run(const struct run_result *(*run)(uint64_t seed), uint64_t seed)
{
    if (twin.parent != getpid())
        twin_end();
    bool is_asked = (twin.results || start(run)) &&
                    send(fileno(twin.results), &seed, sizeof seed, MSG_NOSIGNAL) == sizeof seed;
    struct run_result *result = is_asked ? result_receive(twin.results) : NULL;
    if (!result)
        twin_end();
    return result;
}
