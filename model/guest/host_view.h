/* All that guests have seen of the host. It can be kept, and put in the host's place elsewhere. */
#ifndef A5DES_GUEST_HOST_VIEW_H
#define A5DES_GUEST_HOST_VIEW_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The loader follows links as the host does, and the file system does that itself. */
enum host_use { HOST_CODE, HOST_DATA, HOST_USE_COUNT };

struct host_entry {
    const char *path;    /* as it was asked for */
    const char *target;  /* of a link; for code, the path with all links followed; or NULL */
    const char *content; /* a real file with its bytes; NULL if those were not read */
    uint32_t mode;
    size_t size;
};

struct host_view {
    const char *working_folder, *library_path; /* the latter may be NULL */
    const char *real_folder;             /* the host's folder that shows as the working folder */
    GHashTable *entries[HOST_USE_COUNT]; /* struct host_entry, by path */
    bool is_kept;                        /* whether nothing but the entries exists */
};

/* Of this process, so far. */
struct host_view *host_view(void);
/* Empties the view, for the caller to fill from a kept one before any guest runs. */
void host_view_replace(const char *working_folder, const char *library_path);
/* Before any guest runs. They will believe that `real_folder` is `working_folder`, and start there.
 */
void host_view_move(const char *working_folder, const char *real_folder);
/* Where the host has what guests know by this absolute path. For g_free. */
char *host_view_real_path(const char *path);
/* Copies the entry and its texts. */
struct host_entry *host_view_add(enum host_use use, struct host_entry entry);

/* Before any guest runs. Shows a real file at `path`, in a folder of its own at the root. */
void host_view_mount(const char *path, const char *real);

/* The real file behind the path of a program or a library, or NULL if there is none. */
const char *host_view_find_code(const char *path);
/* The inverse: where guests believe that file to be. */
const char *host_view_code_path(const char *real);

#endif
