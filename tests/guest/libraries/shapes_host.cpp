// Exceptions, types, streams and thread-locals across dlopen.
#include "shapes.hpp"

#include <dlfcn.h>
#include <iostream>
#include <memory>
#include <thread>

namespace
{
void *library;

template <typename Result = void, typename... Arguments>
Result call(const char *name, Arguments... arguments)
{
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

void throw_across()
{
    try {
        try {
            call("refuse");
        } catch (const Refusal &) {
            call("rethrow");
        }
    } catch (const std::runtime_error &error) {
        std::cout << "host caught '" << error.what() << "'\n";
    }
    call(
        "guard", +[] { throw std::logic_error("from the host"); });
}
} // namespace

int main(int /*count*/, char **arguments)
{
    library = dlopen(arguments[1], RTLD_NOW);
    std::cout << (dynamic_cast<Square *>(std::unique_ptr<Shape>(call<Shape *>("make")).get()) !=
                  nullptr)
              << std::hex << '\n';
    call("print");
    throw_across();
    std::thread([] { call("leave"); }).join();
    std::thread([] {
        call("use_thread_local");
        dlclose(library);
        std::cout << "closed, but in use\n";
    }).join();
    dlclose(dlopen(arguments[1], RTLD_NOW));
    std::cout << "closed\n";
}
