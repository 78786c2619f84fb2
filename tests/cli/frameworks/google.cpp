#include "flaky.hpp"

#include <gtest/gtest.h>
#include <sys/swap.h>

TEST(Counter, AddsTwice)
{
    EXPECT_EQ(count_twice(), 2);
}

TEST(Flag, Publishes)
{
    ASSERT_EQ(read_after_flag(), 7) << "the flag came first";
}

class Sizes : public testing::TestWithParam<int>
{
};

TEST_P(Sizes, ArePositive)
{
    EXPECT_GT(GetParam(), 0);
}

INSTANTIATE_TEST_SUITE_P(Small, Sizes, testing::Values(1, 2));

TEST(Flag, DISABLED_NeverRuns)
{
    FAIL();
}

TEST(System, MakesAnUnsupportedCall)
{
    swapoff("");
}
