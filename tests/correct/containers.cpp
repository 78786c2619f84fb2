// The C++ library's containers and primitives, part of which is compiled without hooks.
#include "styles.h"

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <deque>
#include <future>
#include <latch>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>

namespace
{

using namespace std::chrono_literals;

std::mutex mutex;
std::atomic<bool> stop;

// One thread makes a change under the mutex, and another polls for it under the mutex.
void poll_for(void (*change)(), bool (*has_changed)(), void (*pause)())
{
    std::thread changer([change] {
        std::this_thread::sleep_for(2ms);
        const std::lock_guard held(mutex);
        change();
    });
    for (;; pause()) {
        const std::lock_guard held(mutex);
        if (has_changed())
            break;
    }
    changer.join();
}

void nap()
{
    std::this_thread::sleep_for(100us);
}

void yield()
{
    std::this_thread::yield();
}

void carry_on()
{
}

std::list<int> list;
std::map<int, int> map;
std::string text;

void list_filled()
{
    poll_for([] { list.push_back(1); }, [] { return !list.empty(); }, nap);
}

void list_spliced()
{
    static std::list<int> other{1, 2};
    poll_for([] { list.swap(other); }, [] { return list.begin() != list.end(); }, carry_on);
}

void list_reversed()
{
    list = {1, 2, 3};
    poll_for([] { list.reverse(); }, [] { return list.front() == 3; }, yield);
}

void map_filled()
{
    map = {{1, 1}, {5, 5}};
    poll_for([] { map[3] = 3; }, [] { return map.contains(3); }, yield);
}

void set_emptied()
{
    static std::set<int> set{1, 2, 3};
    poll_for([] { set.erase(1); }, [] { return *set.begin() == 2; }, nap);
}

void string_appended()
{
    poll_for([] { text.append("ready, and too long to be kept in place"); },
             [] { return text.find("ready") != std::string::npos; }, yield);
}

void stream_written()
{
    static std::stringstream stream;
    poll_for([] { stream << 42; }, [] { return stream.rdbuf()->in_avail() > 0; }, nap);
}

void hash_table_filled()
{
    static std::unordered_map<int, int> table;
    poll_for([] { table[7] = 1; }, [] { return table.contains(7); }, carry_on);
}

void list_rotated()
{
    list = {1, 2, 3, 4, 5, 6, 7, 8};
    while (!stop && list.front() != 8) {
        list.splice(list.end(), list, list.begin());
        yield();
    }
}

void stream_drained()
{
    static std::istringstream stream(std::string(300, 'x'));
    while (!stop && stream.ignore().good())
        yield();
}

void bounded_queue()
{
    static std::deque<int> queue;
    static std::condition_variable changed;
    std::jthread producer([] {
        for (int item = 1; item <= 6; item++) {
            std::unique_lock held(mutex);
            changed.wait(held, [] { return queue.size() < 2; });
            queue.push_back(item);
            changed.notify_all();
        }
    });
    for (int item = 1; item <= 6; item++) {
        std::unique_lock held(mutex);
        while (!changed.wait_for(held, 10ms, [] { return !queue.empty(); })) {
        }
        assert(queue.front() == item);
        queue.pop_front();
        changed.notify_all();
    }
}

void future_polled()
{
    auto answer = std::async(std::launch::async, [] {
        std::this_thread::sleep_for(1ms);
        return 42;
    });
    while (answer.wait_for(0s) != std::future_status::ready)
        yield();
    assert(answer.get() == 42);
}

void owners_counted()
{
    auto shared = std::make_shared<int>(1);
    const std::weak_ptr<int> watcher = shared;
    const std::jthread owner([held = std::move(shared)]() mutable {
        nap();
        held.reset();
    });
    while (!watcher.expired())
        yield();
}

void stop_requested()
{
    const std::jthread worker([](const std::stop_token &token) {
        while (!token.stop_requested())
            nap();
    });
    std::this_thread::sleep_for(3ms);
}

void atomic_waited_on()
{
    const std::jthread setter([] {
        nap();
        stop = true;
        stop.notify_all();
    });
    stop.wait(false);
}

void latch_and_barrier()
{
    std::latch started(2);
    std::barrier<> round(2);
    int value = 0;
    const std::jthread other([&] {
        started.arrive_and_wait();
        value = 1;
        round.arrive_and_wait();
    });
    started.arrive_and_wait();
    round.arrive_and_wait();
    assert(value == 1);
}

void readers_poll()
{
    static std::shared_mutex lock;
    const std::jthread writer([] {
        nap();
        const std::unique_lock held(lock);
        map[1] = 1;
    });
    for (bool found = false; !found; yield()) {
        const std::shared_lock held(lock);
        found = map.begin() != map.end();
    }
}

void two_locks_in_either_order()
{
    static std::mutex other;
    const std::jthread backwards([] {
        const std::scoped_lock held(other, mutex);
        text += 'b';
    });
    const std::scoped_lock held(mutex, other);
    text += 'a';
}

} // namespace

int main(int argc, char **argv)
{
    static const style styles[] = {
        STYLE(list_filled, weak),      STYLE(list_spliced, weak),
        STYLE(list_reversed, weak),    STYLE(map_filled, weak),
        STYLE(set_emptied, weak),      STYLE(string_appended, weak),
        STYLE(stream_written, weak),   STYLE(hash_table_filled, weak),
        STYLE(list_rotated, weak),     STYLE(stream_drained, weak),
        STYLE(bounded_queue, weak),    STYLE(future_polled, weak),
        STYLE(owners_counted, weak),   STYLE(stop_requested, weak),
        STYLE(atomic_waited_on, weak), STYLE(latch_and_barrier, weak),
        STYLE(readers_poll, weak),     STYLE(two_locks_in_either_order, weak),
    };
    return RUN_STYLE(argc, argv, styles);
}
