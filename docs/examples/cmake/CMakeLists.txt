# An ordinary project, with no line for a5des. ../../ci.md takes it from cmake to a fix.
cmake_minimum_required(VERSION 3.19)
project(pool CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Threads REQUIRED)
add_library(pool pool.cpp)
target_link_libraries(pool PUBLIC Threads::Threads)

enable_testing()
find_package(GTest REQUIRED)
add_executable(pool_test pool_test.cpp)
target_link_libraries(pool_test PRIVATE pool GTest::gtest_main)
include(GoogleTest)
gtest_discover_tests(pool_test)
