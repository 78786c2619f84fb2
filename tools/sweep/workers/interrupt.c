#include "sweep/workers/interrupt.h"

#include <signal.h>
#include <stddef.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t watched;
static int descriptor = -1;
static int received;

int interrupt_watch(void)
{
    if (descriptor >= 0)
        return descriptor;
    sigemptyset(&watched);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGTERM);
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&watched, SIGHUP);
    descriptor = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
    if (descriptor >= 0)
        sigprocmask(SIG_BLOCK, &watched, NULL);
    return descriptor;
}

int interrupt_signal(void)
{
    struct signalfd_siginfo info;
    if (!received && descriptor >= 0 && read(descriptor, &info, sizeof info) == sizeof info)
        received = (int)info.ssi_signo;
    return received;
}

void interrupt_release(bool is_worker)
{
    if (descriptor < 0)
        return;
    close(descriptor);
    descriptor = -1;
    if (is_worker)
        sigdelset(&watched, SIGINT);
    sigprocmask(SIG_UNBLOCK, &watched, NULL);
}
