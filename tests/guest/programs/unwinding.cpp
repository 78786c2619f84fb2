// A cancellation runs destructors, also those beneath a signal's handler.
#include "waiting.h"

#include <atomic>
#include <cxxabi.h>
#include <initializer_list>

namespace
{

std::atomic<bool> ready;
int destroyed, caught;

struct counted {
    ~counted()
    {
        destroyed++;
    }
};

void wait_for_ever(int)
{
    counted inner;
    for (ready = true;;)
        pause();
}

void *run(void *in_handler)
{
    counted outer;
    try {
        if (in_handler)
            for (;;) {
                sigset_t none;
                sigemptyset(&none);
                raise(SIGUSR1);
                sigsuspend(&none);
            }
        wait_for_ever(0);
    } catch (abi::__forced_unwind &) {
        caught++;
        throw;
    }
    return nullptr;
}

} // namespace

int main()
{
    signal(SIGUSR1, wait_for_ever);
    mask(SIG_BLOCK, SIGUSR1);
    for (void *in_handler : {static_cast<void *>(nullptr), static_cast<void *>(&caught)}) {
        void *result = nullptr;
        ready = false;
        destroyed = caught = 0;
        pthread_t thread = start(run, in_handler);
        while (!ready)
            sched_yield();
        assert(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        assert(result == PTHREAD_CANCELED && destroyed == 2 && caught == 1);
    }
}
