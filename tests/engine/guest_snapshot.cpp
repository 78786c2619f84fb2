// Programs with a set-up of their own kind, whose threads then change what it has made. Each prints
// what it ends with, which depends on the order of the threads and on nothing left by another run.
#include <a5des.h>
#include <atomic>
#include <cassert>
#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <fcntl.h>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace
{

std::mutex lock;

void in_threads(const std::function<void(int)> &work)
{
    std::vector<std::thread> threads;
    threads.reserve(3);
    for (int i = 0; i < 3; i++)
        threads.emplace_back([&work, i] {
            for (int turn = 0; turn < 2; turn++) {
                const std::lock_guard<std::mutex> held(lock);
                work(i);
            }
        });
    for (auto &thread : threads)
        thread.join();
}

void containers()
{
    std::map<int, std::string> names;
    std::vector<int> large(100000);
    for (int i = 0; i < 200; i++)
        names[i] = std::string(40, static_cast<char>('a' + i % 26));
    in_threads([&](int thread) {
        try {
            throw std::runtime_error(names.begin()->second);
        } catch (const std::runtime_error &error) {
            names.erase(names.begin());
            large.back() = 3 * large.back() + thread;
            std::cout << error.what()[0] << large.back() << ' ';
        }
    });
    a5des_milestone("joined");
}

void files()
{
    std::ofstream log("log.txt", std::ios::app);
    log << "begun" << std::endl;
    int ends[2];
    const int shared = open("shared", O_RDWR | O_CREAT | O_EXCL, 0600);
    const bool made =
        pipe(ends) == 0 && write(ends[1], "abcdef", 6) == 6 && ftruncate(shared, 8) == 0;
    assert(made);
    auto *sum = static_cast<int *>(mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0));
    std::ifstream host(LIBRARY);
    in_threads([&](int thread) {
        char letter = 0;
        *sum = 3 * *sum + thread + static_cast<int>(read(ends[0], &letter, 1));
        log << letter << host.get() << ' ' << *sum << std::endl;
    });
    mprotect(sum, 8, PROT_NONE);
    std::cout << std::ifstream("log.txt").rdbuf();
}

int count_in(void *library, int thread)
{
    assert(library);
    auto *total = static_cast<int *>(dlsym(library, "total"));
    return *total = 3 * *total + thread;
}

void libraries()
{
    void *library = dlopen(LIBRARY, RTLD_NOW);
    in_threads([&](int thread) {
        printf("%d ", count_in(library, thread));
        if (thread == 1) {
            dlclose(library);
            library = dlopen(LIBRARY, RTLD_NOW);
        }
    });
}

// The seed decides the library's bytes, so most runs are the first to open theirs.
void new_library()
{
    in_threads([](int) {});
    std::ofstream("new.so") << std::ifstream(LIBRARY).rdbuf() << a5des_random(1000);
    printf("%d\n", count_in(dlopen("./new.so", RTLD_NOW), 1));
}

void processes()
{
    static int number;
    (void)signal(SIGUSR1, [](int) { number += 100; });
    in_threads([](int thread) {
        if (fork() == 0)
            _exit((3 * number + thread) % 50);
        int status = 0;
        wait(&status);
        number = WEXITSTATUS(status);
    });
    (void)raise(SIGUSR1);
    printf("%d\n", number);
}

void sometimes_races()
{
    static int first = -1;
    auto *value = new int(0);
    std::thread other([value] { *value = a5des_random(2) ? 1 : first; });
    in_threads([](int thread) { first = first < 0 ? thread : first; });
    other.join();
    assert(*value != 1 || first != 0);
    delete value;
}

void alone()
{
    for (int i = 0; i < 20; i++)
        std::cout << std::string(30, 'x').size();
}

} // namespace

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> programs = {{"containers", containers},
                                                        {"files", files},
                                                        {"libraries", libraries},
                                                        {"new-library", new_library},
                                                        {"processes", processes},
                                                        {"sometimes-races", sometimes_races},
                                                        {"alone", alone}};
    assert(argc == 3);
    programs.at(argv[1])();
}
