// An ordinary threaded test: one thread makes and sorts its data, and four then tally shares of it.
//
//   word_count WORDS [WORDS_TALLIED]
#include <algorithm>
#include <cassert>
#include <cstdint>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace
{

constexpr size_t WORKERS = 4, BATCHES = 16;
constexpr uint32_t DISTINCT_WORDS = 4096;

struct job {
    std::vector<uint32_t> words;
    size_t wanted = 0;
    std::mutex lock;
    size_t batches_taken = 0, tallied = 0;
};

size_t take_batch(job &work)
{
    const std::lock_guard<std::mutex> held(work.lock);
    return work.batches_taken++;
}

void tally(job &work)
{
    std::unordered_map<uint32_t, size_t> counts;
    for (size_t batch = take_batch(work); batch < BATCHES; batch = take_batch(work)) {
        const size_t end = work.wanted * (batch + 1) / BATCHES;
        for (size_t at = work.wanted * batch / BATCHES; at < end; at++)
            counts[work.words[at]]++;
    }
    const std::lock_guard<std::mutex> held(work.lock);
    for (const auto &count : counts)
        work.tallied += count.second;
}

} // namespace

int main(int argc, char **argv)
{
    assert(argc > 1);
    job work;
    work.words.resize(std::stoul(argv[1]));
    work.wanted = argc > 2 ? std::stoul(argv[2]) : work.words.size();
    std::minstd_rand random(work.words.size());
    std::generate(work.words.begin(), work.words.end(), [&] { return random() % DISTINCT_WORDS; });
    std::sort(work.words.begin(), work.words.end());

    std::vector<std::thread> workers(WORKERS);
    for (auto &worker : workers)
        worker = std::thread(tally, std::ref(work));
    for (auto &worker : workers)
        worker.join();
    assert(work.tallied == work.wanted);
}
