// What the tests of each framework share: two functions that are wrong in a few schedules.
#pragma once

#include <atomic>
#include <thread>

inline int count_twice()
{
    std::atomic<int> count{0};
    auto add = [&] { count = count + 1; };
    std::thread other(add);
    add();
    other.join();
    return count;
}

inline int read_after_flag()
{
    std::atomic<int> flag{0};
    std::atomic<int> value{0};
    std::thread other([&] {
        flag = 1;
        value = 7;
    });
    while (flag == 0)
        std::this_thread::yield();
    int seen = value;
    other.join();
    return seen;
}
