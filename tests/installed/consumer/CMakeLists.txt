# A user's project. It finds an installed a5des, or with -DA5DES_URL=... builds one from git.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(A5DES_URL)
  include(FetchContent)
  FetchContent_Declare(a5des GIT_REPOSITORY ${A5DES_URL} GIT_TAG ${A5DES_TAG})
  FetchContent_MakeAvailable(a5des)
else()
  find_package(a5des 1.0 REQUIRED)
endif()

add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE a5des::core)

enable_testing()
add_test(NAME core COMMAND consumer)
add_test(NAME command COMMAND a5des::a5des run vector)
