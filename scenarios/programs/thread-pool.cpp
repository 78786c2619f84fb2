// An ordinary C++ thread pool and its test, with nothing of a5des in it: futures, exceptions,
// thread-locals, statics and long sleeps.
//
//   thread-pool [SLEEP_MILLISECONDS]
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <iostream>
#include <memory>
#include <mutex>
#include <queue>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

class ThreadPool
{
  public:
    explicit ThreadPool(int size)
    {
        while (size-- > 0)
            workers.emplace_back([this] { serve(); });
    }

    ~ThreadPool()
    {
        {
            std::lock_guard<std::mutex> lock(mutex);
            stopping = true;
        }
        changed.notify_all();
        for (std::thread &worker : workers)
            worker.join();
    }

    std::future<int> submit(std::function<int()> function)
    {
        std::packaged_task<int()> task(std::move(function));
        std::future<int> result = task.get_future();
        {
            std::lock_guard<std::mutex> lock(mutex);
            tasks.push(std::move(task));
        }
        changed.notify_one();
        return result;
    }

  private:
    std::mutex mutex;
    std::condition_variable changed;
    std::queue<std::packaged_task<int()>> tasks;
    std::vector<std::thread> workers;
    bool stopping = false;

    void serve()
    {
        for (;;) {
            std::unique_lock<std::mutex> lock(mutex);
            changed.wait(lock, [this] { return stopping || !tasks.empty(); });
            if (tasks.empty())
                return;
            std::packaged_task<int()> task = std::move(tasks.front());
            tasks.pop();
            lock.unlock();
            task();
        }
    }
};

namespace
{

constexpr int pool_size = 3, task_count = 6, failing_task = 4;

// Each of these would show a value left over from an earlier seed.
int times_main_ran = 0;
std::atomic<int> tasks_counted{0};

std::atomic<int> &next_ticket()
{
    static auto ticket = std::make_unique<std::atomic<int>>(100);
    return *ticket;
}

struct Tally {
    int tasks = 0;

    ~Tally()
    {
        tasks_counted += tasks;
    }
};

thread_local Tally tally;

int run_task(int number, std::chrono::milliseconds sleep)
{
    tally.tasks++;
    next_ticket()++;
    std::this_thread::sleep_for(sleep);
    if (number == failing_task)
        throw std::runtime_error("task " + std::to_string(number) + " failed");
    return number * number;
}

} // namespace

int main(int argc, char **argv)
{
    const std::chrono::milliseconds sleep(argc > 1 ? std::stoi(argv[1]) : 30000);
    times_main_ran++;
    const auto start = std::chrono::steady_clock::now();
    int sum = 0;
    std::string error;
    {
        ThreadPool pool(pool_size);
        std::vector<std::future<int>> results;
        for (int number = 0; number < task_count; number++)
            results.push_back(pool.submit([=] { return run_task(number, sleep); }));
        for (std::future<int> &result : results) {
            try {
                sum += result.get();
            } catch (const std::runtime_error &caught) {
                error = caught.what();
            }
        }
    }
    assert(std::chrono::steady_clock::now() - start >= sleep * task_count / pool_size);
    assert(sum == 0 + 1 + 4 + 9 + 25 && error == "task 4 failed");
    assert(times_main_ran == 1 && next_ticket() == 100 + task_count);
    assert(tasks_counted == task_count && tally.tasks == 0);
    std::cout << "sum " << sum << ", " << error << std::endl;
}
