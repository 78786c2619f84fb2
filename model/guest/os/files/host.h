/* The read-only view of the host's regular files, folders and links. Nothing else in the guest
 * layer looks at the real disk for a guest. What has been seen once is kept for good, so that all
 * seeds of a sweep see the same. */
#ifndef A5DES_GUEST_OS_FILES_HOST_H
#define A5DES_GUEST_OS_FILES_HOST_H

#include "engine/result.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct host_file {
    char *path;  /* as guests know it */
    mode_t mode; /* only its type, and whether its owner may write it and anyone run it */
    size_t size;
    char *target; /* of a link */

    /* For host.c. */
    GHashTable *children;
    GPtrArray *names;
    char *real_path, *data, *hash;
    struct input_file input;
    uint64_t last_run;
};

void host_begin_run(void);

struct host_file *host_root(void);
/* NULL for what is absent, or is a device, a pipe or a socket. */
struct host_file *host_child(struct host_file *folder, const char *name);
/* Counts it among what the run has looked at. */
void host_note(struct host_file *file);
const GPtrArray *host_names(struct host_file *folder);
/* Loads `data` and `hash`, and counts the file among the run's inputs. False if it is unreadable.
 */
bool host_read(struct host_file *file);

/* The folder in which guests start. */
const char *host_start_folder(void);

#endif
