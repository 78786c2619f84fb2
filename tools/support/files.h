/* Whole files in, whole files out. */
#ifndef A5DES_SUPPORT_FILES_H
#define A5DES_SUPPORT_FILES_H

#include "support/problem.h"

#include <glib.h>
#include <stddef.h>
#include <stdio.h>

/* The bytes of a file or a pipe, followed by a NUL; free() them. NULL for a problem. */
char *file_read(const char *path, size_t size_max, size_t *size, struct problem *problem);
/* The same for a file that may be asked for again. What came from a pipe is kept for that. */
char *file_read_repeatably(const char *path, size_t size_max, size_t *size,
                           struct problem *problem);
/* A file's bytes as UTF-8, also if a Windows shell wrote them. NULL for a problem. */
GBytes *utf8_from_bytes(const char *path, const char *bytes, size_t size, struct problem *problem);

/* A file that appears complete or not at all, whether the disk fills or the process is killed.
 * "-", /dev/stdout, pipes and devices are written in place; a symbolic link is followed. */
struct output;
struct output *output_open(const char *path, struct problem *problem);
/* Errors in writing to this need no checks: output_commit finds them. */
FILE *output_stream(struct output *output);
/* Each of these two frees the output. */
bool output_commit(struct output *output, struct problem *problem);
void output_discard(struct output *output);

bool file_write(const char *path, const void *data, size_t size, struct problem *problem);
/* Whether output_open would succeed, to ask before long work. Leaves nothing behind. */
bool file_check_writable(const char *path, struct problem *problem);
/* Whether all that was printed on standard output got there. Ask once, before exiting. */
bool stdout_flush(struct problem *problem);

#endif
