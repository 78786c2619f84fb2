/* Guest files, the programs made of them, and the layer that runs those on the engine. */
#ifndef A5DES_GUEST_GUEST_H
#define A5DES_GUEST_GUEST_H

#include "engine/engine.h"

struct guest;

/* Reads and checks a program built by `a5des cc`, and its libraries. On failure gives NULL, and
 * sets `cause` (to be freed with free()) and `remedy` (a constant, perhaps empty); neither names
 * the file. A guest stays open for the life of the process, across fork too, and opening it again
 * costs little. */
const struct guest *guest_open(const char *path, char **cause, const char **remedy);
/* The same for a file that only a run has. `path` says where its libraries are to be sought. */
const struct guest *guest_open_bytes(const void *bytes, size_t size, const char *path, char **cause,
                                     const char **remedy);
/* The nth of the program and the libraries that it is linked with, or NULL. */
const struct guest *guest_module(const struct guest *guest, uint32_t nth);
const char *guest_path(const struct guest *guest); /* absolute */
/* SHA-256, in hexadecimal, of what is loaded, linked libraries included. Debug information, and so
 * the folder in which the guest was built, is no part of it. */
const char *guest_hash(const struct guest *guest);

/* Bytes for a5des_input. */
struct guest_input {
    const char *name;
    const void *data;
    size_t size;
};

/* What process_spec.program points to. The caller keeps it, and all that it points to, unchanged
 * during a run. */
struct guest_program {
    const struct guest *guest;
    const char *path; /* by which exec found it; NULL for that of `guest` */
    /* Both end with NULL. Guests see arguments[0], so keep folders out of it. */
    const char *const *arguments;
    const char *const *environment; /* "NAME=VALUE"; or NULL for none */
    const struct guest_input *inputs;
    uint32_t input_count;
    const char *input_path; /* of the host's file that is its standard input; or NULL for none */
};

static inline const char *guest_program_path(const struct guest_program *program)
{
    return program->path ? program->path : guest_path(program->guest);
}

/* For run_spec.guests. */
extern const struct guest_layer guest_layer;

#endif
