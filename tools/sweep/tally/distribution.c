#include "sweep/tally/distribution.h"

#include <inttypes.h>

enum { DIGITS_END = 1000 };

struct bin {
    int64_t time_ns;
    uint64_t count;
};

static struct bin *bin_at(const struct distribution *distribution, guint index)
{
    return &g_array_index(distribution->bins, struct bin, index);
}

static guint bin_count(const struct distribution *distribution)
{
    return distribution->bins ? distribution->bins->len : 0;
}

static int64_t rounded(int64_t time_ns)
{
    int64_t unit_ns = 1;
    while (time_ns / unit_ns >= DIGITS_END)
        unit_ns *= 10;
    int64_t units = time_ns / unit_ns + (2 * (time_ns % unit_ns) >= unit_ns);
    return MIN(units, INT64_MAX / unit_ns) * unit_ns;
}

static void add_bin(struct distribution *distribution, struct bin bin)
{
    if (!distribution->bins)
        distribution->bins = g_array_new(FALSE, FALSE, sizeof bin);
    guint low = 0;
    for (guint high = bin_count(distribution); low < high;) {
        guint middle = low + (high - low) / 2;
        if (bin_at(distribution, middle)->time_ns < bin.time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < bin_count(distribution) && bin_at(distribution, low)->time_ns == bin.time_ns)
        bin_at(distribution, low)->count += bin.count;
    else
        g_array_insert_val(distribution->bins, low, bin);
    distribution->count += bin.count;
}

static void widen(struct distribution *distribution, int64_t min_ns, int64_t max_ns)
{
    distribution->min_ns = distribution->count ? MIN(distribution->min_ns, min_ns) : min_ns;
    distribution->max_ns = MAX(distribution->max_ns, max_ns);
}

void distribution_clear(struct distribution *distribution)
{
    if (distribution->bins)
        g_array_unref(distribution->bins);
    *distribution = (struct distribution){0};
}

void distribution_add(struct distribution *distribution, int64_t time_ns)
{
    time_ns = MAX(time_ns, 0);
    widen(distribution, time_ns, time_ns);
    add_bin(distribution, (struct bin){rounded(time_ns), 1});
}

void distribution_merge(struct distribution *distribution, const struct distribution *other)
{
    if (other->count)
        widen(distribution, other->min_ns, other->max_ns);
    for (guint i = 0; i < bin_count(other); i++)
        add_bin(distribution, *bin_at(other, i));
}

int64_t distribution_permille(const struct distribution *distribution, uint32_t permille)
{
    uint64_t count = distribution->count;
    uint64_t rank = count / 1000 * permille + (count % 1000 * permille + 999) / 1000;
    uint64_t seen = 0;
    for (guint i = 0; i < bin_count(distribution); i++) {
        const struct bin *bin = bin_at(distribution, i);
        seen += bin->count;
        if (seen >= rank)
            return CLAMP(bin->time_ns, distribution->min_ns, distribution->max_ns);
    }
    return distribution->max_ns;
}

json_t *distribution_to_json(const struct distribution *distribution, json_t *object)
{
    /* As one text, since a list would take a line for each number. */
    g_autoptr(GString) bins = g_string_new(NULL);
    for (guint i = 0; i < bin_count(distribution); i++)
        g_string_append_printf(bins, "%s%" PRId64 ":%" PRIu64, i ? " " : "",
                               bin_at(distribution, i)->time_ns, bin_at(distribution, i)->count);
    json_put(object, "count", json_count(distribution->count));
    json_put(object, "min_ns", json_integer(distribution->min_ns));
    json_put(object, "p50_ns", json_integer(distribution_permille(distribution, 500)));
    json_put(object, "p90_ns", json_integer(distribution_permille(distribution, 900)));
    json_put(object, "p99_ns", json_integer(distribution_permille(distribution, 990)));
    json_put(object, "max_ns", json_integer(distribution->max_ns));
    json_put(object, "bins", json_string(bins->str));
    return object;
}

/* Moves on past the bin, and the space after it. */
static bool read_bin(const char **text, struct bin *bin)
{
    char *end = NULL;
    bin->time_ns = g_ascii_strtoll(*text, &end, 10);
    if (*end != ':' || bin->time_ns < 0 || !g_ascii_isdigit(end[1]))
        return false;
    bin->count = g_ascii_strtoull(end + 1, &end, 10);
    *text = end + (*end == ' ');
    return bin->count > 0 && bin->time_ns == rounded(bin->time_ns);
}

bool distribution_add_json(struct distribution *distribution, const json_t *object)
{
    uint64_t left = json_get_count(object, "count");
    int64_t min_ns = json_get_integer(object, "min_ns");
    int64_t max_ns = json_get_integer(object, "max_ns");
    if (min_ns < 0 || min_ns > max_ns)
        return false;
    if (left)
        widen(distribution, min_ns, max_ns);
    struct bin bin;
    for (const char *text = json_get_text(object, "bins"); *text; left -= bin.count) {
        if (!read_bin(&text, &bin) || bin.count > left)
            return false;
        add_bin(distribution, bin);
    }
    return left == 0;
}
