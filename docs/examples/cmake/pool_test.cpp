#include "pool.hpp"

#include <gtest/gtest.h>

TEST(Pool, WaitSeesEveryJobDone)
{
    std::atomic<int> done = 0;
    Pool pool(2);
    pool.submit([&] { done++; });
    pool.submit([&] { done++; });
    pool.wait();
    EXPECT_EQ(done.load(), 2);
}

TEST(Pool, RunsWhatIsLeftWhenDestroyed)
{
    std::atomic<int> done = 0;
    Pool(2).submit([&] { done++; });
    EXPECT_EQ(done.load(), 1);
}
