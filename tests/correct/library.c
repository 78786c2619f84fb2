#include "library.h"

int library_get(const int *place)
{
    return *(const volatile int *)place;
}

void library_put(int *place, int value)
{
    *(volatile int *)place = value;
}

int library_work(int *counter, int calls)
{
    return ++*counter >= calls;
}
