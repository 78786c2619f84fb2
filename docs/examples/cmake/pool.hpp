// A pool of threads that run jobs.
#ifndef POOL_HPP
#define POOL_HPP

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

class Pool
{
  public:
    explicit Pool(int size);
    // Runs the jobs that are left.
    ~Pool();

    void submit(std::function<void()> job);
    // Returns when every job has been run.
    void wait();

  private:
    void work();

    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> jobs;
    std::atomic<int> running = 0;
    bool stopping = false;
    std::vector<std::thread> workers;
};

#endif
