// A C++ library that throws, prints, and has objects to destroy.
#include "shapes.hpp"

#include <iostream>
#include <pthread.h>

namespace
{
struct Noisy {
    const char *name;
    ~Noisy()
    {
        std::cout << name << " destroyed\n";
    }
};

const Noisy global{"global"};
} // namespace

extern "C" {
Shape *make()
{
    return new Square;
}

void refuse()
{
    const Noisy local{"local"};
    throw Refusal("");
}

void rethrow()
{
    throw;
}

void guard(void (*function)())
{
    try {
        function();
    } catch (const std::exception &error) {
        std::cout << "library caught " << error.what() << ' ' << std::uncaught_exceptions() << '\n';
    }
}

void print()
{
    std::cout << 255 << '\n';
}

void use_thread_local()
{
    thread_local const Noisy kept{"thread-local"};
}

void leave()
{
    const Noisy local{"frame"};
    pthread_exit(nullptr);
}
}
