#include "pool.hpp"

Pool::Pool(int size)
{
    for (int i = 0; i < size; i++)
        workers.emplace_back(&Pool::work, this);
}

Pool::~Pool()
{
    std::unique_lock lock(mutex);
    stopping = true;
    lock.unlock();
    changed.notify_all();
    for (std::thread &worker : workers)
        worker.join();
}

void Pool::submit(std::function<void()> job)
{
    std::lock_guard lock(mutex);
    jobs.push_back(std::move(job));
    changed.notify_all();
}

void Pool::wait()
{
    std::unique_lock lock(mutex);
    changed.wait(lock, [this] { return jobs.empty() && running == 0; });
}

void Pool::work()
{
    std::unique_lock lock(mutex);
    for (;;) {
        changed.wait(lock, [this] { return stopping || !jobs.empty(); });
        if (jobs.empty())
            return;
        std::function<void()> job = std::move(jobs.front());
        jobs.pop_front();
        lock.unlock();
        running++;
        job();
        lock.lock();
        running--;
        changed.notify_all();
    }
}
