// Header libraries of other projects, used as their manuals say.
#include "styles.h"

#include <concurrentqueue/blockingconcurrentqueue.h>
#include <spdlog/async_logger.h>
#include <spdlog/details/periodic_worker.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/base_sink.h>

namespace
{

constexpr int ITEMS = 4, SUM = ITEMS * (ITEMS + 1);

template <typename Queue> void produce_twice(Queue &queue, void (*consume)(Queue &))
{
    auto produce = [&queue] {
        for (int item = 1; item <= ITEMS; item++)
            queue.enqueue(item);
    };
    std::thread first(produce), second(produce);
    consume(queue);
    first.join();
    second.join();
}

using Queue = moodycamel::BlockingConcurrentQueue<int>;

void queue_polled()
{
    moodycamel::ConcurrentQueue<int> queue;
    produce_twice<decltype(queue)>(queue, [](auto &filled) {
        for (int sum = 0, item = 0; sum < SUM;)
            sum += filled.try_dequeue(item) ? item : 0;
    });
}

void queue_waited_on()
{
    Queue queue;
    produce_twice<Queue>(queue, [](Queue &filled) {
        for (int sum = 0, item = 0; sum < SUM; sum += item)
            filled.wait_dequeue(item);
    });
}

void queue_timed_out()
{
    Queue queue;
    int item = 0;
    const bool found = queue.wait_dequeue_timed(item, std::chrono::milliseconds(5));
    assert(!found);
}

class CountingSink : public spdlog::sinks::base_sink<std::mutex>
{
  public:
    std::atomic<int> messages{0}, flushes{0};

  private:
    void sink_it_(const spdlog::details::log_msg & /*message*/) override
    {
        messages++;
    }
    void flush_() override
    {
        flushes++;
    }
};

void log_from_two_threads(spdlog::logger &logger)
{
    auto log = [&logger] {
        for (int item = 0; item < ITEMS; item++)
            logger.log(spdlog::level::info, spdlog::string_view_t("a message"));
    };
    std::thread other(log);
    log();
    other.join();
}

void logger_shared()
{
    auto sink = std::make_shared<CountingSink>();
    spdlog::logger logger("shared", sink);
    log_from_two_threads(logger);
    assert(sink->messages == 2 * ITEMS);
}

void logger_in_the_background()
{
    auto sink = std::make_shared<CountingSink>();
    auto pool = std::make_shared<spdlog::details::thread_pool>(2, 1);
    auto logger = std::make_shared<spdlog::async_logger>("background", sink, pool);
    log_from_two_threads(*logger);
    while (sink->messages < 2 * ITEMS)
        std::this_thread::yield();
}

void logger_flushed_periodically()
{
    auto sink = std::make_shared<CountingSink>();
    const spdlog::details::periodic_worker flusher([&sink] { sink->flush(); },
                                                   std::chrono::seconds(1));
    while (sink->flushes < 3)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

} // namespace

int main(int argc, char **argv)
{
    static const style styles[] = {
        STYLE(queue_polled, weak),
        STYLE(queue_waited_on, weak),
        STYLE(queue_timed_out, weak),
        STYLE(logger_shared, weak),
        STYLE(logger_in_the_background, weak),
        STYLE(logger_flushed_periodically, weak),
    };
    return RUN_STYLE(argc, argv, styles);
}
