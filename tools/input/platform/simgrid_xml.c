#include "input/platform/simgrid_xml.h"

#include "engine/engine.h"

#include <stdarg.h>
#include <string.h>

enum { NOTES_MAX = 40 };

struct rule {
    const char *const *names;
    const char *const *required, *const *optional, *const *children;
    const char *unmodelled; /* why the element is dropped */
};

#define LINK_OPTIONS "latency", "bandwidth_file", "latency_file", "state_file", "sharing_policy"
#define HOST_PROFILES "speed_file", "availability_file", "state_file"
#define ANYWHERE "zone", "AS", "cluster", "cabinet", "peer", "trace", "trace_connect", "include"

static const struct rule RULES[] = {
    {NAMES("platform"), NULL, NAMES("version"),
     NAMES(ANYWHERE, "config", "random", "actor", "process"), NULL},
    {NAMES("zone", "AS"), NAMES("id", "routing"), NULL,
     NAMES(ANYWHERE, "prop", "host", "router", "link", "backbone", "host_link", "route",
           "zoneRoute", "ASroute", "bypassRoute", "bypassZoneRoute", "bypassASroute", "storage",
           "storage_type"),
     NULL},
    {NAMES("host"), NAMES("id", "speed"), NAMES("core", "coordinates", "pstate", HOST_PROFILES),
     NAMES("prop", "disk", "mount"), NULL},
    {NAMES("cluster"), NAMES("id", "prefix", "suffix", "radical", "speed", "bw", "lat"),
     NAMES("core", "sharing_policy", "topology", "topo_parameters", "bb_bw", "bb_lat",
           "bb_sharing_policy", "router_id", "limiter_link", "loopback_bw", "loopback_lat"),
     NAMES("prop"), NULL},
    {NAMES("cabinet"), NAMES("id", "prefix", "suffix", "radical", "speed", "bw", "lat"), NULL, NULL,
     NULL},
    {NAMES("peer"), NAMES("id", "speed", "bw_in", "bw_out"),
     NAMES("lat", "coordinates", HOST_PROFILES), NULL, NULL},
    {NAMES("router"), NAMES("id"), NAMES("coordinates"), NULL, NULL},
    {NAMES("link"), NAMES("id", "bandwidth"), NAMES(LINK_OPTIONS), NAMES("prop"), NULL},
    {NAMES("backbone"), NAMES("id", "bandwidth", "latency"), NULL, NULL, NULL},
    {NAMES("host_link"), NAMES("id", "up", "down"), NULL, NULL, NULL},
    {NAMES("route", "bypassRoute"), NAMES("src", "dst"), NAMES("symmetrical"), NAMES("link_ctn"),
     NULL},
    {NAMES("zoneRoute", "ASroute", "bypassZoneRoute", "bypassASroute"),
     NAMES("src", "dst", "gw_src", "gw_dst"), NAMES("symmetrical"), NAMES("link_ctn"), NULL},
    {NAMES("link_ctn"), NAMES("id"), NAMES("direction"), NULL, NULL},
    {NAMES("prop"), NAMES("id", "value"), NULL, NULL, NULL},
    {NAMES("config"), .unmodelled = "a5des configures SimGrid itself"},
    {NAMES("disk", "mount", "storage", "storage_type"), .unmodelled = "disks are not modelled"},
    {NAMES("trace", "trace_connect", "random"),
     .unmodelled = "give a host a speed_file or a state_file instead"},
    {NAMES("actor", "process"), .unmodelled = "the scenario says what runs"},
};

struct keyword_rule {
    const char *const *attributes, *const *keywords;
};

static const struct keyword_rule KEYWORDS[] = {
    {NAMES("routing"),
     NAMES("Full", "Floyd", "Dijkstra", "DijkstraCache", "None", "Vivaldi", "Cluster", "Wifi")},
    {NAMES("sharing_policy", "bb_sharing_policy"),
     NAMES("SHARED", "SPLITDUPLEX", "FULLDUPLEX", "FATPIPE", "WIFI")},
    {NAMES("topology"), NAMES("FLAT", "TORUS", "FAT_TREE", "DRAGONFLY")},
    {NAMES("direction"), NAMES("UP", "DOWN", "NONE")},
};

struct unit {
    const char *name; /* in any letter case, except for the first of "Bps" and "bps" */
    double scale;
};

static const struct unit PREFIXES[] = {
    {"", 1},        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"P", 1e15},
    {"E", 1e18},    {"kilo", 1e3},  {"mega", 1e6},  {"giga", 1e9},  {"tera", 1e12}, {"peta", 1e15},
    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {0},
};
static const struct unit NO_PREFIX[] = {{"", 1}, {0}};

struct quantity {
    const char *const *attributes;
    const char *noun, *example;
    const struct unit *prefixes, *units; /* SimGrid reads a bare number in the first unit */
    double max;
};

static const struct quantity QUANTITIES[] = {
    {NAMES("speed"), "speed", "2.5Gf", PREFIXES,
     (const struct unit[]){{"f", 1}, {"flops", 1}, {"Hz", 1}, {0}}, 1e18},
    {NAMES("bandwidth", "bw", "bb_bw", "bw_in", "bw_out", "loopback_bw", "limiter_link"),
     "bandwidth", "10GBps", PREFIXES,
     (const struct unit[]){
         {"Bps", 1}, {"B/s", 1}, {"bps", 0.125}, {"b/s", 0.125}, {"bit/s", 0.125}, {0}},
     1e24},
    {NAMES("latency", "lat", "bb_lat", "loopback_lat"), "latency", "50us", NO_PREFIX,
     (const struct unit[]){{"s", 1},
                           {"ms", 1e-3},
                           {"us", 1e-6},
                           {"ns", 1e-9},
                           {"ps", 1e-12},
                           {"m", 60},
                           {"w", 604800},
                           {0}},
     1e8},
};

struct walk {
    struct xml_document *document;
    GPtrArray *notes;
    struct problem *problem;
};

void add_note(GPtrArray *notes, struct place place, const char *text, ...)
{
    va_list arguments;
    va_start(arguments, text);
    g_autofree char *note = g_strdup_vprintf(text, arguments);
    va_end(arguments);

    for (guint i = 0; i < notes->len; i++)
        if (g_str_has_suffix(notes->pdata[i], note))
            return;
    if (notes->len < NOTES_MAX)
        g_ptr_array_add(notes, g_strdup_printf("%s:%u: note: %s", place.file, place.line, note));
    else if (notes->len == NOTES_MAX)
        g_ptr_array_add(notes, g_strdup_printf("%s: note: more is ignored, too", place.file));
}

bool simgrid_xml_is_host(const struct xml_element *element)
{
    return g_strv_contains(NAMES("host", "cluster", "cabinet", "peer"), element->name);
}

/* 0 for an unknown unit. */
static double unit_scale(const struct quantity *quantity, const char *text)
{
    for (const struct unit *prefix = quantity->prefixes; prefix->name; prefix++) {
        if (g_ascii_strncasecmp(text, prefix->name, strlen(prefix->name)) != 0)
            continue;
        const char *rest = text + strlen(prefix->name);
        for (const struct unit *unit = quantity->units; unit->name; unit++)
            if (g_ascii_strcasecmp(rest, unit->name) == 0 &&
                (g_ascii_tolower(*rest) != 'b' || *rest == unit->name[0]))
                return prefix->scale * unit->scale;
    }
    return 0;
}

static bool read_quantity(const struct quantity *quantity, const char *text, double *value,
                          bool *is_bare, struct problem *problem)
{
    char *end;
    int64_t duration_ns;

    *value = g_ascii_strtod(text, &end);
    g_autofree char *unit = g_strstrip(g_strdup(end));
    *is_bare = unit[0] == '\0' && *value != 0;
    double scale = unit[0] == '\0' ? 1 : unit_scale(quantity, unit);

    if (end > text && scale != 0) {
        *value *= scale;
    } else if (quantity->prefixes == NO_PREFIX &&
               parse_value(text, VALUE_DURATION, NOT_NEGATIVE, &duration_ns, problem)) {
        *value = (double)duration_ns / 1e9;
    } else {
        problem_set(problem, NOWHERE, "\"%s\" is not a %s", text, quantity->noun);
        return problem_remedy(problem, "write a number and a unit, such as %s", quantity->example);
    }
    if (*value >= 0 && *value <= quantity->max)
        return true;
    problem_set(problem, NOWHERE, "the %s \"%s\" is out of range", quantity->noun, text);
    return problem_remedy(problem, "write a value such as %s", quantity->example);
}

/* Speeds, and the bandwidths of wireless links, may be lists. */
static bool rewrite_quantity(struct walk *walk, const struct xml_element *element,
                             struct xml_attribute *attribute, const struct quantity *quantity)
{
    g_auto(GStrv) parts = g_strsplit(attribute->value[0] ? attribute->value : " ", ",", 0);
    g_autoptr(GString) text = g_string_new("");
    struct place place = xml_place(element, attribute->name);

    for (char **part = parts; *part; part++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        double value;
        bool is_bare;
        if (!read_quantity(quantity, g_strstrip(*part), &value, &is_bare, walk->problem))
            return false;
        if (parts[1] && (is_bare || strcmp(*part, "0") == 0)) {
            problem_set(walk->problem, NOWHERE, "the comma in \"%s\" could mark decimals or a list",
                        attribute->value);
            return problem_remedy(walk->problem, "write decimals with a point, and a unit after "
                                                 "each value of a list");
        }
        if (is_bare)
            add_note(walk->notes, place, "a %s with no unit counts in \"%s\", as in SimGrid",
                     quantity->noun, quantity->units->name);
        g_string_append_printf(text, "%s%s%s", part == parts ? "" : ",",
                               g_ascii_formatd(digits, sizeof digits, "%.15g", value),
                               quantity->units->name);
    }
    if (parts[1] && strcmp(attribute->name, "speed") == 0)
        add_note(walk->notes, place, "changes of speed are not modelled; a host keeps its pstate");
    attribute->value = xml_keep(walk->document, text->str);
    return true;
}

static bool rewrite_attribute(struct walk *walk, const struct xml_element *element,
                              struct xml_attribute *attribute)
{
    const char *name = attribute->name;
    int64_t value = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(QUANTITIES); i++)
        if (g_strv_contains(QUANTITIES[i].attributes, name))
            return rewrite_quantity(walk, element, attribute, &QUANTITIES[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(KEYWORDS); i++) {
        if (!g_strv_contains(KEYWORDS[i].attributes, name))
            continue;
        if (!parse_keyword(attribute->value, KEYWORDS[i].keywords, &value, walk->problem))
            return false;
        attribute->value = KEYWORDS[i].keywords[value];
    }
    if (strcmp(name, "symmetrical") == 0) {
        if (!parse_value(attribute->value, VALUE_SWITCH, RANGE(0, 1), &value, walk->problem))
            return false;
        attribute->value = value ? "YES" : "NO";
    }
    if (strcmp(name, "core") == 0) {
        if (!parse_value(attribute->value, VALUE_INTEGER, RANGE(1, ENGINE_CPUS_MAX), &value,
                         walk->problem))
            return false;
        attribute->value = xml_keep(walk->document, format_value(VALUE_INTEGER, value).text);
    }
    return true;
}

static bool rewrite_attributes(struct walk *walk, struct xml_element *element)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < element->attribute_count; i++) {
        struct xml_attribute attribute = element->attributes[i];
        if (g_str_has_suffix(attribute.name, "_file"))
            add_note(walk->notes, xml_place(element, attribute.name),
                     "%s is ignored: only a <host> in a platform file has profiles",
                     attribute.name);
        else if (rewrite_attribute(walk, element, &attribute))
            element->attributes[kept++] = attribute;
        else
            return xml_blame(element, attribute.name, walk->problem);
    }
    element->attribute_count = kept;
    return true;
}

/* SimGrid's format makes a link's latency optional, but its parser then fails. */
static void fill_latency(struct walk *walk, struct xml_element *element)
{
    const char *name = xml_is(element, "link") ? "latency" : xml_is(element, "peer") ? "lat" : NULL;
    if (!name || xml_string(element, name))
        return;
    size_t size = element->attribute_count * sizeof *element->attributes;
    element->attributes = memcpy(xml_allocate(walk->document, size + sizeof *element->attributes),
                                 element->attributes, size);
    element->attributes[element->attribute_count++] =
        (struct xml_attribute){name, "0s", element->place.line};
}

/* Of a list of speeds, which may hold a 0 for a host that sleeps, only the chosen one counts. */
static bool check_speed(const struct xml_element *host, struct problem *problem)
{
    g_auto(GStrv) speeds = g_strsplit(xml_string(host, "speed"), ",", 0);
    int64_t pstate = 0;

    if (!xml_value(host, "pstate", VALUE_INTEGER, RANGE(0, g_strv_length(speeds) - 1), &pstate,
                   problem))
        return false;
    if (g_ascii_strtod(speeds[pstate], NULL) >= 1)
        return true;
    problem_set(problem, xml_place(host, "speed"), "the host has no speed");
    return problem_remedy(problem, "give its clock rate, such as 2.5Gf");
}

static const struct rule *find_rule(const struct xml_element *element)
{
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++)
        if (g_strv_contains(RULES[i].names, element->name))
            return &RULES[i];
    return NULL;
}

static bool check_names(const struct xml_element *element, const struct rule *rule,
                        struct problem *problem)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *const *name = rule->required; name && *name; name++)
        g_ptr_array_add(names, (char *)*name);
    for (const char *const *name = rule->optional; name && *name; name++)
        g_ptr_array_add(names, (char *)*name);
    g_ptr_array_add(names, NULL);
    return xml_check(element, (const char *const *)names->pdata, rule->children, problem) &&
           (!rule->required || xml_require(element, rule->required, problem));
}

static bool is_dropped(struct walk *walk, const struct xml_element *parent,
                       const struct xml_element *element, const struct rule *rule)
{
    if (rule->unmodelled) {
        add_note(walk->notes, element->place, "<%s> is ignored: %s", element->name,
                 rule->unmodelled);
        return true;
    }
    if (!xml_is(element, "prop") || simgrid_xml_is_host(parent))
        return false;
    if (strcmp(xml_string(element, "id"), "description") != 0)
        add_note(walk->notes, element->place,
                 "the property \"%s\" of a <%s> is ignored: only those of hosts count",
                 xml_string(element, "id"), parent->name);
    return true;
}

static bool normalise(struct walk *walk, struct xml_element *element, const struct rule *rule)
{
    if (!check_names(element, rule, walk->problem) || !rewrite_attributes(walk, element) ||
        (simgrid_xml_is_host(element) && !check_speed(element, walk->problem)))
        return false;
    fill_latency(walk, element);

    for (struct xml_element **link = &element->children; *link;) {
        struct xml_element *child = *link;
        const struct rule *child_rule = find_rule(child);
        if (!child_rule) {
            problem_set(walk->problem, child->place, "a platform cannot include other files");
            return problem_remedy(walk->problem, "paste the file's contents here");
        }
        if (!child_rule->unmodelled && !normalise(walk, child, child_rule))
            return false;
        if (is_dropped(walk, element, child, child_rule))
            *link = child->next;
        else
            link = &child->next;
    }
    return true;
}

static bool check_root(struct xml_element *root, struct problem *problem)
{
    const char *version = xml_string(root, "version");

    if (!xml_is(root, "platform")) {
        problem_set(problem, root->place, "this is no platform: its root element is <%s>",
                    root->name);
        return problem_remedy(problem, "give a SimGrid platform file; `a5des list` shows ours");
    }
    if (!version || g_strv_contains(NAMES("4", "4.0", "4.1"), version))
        return true;
    problem_set(problem, xml_place(root, "version"), "the platform has format version %s, not 4.1",
                version);
    return problem_remedy(problem, "convert an older file with simgrid_update_xml");
}

bool simgrid_xml_normalise(struct xml_document *document, GPtrArray *notes, struct problem *problem)
{
    struct walk walk = {document, notes, problem};
    struct xml_element *root = xml_root(document);

    if (!check_root(root, problem) || !normalise(&walk, root, find_rule(root)))
        return false;
    root->attributes = xml_allocate(document, sizeof *root->attributes);
    root->attributes[0] = (struct xml_attribute){"version", "4.1", root->place.line};
    root->attribute_count = 1;
    return true;
}
