#include "cc/cc.h"
#include "support/options/command.h"

static int run_cc(const struct arguments *arguments)
{
    return cc_command(CC_C, arguments->operands);
}

static int run_cxx(const struct arguments *arguments)
{
    return cc_command(CC_CXX, arguments->operands);
}

static const struct example cc_examples[] = {
    {"Build a test as a guest", "a5des cc -O2 test.c queue.c -o test.so"},
    {"Build an orchestration function with the runtime", "a5des cc tiles.c -lruntime -o tiles.so"},
    {"Build a whole project", "CC='a5des cc' CXX='a5des c++' cmake -S . -B simulated"},
    {0},
};

const struct command c_compiler_command = {
    .name = "cc",
    .operands = "[FLAGS] SOURCE... -o GUEST.so",
    .summary = "Build a guest from C",
    .description = "Compiles and links ordinary C so that a5des sees its memory accesses and its "
                   "POSIX calls. It takes the compiler's own flags, and works as CC in a build. "
                   "The compiler is $A5DES_CC, by default gcc.",
    .examples = cc_examples,
    .operands_max = OPERANDS_ANY,
    .raw = true,
    .run = run_cc,
};

static const struct example cxx_examples[] = {
    {"Build a test as a guest", "a5des c++ -std=c++17 -O2 pool_test.cpp -o pool_test.so"},
    {0},
};

const struct command cxx_compiler_command = {
    .name = "c++",
    .operands = "[FLAGS] SOURCE... -o GUEST.so",
    .summary = "Build a guest from C++",
    .description = "As `a5des cc`, for C++. It works as CXX in a build. The compiler is "
                   "$A5DES_CXX, by default g++.",
    .examples = cxx_examples,
    .operands_max = OPERANDS_ANY,
    .raw = true,
    .run = run_cxx,
};
