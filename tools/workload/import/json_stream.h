/* Reads a trace file one array element at a time, since a whole deps.json as a Jansson tree takes
 * over ten times the file's size. Integers keep all their 64 bits. */
#ifndef A5DES_WORKLOAD_IMPORT_JSON_STREAM_H
#define A5DES_WORKLOAD_IMPORT_JSON_STREAM_H

#include "support/problem.h"

#include <jansson.h>
#include <stddef.h>

enum { TRACE_BYTES_MAX = 1 << 30 };

/* A file's bytes, gzipped or not. With no path there is no such file. */
struct trace_file {
    const char *path;
    const char *bytes;
    size_t size;
};

/* A member of the file's object. Its visitor gets each element if it is an array, or else the
 * value. The objects in an array of arrays also come one by one. A visitor's problem needs no
 * place. */
struct json_member {
    const char *key; /* NULL ends a list */
    bool (*visit)(void *context, const json_t *value, struct problem *problem);
};

/* Bit i of `found` tells whether the file has member i. Other members are passed over. */
bool json_stream(const struct trace_file *file, const struct json_member *members, void *context,
                 uint32_t *found, struct problem *problem);

/* An integer as a number or as a string. A negative one counts modulo 2^64. */
bool json_take_bits(const json_t *value, const char *what, uint64_t *bits, struct problem *problem);
bool json_take_within(const json_t *value, const char *what, int64_t min, int64_t max,
                      int64_t *number, struct problem *problem);
/* Leaves the number alone if the object lacks the key. */
bool json_take_optional(const json_t *object, const char *key, int64_t min, int64_t max,
                        int64_t *number, struct problem *problem);
/* The index among `words`, which end with NULL, in any letter case; or -1. */
int json_keyword(const json_t *value, const char *const *words);

#endif
