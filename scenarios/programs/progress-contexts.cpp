// A test counts how often a callback is moved during a device copy. The library polls for the
// copy's end in two places, and one of them may not run callbacks, so it queues them: one more
// move. Each rank is a single-threaded process.
//
//   progress-contexts [ranks=N] [variant=remote|loopback] [internal_poll=0] [always_queue=1]
//                     [insert_internal=1] [accept_either=1]
#include "support.h"

#include <atomic>
#include <optional>
#include <sched.h>
#include <utility>

namespace
{

// All assumed: the report gives no timings.
constexpr int64_t copy_ns_min = 20 * MICROSECOND, copy_ns_max = 60 * MICROSECOND;
constexpr int64_t device_query_ns = 200;
constexpr int64_t user_progress_ns = 2 * MICROSECOND;
constexpr int ranks_max = 64;

enum class Message { copied, acknowledged, count };
enum class Context { user, internal };

struct Network {
    std::atomic<int> ranks_ready;
    std::atomic<bool> inbox[ranks_max][static_cast<int>(Message::count)];
};

struct Outcome {
    int moves = 0;
    bool done = false;
};

class Callback
{
  public:
    explicit Callback(Outcome &counted) : outcome(counted)
    {
    }

    Callback(Callback &&other) noexcept : outcome(other.outcome)
    {
        outcome.moves++;
    }

    void operator()()
    {
        outcome.done = true;
    }

  private:
    Outcome &outcome;
};

class Library
{
  public:
    bool polls_internally = true, always_queues = false;

    Library(Network &shared, int own_rank, int rank_count)
        : network(shared), rank(own_rank), ranks(rank_count)
    {
        network.ranks_ready++;
        while (network.ranks_ready < ranks)
            sched_yield();
    }

    void copy_async(Callback &&callback)
    {
        in_flight.emplace(std::move(callback));
        copy_ends_ns = clock_ns(CLOCK_MONOTONIC) + random_between(copy_ns_min, copy_ns_max);
    }

    void user_progress()
    {
        if (in_flight)
            work(user_progress_ns);
        poll_device(Context::user);
        if (queued) {
            (*queued)();
            queued.reset();
        }
        if (!answered && inbox(rank, Message::copied)) {
            send((rank + ranks - 1) % ranks, Message::acknowledged);
            answered = true;
        }
    }

    void internal_progress()
    {
        SPAN_BEGIN("internal progress");
        if (polls_internally)
            poll_device(Context::internal);
        SPAN_END();
    }

    // Tells the next rank of our copy, and serves the previous one's message.
    void exchange_messages()
    {
        send((rank + 1) % ranks, Message::copied);
        while (!answered || !inbox(rank, Message::acknowledged)) {
            user_progress();
            sched_yield();
        }
    }

  private:
    Network &network;
    int rank, ranks;
    std::optional<Callback> in_flight, queued;
    int64_t copy_ends_ns = 0;
    bool answered = false;

    std::atomic<bool> &inbox(int owner, Message message)
    {
        return network.inbox[owner][static_cast<int>(message)];
    }

    void send(int target, Message message)
    {
        internal_progress();
        inbox(target, message) = true;
    }

    void poll_device(Context context)
    {
        if (!in_flight)
            return;
        work(device_query_ns);
        if (clock_ns(CLOCK_MONOTONIC) < copy_ends_ns)
            return;
        if (context == Context::internal || always_queues) {
            queued.emplace(std::move(*in_flight));
            MILESTONE("callback queued");
        } else {
            (*in_flight)();
        }
        in_flight.reset();
    }
};

} // namespace

int main(int, char **argv)
{
    int ranks = atoi(option(argv, "ranks", "4"));
    if (ranks < 1 || ranks > ranks_max) {
        fprintf(stderr, "ranks must be from 1 to %d\n", ranks_max);
        return 2;
    }
    bool inserts_internal = option_is(argv, "insert_internal", "1");
    team peers = team_join(argv, ranks, sizeof(Network));
    NAME_MEMORY(peers.shared, sizeof(Network), "network", "Network");
    Library library(*static_cast<Network *>(peers.shared), peers.rank, ranks);
    library.polls_internally = !option_is(argv, "internal_poll", "0");
    library.always_queues = option_is(argv, "always_queue", "1");

    Outcome outcome;
    library.copy_async(Callback(outcome));
    while (!outcome.done) {
        library.user_progress();
        if (inserts_internal)
            library.internal_progress();
    }
    if (!option_is(argv, "variant", "loopback"))
        library.exchange_messages();

    bool passed =
        outcome.moves == 1 || (outcome.moves == 2 && option_is(argv, "accept_either", "1"));
    if (!passed)
        printf("rank %d: expected 1 move, counted %d\n", peers.rank, outcome.moves);
    return team_leave(&peers, passed);
}
