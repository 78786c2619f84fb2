cmake_minimum_required(VERSION 3.25)
project(a5des VERSION 1.0.0 LANGUAGES C CXX ASM)

option(A5DES_WERROR "Treat compiler warnings as errors" OFF)
option(A5DES_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(A5DES_WARNINGS -Wall -Wextra -Wconversion -Wshadow)
if(A5DES_WERROR)
  list(APPEND A5DES_WARNINGS -Werror)
endif()

# What all hosted code shares. Assertions stay on in every build type.
add_library(a5des_options INTERFACE)
target_compile_options(a5des_options INTERFACE ${A5DES_WARNINGS} -UNDEBUG)
target_compile_definitions(a5des_options INTERFACE _GNU_SOURCE)
target_include_directories(a5des_options INTERFACE ${PROJECT_SOURCE_DIR}/model)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
# Debian 12's interface, so that a newer GLib neither adds to it nor warns of it.
target_compile_definitions(PkgConfig::GLIB INTERFACE GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBXML2 REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

if(A5DES_TESTS)
  enable_testing()
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
endif()

add_subdirectory(model/engine)
add_subdirectory(model/guest)
add_subdirectory(model/search)
add_subdirectory(model/core)
add_subdirectory(tools)
add_subdirectory(model/host)
add_subdirectory(tools/packaging)

if(A5DES_TESTS)
  add_subdirectory(tests)
endif()
