// C++ whose synchronisation lies partly inside libstdc++, where there are no hooks. It has no data
// race and no lost wake-up, and passes natively too.
#include "cases.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <iostream>
#include <latch>
#include <random>
#include <semaphore>
#include <shared_mutex>
#include <sstream>
#include <thread>

namespace
{

using namespace std::chrono_literals;

void run_crowd(const std::function<void()> &function)
{
    std::jthread first(function), second(function), third(function);
}

struct Error : std::runtime_error {
    std::string detail = "a detail that is too long to be stored in place";
    Error() : std::runtime_error("shared")
    {
    }
};

void shared_exceptions()
{
    std::jthread readers[3];
    std::promise<int> promise;
    for (std::shared_future<int> future = promise.get_future(); std::jthread & reader : readers)
        reader = std::jthread([future] {
            try {
                future.get();
                assert(false);
            } catch (const Error &error) {
                assert(strcmp(error.what(), "shared") == 0 && error.detail[2] == 'd');
            }
        });
    std::promise<int>(std::move(promise)).set_exception(std::make_exception_ptr(Error()));
}

void copied_exceptions()
{
    std::jthread readers[2];
    for (const std::runtime_error error("one message"); std::jthread & reader : readers)
        reader = std::jthread([error] { assert(error.what()[0] == 'o'); });
}

void futures()
{
    std::promise<int> late;
    std::future<int> waiting = late.get_future();
    assert(waiting.wait_for(1ms) == std::future_status::timeout);
    assert(waiting.wait_until(std::chrono::system_clock::now() + 1ms) ==
           std::future_status::timeout);
    std::jthread setter([&] { late.set_value_at_thread_exit(4); });
    assert(std::async(std::launch::async, [&] { return waiting.get() + 1; }).get() == 5);
}

int constructions;

struct Flaky {
    int value = 9;
    Flaky()
    {
        if (constructions++ == 0)
            throw constructions;
    }
};

void statics_and_once()
{
    run_crowd([] {
        try {
            static Flaky flaky;
            assert(flaky.value == 9);
        } catch (int) {
        }
    });
    assert(constructions == 2);

    std::once_flag flag;
    int calls = 0;
    run_crowd([&] {
        try {
            std::call_once(flag, [&] { calls++ == 0 ? throw 1 : void(); });
            assert(calls == 2);
        } catch (int) {
        }
    });
}

void shared_pointers()
{
    std::jthread readers[3];
    for (auto shared = std::make_shared<std::string>(40, 'x'); std::jthread & reader : readers)
        reader = std::jthread(
            [shared, weak = std::weak_ptr(shared)] { assert(weak.lock()->back() == 'x'); });
}

void waits_and_locks()
{
    std::latch met(3);
    std::binary_semaphore door(1);
    std::shared_mutex readers;
    std::timed_mutex timed;
    std::atomic<int> left = 3;
    int counts[3] = {};
    run_crowd([&] {
        met.arrive_and_wait();
        while (!door.try_acquire())
            std::this_thread::yield();
        counts[0]++;
        door.release();
        if (std::unique_lock lock(readers); lock)
            counts[1]++;
        if (std::shared_lock lock(readers); lock)
            assert(counts[1] > 0);
        if (std::unique_lock lock(timed, 100s); lock)
            counts[2]++;
        left--;
        left.notify_all();
        for (int seen = 0; (seen = left) != 0;)
            left.wait(seen);
    });
    assert(counts[0] == 3 && counts[1] == 3 && counts[2] == 3);

    std::mutex mutex;
    std::unique_lock lock(mutex);
    assert(!std::condition_variable_any().wait_for(lock, 1ms, [] { return false; }));
}

void streams()
{
    run_crowd([] {
        std::stringstream text;
        double number = 0;
        text << 2.5 << ' ' << std::boolalpha << true << std::endl;
        assert(text >> number && number == 2.5);
        assert(text.narrow('x', '?') == 'x');
        std::cout << text.str() << std::flush;
    });
    assert(std::thread::hardware_concurrency() >= 1);
    std::random_device device;
    assert(device() != device() || device() != device());
}

struct Note {
    std::string &log;
    char letter;
    ~Note()
    {
        log += letter;
    }
};

void unwinding()
{
    static std::string log;
    std::thread([] {
        thread_local Note last{log, 'c'};
        Note outer{log, 'b'}, inner{log, 'a'};
        pthread_exit(nullptr);
    }).join();
    assert(log == "abc");
    try {
        volatile size_t too_much = SIZE_MAX / 4;
        char *volatile memory = new char[too_much];
        assert(!memory);
    } catch (const std::bad_alloc &) {
    }
}

} // namespace

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "uncaught") == 0)
        std::thread([] { throw std::logic_error("nobody catches this"); }).join();
    static const test_case cases[] = {
        CASE(shared_exceptions), CASE(copied_exceptions), CASE(futures), CASE(statics_and_once),
        CASE(shared_pointers),   CASE(waits_and_locks),   CASE(streams), CASE(unwinding)};
    return RUN_CASES(argc, argv, cases);
}
