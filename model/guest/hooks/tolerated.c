#include "guest/hooks/tolerated.h"

struct range {
    struct range *next;
    uintptr_t begin, size;
};

/* The steps after `begin`, up to `end`. */
struct stretch {
    uint64_t begin, end;
    uint32_t depth;
};

GHashTable *lock_words;
static GHashTable *sites;
static struct range *ranges;
static GHashTable *stretches; /* an array of them, in order, for each thread */

void tolerated_begin_run(void)
{
    g_clear_pointer(&lock_words, g_hash_table_unref);
    g_clear_pointer(&sites, g_hash_table_unref);
    g_clear_pointer(&stretches, g_hash_table_unref);
    ranges = NULL;
}

static void add_to_set(GHashTable **set, const void *member)
{
    if (!*set)
        *set = g_hash_table_new(NULL, NULL);
    g_hash_table_add(*set, (void *)member);
}

void lock_word_add(const void *address)
{
    add_to_set(&lock_words, address);
}

void tolerate_site(uintptr_t pc)
{
    add_to_set(&sites, (const void *)pc);
}

static bool is_in_range(uintptr_t address)
{
    for (const struct range *range = ranges; range; range = range->next)
        if (address - range->begin < range->size)
            return true;
    return false;
}

void tolerate_memory(const void *address, size_t size)
{
    struct range *range = engine_allocate(sizeof *range);
    *range = (struct range){ranges, (uintptr_t)address, size};
    ranges = range;
}

static GArray *stretches_of(uint32_t thread)
{
    return stretches ? g_hash_table_lookup(stretches, GUINT_TO_POINTER(thread)) : NULL;
}

static struct stretch *open_stretch(void)
{
    GArray *list = stretches_of(engine_thread());
    struct stretch *last = list ? &g_array_index(list, struct stretch, list->len - 1) : NULL;
    return last && last->depth ? last : NULL;
}

void tolerate_begin(void)
{
    struct stretch *open = open_stretch();
    if (open) {
        open->depth++;
        return;
    }
    if (!stretches)
        stretches = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GArray *list = stretches_of(engine_thread());
    if (!list) {
        list = g_array_new(FALSE, FALSE, sizeof(struct stretch));
        g_hash_table_insert(stretches, GUINT_TO_POINTER(engine_thread()), list);
    }
    struct stretch stretch = {engine_step_index(), UINT64_MAX, 1};
    g_array_append_val(list, stretch);
}

void tolerate_end(void)
{
    struct stretch *open = open_stretch();
    if (open && --open->depth == 0) {
        open->end = engine_step_index();
        engine_end_stretch();
    }
}

static bool is_in_stretch(uint32_t thread, uint64_t step_index)
{
    const GArray *list = stretches_of(thread);
    for (guint i = list ? list->len : 0; i-- > 0;) {
        const struct stretch *stretch = &g_array_index(list, struct stretch, i);
        if (step_index > stretch->begin)
            return step_index <= stretch->end;
    }
    return false;
}

static bool is_tolerated_access(uint32_t thread, uint64_t step_index, uintptr_t pc)
{
    return (sites && g_hash_table_contains(sites, (const void *)pc)) ||
           is_in_stretch(thread, step_index);
}

bool tolerates_race(const struct step *step, const struct evidence *earlier)
{
    return is_lock_word((const void *)step->address) || is_in_range(earlier->address) ||
           is_tolerated_access(step->thread, engine_step_index(), step->pc) ||
           is_tolerated_access(earlier->thread, earlier->step_index, earlier->stack.pc[0]);
}
