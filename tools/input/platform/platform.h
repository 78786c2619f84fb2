/* A SimGrid platform file, checked and rewritten so that SimGrid and the engine accept it. */
#ifndef A5DES_INPUT_PLATFORM_PLATFORM_H
#define A5DES_INPUT_PLATFORM_PLATFORM_H

#include "support/problem.h"

#include <stddef.h>

/* For a scenario that names none. */
#define PLATFORM_DEFAULT "ci-runner"

enum { PLATFORM_BYTES_MAX = 16 << 20, PLATFORM_HOSTS_MAX = 65536 };

/* A scenario's change to one property of a host. */
struct host_setting {
    const char *host; /* a name or a role; NULL for the first host */
    const char *property, *value;
    struct place place;
};

struct platform_file {
    const char *path;
    const char *description; /* or "" */
    /* UTF-8, with the settings applied and the profiles that it names. Keep this in a replay file;
     * platform_parse reads it. */
    const char *text;
    /* What SimGrid gets. Two platforms are the same machine when these are equal. */
    const char *engine_text;
    /* What the file holds that we do not model, as whole lines. Print them once, on stderr. */
    const char *const *notes; /* ends with NULL */
};

/* `name` is a path or a shipped platform's name. These give NULL for a problem. Only the first
 * reads other files. */
struct platform_file *platform_load(const char *name, struct problem *problem);
struct platform_file *platform_parse(const char *path, const char *bytes, size_t size,
                                     struct problem *problem);
bool platform_apply(struct platform_file *file, const struct host_setting *settings, uint32_t count,
                    struct problem *problem);
/* Whether a host has this name or role. */
bool platform_check_host(const struct platform_file *platform, const char *host,
                         struct place named_at, struct problem *problem);
void platform_free(struct platform_file *file);

/* Calls engine_open, once SimGrid has accepted the file in a child. Once in a process's life. */
bool platform_open(const struct platform_file *platform, struct problem *problem);

#endif
