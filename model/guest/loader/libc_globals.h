/* The variables of the C library, which a guest imports as it does its functions. */
#ifndef A5DES_GUEST_LOADER_LIBC_GLOBALS_H
#define A5DES_GUEST_LOADER_LIBC_GLOBALS_H

#include "guest/loader/space.h"

#include <netinet/in.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { STANDARD_STREAMS = 3 };

/* The C library's variables, in the page after the guest's bss. */
struct libc_globals {
    struct constant_text *constant_texts;
    FILE *streams[STANDARD_STREAMS];
    char **environment;
    const char *text_domain;
    char *program_name, *option_argument;
    int option_index, option_reports, option_letter;
    char single_threaded; /* never, so that libstdc++ always uses atomics */
    int gamma_sign, hidden_log_levels;
    uint64_t c_library[8]; /* what dlopen gives for it */
    /* Objects to order by or to wait on. */
    uint64_t exit_handlers, ended_threads, paused, cancellations;
    /* Each is a struct stream, and zero until it is first used. */
    _Alignas(8) char stream_bodies[STANDARD_STREAMS][sizeof(FILE)];
};

/* Those that never change, in the second half of the constants. */
struct libc_constants {
    struct in6_addr any_address, loopback_address;
    const char *zone_names[2];
    long zone_offset;
    int has_summer_time;
    char *no_strings;
};

static inline struct libc_constants *libc_constants(void)
{
    return (struct libc_constants *)(SPACE_CONSTANTS + CONSTANTS_BYTES / 2);
}

#endif
