#define CATCH_CONFIG_MAIN
#include "flaky.hpp"

#include <catch2/catch.hpp>

TEST_CASE("is known to fail", "[!mayfail]")
{
    CHECK(1 == 2);
}

TEST_CASE("adds twice, in [any] order, and has a name that is too long for one line of the report")
{
    CHECK(count_twice() == 2);
}

TEST_CASE("publishes")
{
    SECTION("a value")
    {
        REQUIRE(read_after_flag() == 7);
    }
}
