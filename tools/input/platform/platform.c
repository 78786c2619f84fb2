#include "input/platform/platform.h"

#include "input/platform/host_properties.h"
#include "input/platform/profiles.h"
#include "input/platform/simgrid_xml.h"
#include "support/files.h"
#include "support/paths.h"

#include <stdlib.h>
#include <string.h>

static const char DOCTYPE[] =
    "<?xml version='1.0'?><!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">";

enum { VAST_SPAN_HOSTS_KEPT = 1024 };

struct loaded_platform {
    struct platform_file file; /* first, so that each can be had from the other */
    struct xml_document *written;
    GPtrArray *notes;

    /* The elements that make hosts, in the file's order, and their indices by name and by role. */
    GPtrArray *elements;
    GHashTable *names, *roles;
    uint32_t first;
};

static void collect(struct xml_element *element, bool (*is_wanted)(const struct xml_element *),
                    GPtrArray *found)
{
    if (is_wanted(element))
        g_ptr_array_add(found, element);
    else if (g_strv_contains(NAMES("platform", "zone", "AS", "route"), element->name))
        for (struct xml_element *child = element->children; child; child = child->next)
            collect(child, is_wanted, found);
}

static GPtrArray *find_all(struct xml_document *document,
                           bool (*is_wanted)(const struct xml_element *))
{
    GPtrArray *found = g_ptr_array_new();
    collect(xml_root(document), is_wanted, found);
    return found;
}

static bool takes_properties(const struct xml_element *host)
{
    return xml_is(host, "host") || xml_is(host, "cluster");
}

/* Takes the name. */
static bool add_name(struct loaded_platform *platform, char *name, guint index, struct place place,
                     struct problem *problem)
{
    if (!g_hash_table_replace(platform->names, name, GUINT_TO_POINTER(index))) {
        problem_set(problem, place, "a second host is named \"%s\"", name);
        return problem_remedy(problem, "give each host a name of its own");
    }
    if (g_hash_table_size(platform->names) <= PLATFORM_HOSTS_MAX && strlen(name) <= NAME_MAX)
        return true;
    problem_set(problem, place, "more than %s hosts, or %d bytes in a host's name",
                format_count(PLATFORM_HOSTS_MAX).text, NAME_MAX);
    return problem_remedy(problem, "that is the limit; keep the hosts that the scenario uses");
}

/* A radical is a list such as "0-9,12". */
static bool read_radical(const struct xml_element *host, GArray *spans, struct problem *problem)
{
    const char *radical = xml_string(host, "radical");
    g_auto(GStrv) parts = g_strsplit(radical[0] ? radical : " ", ",", 0);

    for (char **part = parts; *part; part++) {
        g_auto(GStrv) ends = g_strsplit(**part ? *part : " ", "-", 2);
        struct range span = {0};
        if (!parse_value(ends[0], VALUE_INTEGER, RANGE(0, INT32_MAX), &span.min, problem) ||
            !parse_value(ends[ends[1] != NULL], VALUE_INTEGER, RANGE(span.min, INT32_MAX),
                         &span.max, problem))
            return xml_blame(host, "radical", problem);
        g_array_append_val(spans, span);
    }
    return true;
}

/* The hosts of a flat cluster are all alike, and a scenario uses few, so a vast one is cut short.
 */
static void write_radical(struct loaded_platform *platform, struct xml_document *document,
                          struct xml_element *host, GArray *spans)
{
    const char *topology = xml_string(host, "topology");
    bool is_flat = xml_is(host, "cluster") && (!topology || strcmp(topology, "FLAT") == 0);
    g_autoptr(GString) radical = g_string_new("");

    for (guint i = 0; i < spans->len; i++) {
        struct range *span = &g_array_index(spans, struct range, i);
        if (is_flat && span->max - span->min >= PLATFORM_HOSTS_MAX) {
            span->max = span->min + VAST_SPAN_HOSTS_KEPT - 1;
            add_note(platform->notes, xml_place(host, "radical"),
                     "of this many like hosts, only the first %s are made",
                     format_count(VAST_SPAN_HOSTS_KEPT).text);
        }
        g_string_append_printf(radical, "%s%d-%d", i > 0 ? "," : "", (int)span->min,
                               (int)span->max);
    }
    for (uint32_t i = 0; i < host->attribute_count; i++)
        if (strcmp(host->attributes[i].name, "radical") == 0)
            host->attributes[i].value = xml_keep(document, radical->str);
}

static bool add_names(struct loaded_platform *platform, struct xml_document *document,
                      struct xml_element *host, guint index, struct problem *problem)
{
    if (!xml_string(host, "radical"))
        return add_name(platform, g_strdup(xml_string(host, "id")), index, host->place, problem);

    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct range));
    if (!read_radical(host, spans, problem))
        return false;
    write_radical(platform, document, host, spans);
    for (guint i = 0; i < spans->len; i++) {
        struct range span = g_array_index(spans, struct range, i);
        for (int64_t number = span.min; number <= span.max; number++) {
            char *name =
                g_strconcat(xml_string(host, "prefix"), format_value(VALUE_INTEGER, number).text,
                            xml_string(host, "suffix"), NULL);
            if (!add_name(platform, name, index, host->place, problem))
                return false;
        }
    }
    return true;
}

/* Hosts that cannot carry an order have the engine's default, which puts them first. */
static int64_t settle_order(struct xml_document *document, struct xml_element *host, guint index)
{
    const struct property_info *order = &host_properties[HOST_ORDER];
    if (!takes_properties(host))
        return order->fallback;
    if (!host_property_get(host, order->name))
        host_property_set(document, host, order->name, format_value(VALUE_INTEGER, index + 1).text);
    return g_ascii_strtoll(host_property_get(host, order->name), NULL, 10);
}

static bool read_hosts(struct loaded_platform *platform, struct xml_document *document,
                       struct problem *problem)
{
    g_autoptr(GPtrArray) hosts = find_all(document, simgrid_xml_is_host);
    int64_t least = INT64_MAX;

    g_hash_table_remove_all(platform->names);
    g_hash_table_remove_all(platform->roles);
    for (guint i = 0; i < hosts->len; i++) {
        struct xml_element *host = hosts->pdata[i];
        if (!host_properties_normalise(document, host, platform->notes, problem) ||
            !add_names(platform, document, host, i, problem))
            return false;
        const char *role = host_property_get(host, HOST_ROLE_PROPERTY);
        if (role && !g_hash_table_contains(platform->roles, role))
            g_hash_table_insert(platform->roles, g_strdup(role), GUINT_TO_POINTER(i));
        int64_t order = settle_order(document, host, i);
        if (order < least) {
            least = order;
            platform->first = i;
        }
    }
    if (hosts->len > 0)
        return true;
    problem_set(problem, xml_root(document)->place, "the platform has no host");
    return problem_remedy(problem, "add <host id=\"main\" speed=\"2Gf\" core=\"4\"/> to a <zone>");
}

static bool is_named_part(const struct xml_element *element)
{
    return simgrid_xml_is_host(element) ||
           g_strv_contains(NAMES("router", "link", "backbone"), element->name);
}

static bool is_route(const struct xml_element *element)
{
    return xml_is(element, "route");
}

static bool check_route_end(const struct xml_element *element, const char *attribute,
                            GHashTable *ids, struct problem *problem)
{
    const char *id = xml_string(element, attribute);
    if (g_hash_table_contains(ids, id) || g_str_has_suffix(id, "_UP") ||
        g_str_has_suffix(id, "_DOWN") || strcmp(id, "__loopback__") == 0)
        return true;
    g_autofree const char **known = (const char **)g_hash_table_get_keys_as_array(ids, NULL);
    problem_unknown(problem, NOWHERE, "name", id, known);
    return xml_blame(element, attribute, problem);
}

/* SimGrid would refuse these too, but without a suggestion. */
static bool check_routes(struct xml_document *document, struct problem *problem)
{
    g_autoptr(GPtrArray) parts = find_all(document, is_named_part);
    g_autoptr(GPtrArray) routes = find_all(document, is_route);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < parts->len; i++) {
        const struct xml_element *part = parts->pdata[i];
        if (simgrid_xml_is_host(part) && !xml_is(part, "host"))
            return true; /* SimGrid makes up names for its routers and links */
        g_hash_table_add(ids, (char *)xml_string(part, "id"));
    }
    for (guint i = 0; i < routes->len; i++) {
        const struct xml_element *route = routes->pdata[i];
        if (!check_route_end(route, "src", ids, problem) ||
            !check_route_end(route, "dst", ids, problem))
            return false;
        XML_FOR_EACH (link, route)
            if (!check_route_end(link, "id", ids, problem))
                return false;
    }
    return true;
}

/* Makes all else from the tree as written. Both texts keep the file's line numbers. */
static bool derive(struct loaded_platform *platform, struct problem *problem)
{
    struct platform_file *file = &platform->file;

    g_free((char *)file->text);
    file->text = xml_format(xml_root(platform->written));
    g_ptr_array_set_size(platform->notes, 0);

    struct xml_document *document = xml_parse(file->path, file->text, strlen(file->text), problem);
    bool valid = document && simgrid_xml_normalise(document, platform->notes, problem) &&
                 read_hosts(platform, document, problem) && check_routes(document, problem);
    if (valid) {
        g_autofree char *body = xml_format(xml_root(document));
        g_free((char *)file->engine_text);
        file->engine_text = g_strconcat(DOCTYPE, body, NULL);
    }
    xml_free(document);
    g_ptr_array_add(platform->notes, NULL);
    file->notes = (const char *const *)platform->notes->pdata;
    return valid;
}

struct platform_file *platform_parse(const char *path, const char *bytes, size_t size,
                                     struct problem *problem)
{
    struct xml_document *written = xml_parse(path, bytes, size, problem);
    if (!written)
        return NULL;

    struct loaded_platform *platform = g_new0(struct loaded_platform, 1);
    const struct xml_element *zone = xml_child(xml_root(written), "zone");
    const char *description = zone ? host_property_get(zone, "description") : NULL;

    platform->file.path = xml_root(written)->place.file;
    platform->file.description = description ? description : "";
    platform->written = written;
    platform->notes = g_ptr_array_new_with_free_func(g_free);
    platform->elements = find_all(written, simgrid_xml_is_host);
    platform->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    platform->roles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (derive(platform, problem))
        return &platform->file;
    platform_free(&platform->file);
    return NULL;
}

static bool embed_profiles(struct loaded_platform *platform, struct problem *problem)
{
    bool has_changed = false;
    for (guint i = 0; i < platform->elements->len; i++) {
        struct xml_element *host = platform->elements->pdata[i];
        uint32_t attribute_count = host->attribute_count;
        if (takes_properties(host) && !profiles_embed(platform->written, host, problem))
            return false;
        has_changed |= host->attribute_count != attribute_count;
    }
    return !has_changed || derive(platform, problem);
}

struct platform_file *platform_load(const char *name, struct problem *problem)
{
    size_t size = 0;
    g_autofree char *path = find_file(SHIPPED_PLATFORM, name, NOWHERE, problem);
    g_autofree char *bytes =
        path ? file_read_repeatably(path, PLATFORM_BYTES_MAX, &size, problem) : NULL;
    struct platform_file *file = bytes ? platform_parse(path, bytes, size, problem) : NULL;
    if (!file || embed_profiles((struct loaded_platform *)file, problem))
        return file;
    platform_free(file);
    return NULL;
}

void platform_free(struct platform_file *file)
{
    struct loaded_platform *platform = (struct loaded_platform *)file;
    if (!platform)
        return;
    g_free((char *)file->text);
    g_free((char *)file->engine_text);
    xml_free(platform->written);
    g_ptr_array_unref(platform->notes);
    g_ptr_array_unref(platform->elements);
    g_hash_table_unref(platform->names);
    g_hash_table_unref(platform->roles);
    g_free(platform);
}

static void add_key(void *key, G_GNUC_UNUSED void *value, void *keys)
{
    g_ptr_array_add(keys, key);
}

static struct xml_element *find_host(const struct loaded_platform *platform, const char *name,
                                     struct place named_at, struct problem *problem)
{
    void *index = GUINT_TO_POINTER(platform->first);
    if (!name || g_hash_table_lookup_extended(platform->names, name, NULL, &index) ||
        g_hash_table_lookup_extended(platform->roles, name, NULL, &index))
        return platform->elements->pdata[GPOINTER_TO_UINT(index)];

    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_hash_table_foreach(platform->roles, add_key, known);
    g_hash_table_foreach(platform->names, add_key, known);
    g_ptr_array_add(known, NULL);
    problem_set(problem, named_at, "no host of %s has the name or role \"%s\"", platform->file.path,
                name);
    problem_suggest(problem, name, (const char *const *)known->pdata);
    return NULL;
}

bool platform_check_host(const struct platform_file *platform, const char *host,
                         struct place named_at, struct problem *problem)
{
    return find_host((const struct loaded_platform *)platform, host, named_at, problem) != NULL;
}

bool platform_apply(struct platform_file *file, const struct host_setting *settings, uint32_t count,
                    struct problem *problem)
{
    struct loaded_platform *platform = (struct loaded_platform *)file;

    for (const struct host_setting *setting = settings; count > 0 && setting < settings + count;
         setting++) {
        struct xml_element *host = find_host(platform, setting->host, setting->place, problem);
        if (!host)
            return false;
        if (!host_property_check(setting->property, setting->value, problem))
            return problem_within(problem, setting->place, "<set>");
        if (!takes_properties(host)) {
            problem_set(problem, setting->place, "the hosts of a <%s> have no properties",
                        host->name);
            return problem_remedy(problem, "write them as <host> or <cluster> in the platform");
        }
        host_property_set(platform->written, host, setting->property, setting->value);
    }
    if (count == 0 || derive(platform, problem))
        return true;
    /* The file was sound before, so the settings are to blame. */
    problem->file[0] = '\0';
    return problem_within(problem, settings->place, "<set>");
}
