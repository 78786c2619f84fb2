#include "session/kept.h"

#include "guest/host_view.h"
#include "support/files.h"
#include "support/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_DIGITS = 16 };

static const char *const lists[] = {
    [HOST_CODE] = "code", [HOST_DATA] = "data", [HOST_USE_COUNT] = "guests"};

#define KEPT_FOR_EACH(item, kept)                                                                  \
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)                                      \
        JSON_FOR_EACH (item, json_object_get(kept, lists[list]))

/* What tells a scenario's guests apart, wherever the scenario lies. */
static char *identify(const struct scenario_guest *guest)
{
    g_autofree char *flags = g_strjoinv(" ", (char **)guest->flags);
    return g_strjoin(" ", guest->name, guest->fault ? guest->fault : "", flags, NULL);
}

static GBytes *read_with_sum(const char *path, char **sum, struct problem *problem)
{
    size_t size = 0;
    char *bytes = file_read(path, SIZE_MAX / 4, &size, problem);
    if (!bytes)
        return NULL;
    *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
    return g_bytes_new_take(bytes, size);
}

/* A copy lies in a folder named by its content, so that sweeps and shards can share `folder`. */
static bool copy_file(json_t *item, const char *path, const char *known_as, const char *folder,
                      struct problem *problem)
{
    g_autofree char *sum = NULL;
    g_autoptr(GBytes) bytes = read_with_sum(path, &sum, problem);
    if (!bytes)
        return false;
    g_autofree char *own_folder = g_strdup_printf("%s/%.*s", folder, NAME_DIGITS, sum);
    g_autofree char *name = g_path_get_basename(known_as);
    /* Archivers may leave hidden files out. */
    g_autofree char *copy = g_build_filename(own_folder, name + strspn(name, "."), NULL);
    if (g_mkdir_with_parents(own_folder, 0777) != 0)
        return problem_set(problem, IN_FILE(own_folder), "cannot make this folder: %s",
                           g_strerror(errno));
    json_put(item, "copy", json_text(copy));
    json_put(item, "sha256", json_text(sum));
    return file_write(copy, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), problem);
}

static bool add_entries(json_t *list, GHashTable *entries, const char *folder,
                        struct problem *problem)
{
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(entries), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        const struct host_entry *entry = g_hash_table_lookup(entries, path->data);
        json_t *item = json_pack("{s:o, s:o, s:o, s:o}", "path", json_text(entry->path), "target",
                                 json_text(entry->target), "mode", json_count(entry->mode), "size",
                                 json_count(entry->size));
        json_array_append_new(list, item);
        if (entry->content && !copy_file(item, entry->content, entry->content, folder, problem))
            return false;
    }
    return true;
}

json_t *kept_make(const char *folder, const struct scenario *scenario, const GPtrArray *guest_paths,
                  struct problem *problem)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    const struct host_view *view = host_view();
    json_auto_t *kept =
        json_pack("{s:o, s:o, s:[], s:[], s:[]}", "working_folder", json_text(view->working_folder),
                  "library_path", json_text(view->library_path), "guests", "code", "data");
    for (guint i = 0; i < guest_paths->len; i++) {
        g_autofree char *identity = identify(&scenario->guests[i]);
        json_t *item = json_pack("{s:o}", "guest", json_text(identity));
        json_array_append_new(json_object_get(kept, "guests"), item);
        const char *path = guest_paths->pdata[i], *source = scenario->guests[i].sources[0];
        g_autofree char *built = source ? g_strconcat(source, ".so", NULL) : NULL;
        if (!built)
            host_view_find_code(path); /* its libraries may be sought beside it */
        if (!copy_file(item, path, built ? built : path, absolute, problem))
            return NULL;
    }
    for (enum host_use use = 0; use < HOST_USE_COUNT; use++)
        if (!add_entries(json_object_get(kept, lists[use]), view->entries[use], absolute, problem))
            return NULL;
    return json_incref(kept);
}

json_t *kept_for_file(const json_t *kept, const char *folder)
{
    json_t *moved = json_deep_copy(kept);
    KEPT_FOR_EACH(item, moved)
    {
        g_autofree char *copy =
            json_has(item, "copy") ? path_relative(folder, json_get_text(item, "copy")) : NULL;
        json_put(item, "copy", json_text(copy));
    }
    return moved;
}

json_t *kept_from_file(const json_t *kept, const char *folder)
{
    json_auto_t *moved = json_deep_copy(kept);
    bool valid = *json_get_text(moved, "working_folder") == '/' &&
                 json_array_size(json_object_get(moved, "guests")) > 0;
    KEPT_FOR_EACH(item, moved)
    {
        bool has_copy = *json_get_text(item, "copy") != '\0';
        valid = valid && json_is_object(item) && (has_copy || list == HOST_DATA) &&
                (list != HOST_CODE || *json_get_text(item, "target"));
        g_autofree char *copy =
            has_copy ? g_canonicalize_filename(json_get_text(item, "copy"), folder) : NULL;
        json_put(item, "copy", json_text(copy));
    }
    return valid ? json_incref(moved) : NULL;
}

bool kept_check(const json_t *kept, struct problem *problem)
{
    KEPT_FOR_EACH(item, kept)
    {
        const char *copy = json_get_text(item, "copy");
        g_autofree char *sum = NULL;
        g_autoptr(GBytes) bytes = *copy ? read_with_sum(copy, &sum, problem) : NULL;
        if (!*copy || g_strcmp0(sum, json_get_text(item, "sha256")) == 0)
            continue;
        if (bytes)
            problem_set(problem, IN_FILE(copy), "this copy has changed since it was saved");
        return problem_remedy(
            problem, "copy the whole folder of failures again, or name a guest with --target");
    }
    return true;
}

void kept_use(const json_t *kept)
{
    host_view_replace(json_get_text(kept, "working_folder"),
                      json_string_value(json_object_get(kept, "library_path")));
    for (enum host_use use = 0; use < HOST_USE_COUNT; use++) {
        JSON_FOR_EACH (item, json_object_get(kept, lists[use])) {
            const char *copy = json_string_value(json_object_get(item, "copy"));
            g_autofree char *real = copy ? realpath(copy, NULL) : NULL;
            host_view_add(
                use, (struct host_entry){json_get_text(item, "path"),
                                         json_string_value(json_object_get(item, "target")),
                                         real ? real : copy, (uint32_t)json_get_count(item, "mode"),
                                         json_get_count(item, "size")});
        }
    }
}

const char *kept_guest(const json_t *kept, const struct scenario_guest *guest)
{
    g_autofree char *identity = guest ? identify(guest) : NULL;
    JSON_FOR_EACH (item, json_object_get(kept, "guests"))
        if (!guest || strcmp(json_get_text(item, "guest"), identity) == 0)
            return json_get_text(item, "copy");
    return NULL;
}
