// Variables and functions of every shape that has to be named. It is read, and never run.
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

enum class Phase { idle, ready, gone = -1 };

struct Ring {
    std::uint64_t head;
    std::atomic<int> watermark;
    Phase phase;
};

struct Base {
    int inherited;
};

struct Runtime : Base {
    bool open;
    Ring rings[2];
    short grid[3][5];
    union {
        std::uint64_t whole;
        std::uint32_t halves[2];
    };
    std::array<Ring *, 4> owners;
    std::mutex lock;
};

Runtime runtime;

namespace work
{
template <typename Value> struct Pool {
    __attribute__((noinline)) void run(Value value)
    {
        runtime.rings[1].watermark.store(value); // the store in run
    }
};
} // namespace work

static inline __attribute__((always_inline)) int peek()
{
    return runtime.rings[0].watermark.load(); // the load in peek
}

int main(int count, char **arguments)
{
    (void)arguments;
    auto later = [](int value) __attribute__((noinline))
    {
        runtime.whole = static_cast<std::uint64_t>(value); // the write in the lambda
    };
    later(count);
    work::Pool<int>().run(count);
    return peek();
}
