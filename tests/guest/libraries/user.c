/* A library that uses counter.c without defining it. */
#include <stdio.h>

int count(void);

__attribute__((constructor)) static void construct(void)
{
    puts("user: constructor");
}

__attribute__((destructor)) static void destruct(void)
{
    puts("user: destructor");
}

int count_twice(void)
{
    count();
    return count();
}
