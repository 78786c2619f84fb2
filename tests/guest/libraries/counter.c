/* A library with globals, thread-locals, a constructor and destructors. NAME tells builds apart. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef NAME
#define NAME "counter"
#endif

int total = 100;
_Thread_local int here = 10;
__attribute__((visibility("hidden"))) int hidden_calls;
const char motto[] = "of " NAME;

static void at_exit(void)
{
    puts(NAME ": exit handler");
}

__attribute__((constructor)) static void construct(void)
{
    puts(NAME ": constructor");
    (void)atexit(at_exit);
}

__attribute__((destructor)) static void destruct(void)
{
    puts(NAME ": destructor");
}

int count(void)
{
    hidden_calls++;
    here++;
    return ++total;
}

int own_calls(void)
{
    return hidden_calls;
}

const char *name(void)
{
    return NAME;
}

void *next_named(const char *symbol)
{
    return dlsym(RTLD_NEXT, symbol);
}
