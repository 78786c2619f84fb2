// A race whose two accesses are both inside the C++ library's own functions.
#include <pthread.h>
#include <vector>

std::vector<int> numbers;

static void *append(void *unused)
{
    numbers.resize(10);
    return unused;
}

int main()
{
    pthread_t other;
    pthread_create(&other, nullptr, append, nullptr);
    numbers.resize(20);
    return pthread_join(other, nullptr);
}
