// Both threads hang inside the C++ library, which keeps no frame pointers.
#include <condition_variable>
#include <mutex>
#include <thread>

static std::mutex mutex;
static std::condition_variable news;
bool arrived;

static void await_news()
{
    std::unique_lock<std::mutex> lock(mutex);
    // Nobody sets the flag or notifies.
    while (!arrived)
        news.wait(lock);
}

int main()
{
    // The waiter never ends.
    std::thread waiter(await_news);
    waiter.join();
}
