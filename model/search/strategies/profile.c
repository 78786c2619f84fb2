#include "search/strategies/profile.h"

#include "search/rng.h"

#include <string.h>

enum { SITE_PLACES_MIN = 256 };

/* A block stops learning after this many steps, which bounds what running one seed alone costs. */
enum { LEARNING_STEPS_MAX = 1000000 };

static uint32_t hash_bits(uint64_t key, unsigned bits)
{
    return (uint32_t)((key * RNG_GOLDEN) >> (64 - bits));
}

/* --- Sites --- */

/* One call can take steps of several kinds. A race names only a pc, so accesses go by that. */
static uint64_t site_key(uintptr_t pc, enum step_kind kind)
{
    bool access = (kind >= STEP_READ && kind <= STEP_UPDATE) || kind == STEP_FREE;
    return (uint64_t)pc * STEP_KIND_COUNT + (access ? STEP_READ : kind);
}

static uint32_t *site_place(const struct profile *profile, uint64_t key)
{
    for (uint32_t at = hash_bits(key, 32);; at++) {
        uint32_t *place = &profile->site_table[at & profile->site_mask];
        if (*place == SITE_UNKNOWN || profile->sites[*place].key == key)
            return place;
    }
}

static void resize_sites(struct profile *profile, uint32_t places)
{
    g_free(profile->site_table);
    profile->site_table = g_new0(uint32_t, places);
    profile->site_mask = places - 1;
    profile->sites = g_renew(struct site, profile->sites, places / 2);
    for (uint32_t i = 1; i < profile->site_count; i++)
        *site_place(profile, profile->sites[i].key) = i;
}

static uint32_t find_or_add_site(struct profile *profile, uintptr_t pc, enum step_kind kind)
{
    uint64_t key = site_key(pc, kind);
    uint32_t index = *site_place(profile, key);
    if (index != SITE_UNKNOWN || !profile->learning)
        return index;
    if (profile->site_count > profile->site_mask / 2)
        resize_sites(profile, 2 * (profile->site_mask + 1));
    index = profile->site_count++;
    profile->sites[index] = (struct site){.key = key, .kind = kind};
    *site_place(profile, key) = index;
    return index;
}

uint32_t profile_site(struct profile *profile, const struct step *step)
{
    return find_or_add_site(profile, step->pc, step->kind);
}

bool profile_is_racy(const struct profile *profile, const struct step *step)
{
    return profile->sites[*site_place(profile, site_key(step->pc, step->kind))].racy;
}

/* --- Objects --- */

struct object *profile_object(struct profile *profile, uintptr_t address)
{
    struct object *object = &profile->objects[hash_bits(address, OBJECT_BITS)];
    if (object->address != address || object->run != profile->run) {
        bool same = object->address == address && object->run >= profile->block_run;
        *object = (struct object){
            .address = address,
            .run = profile->run,
            .writer = NO_THREAD,
            .reader = NO_THREAD,
            .shared = same && object->shared,
        };
    }
    return object;
}

uint32_t profile_pair(const struct object *object, uint32_t thread, uint32_t site)
{
    uint64_t write = 2 * (uint64_t)object->write_site + (object->writer == thread);
    return hash_bits(write << 32 | site, PAIR_BITS);
}

static bool is_other(uint32_t user, uint32_t thread)
{
    return user != NO_THREAD && user != thread;
}

static void use_object(struct object *object, const struct step *step, uint32_t site)
{
    object->shared |= is_other(object->writer, step->thread);
    if (!step_writes(step->kind)) {
        object->many_readers |= is_other(object->reader, step->thread);
        object->reader = step->thread;
        return;
    }
    object->shared |= object->many_readers || is_other(object->reader, step->thread);
    object->writer = step->thread;
    object->write_site = site;
    object->writes++;
}

/* --- Runs --- */

struct profile *profile_new(void)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    profile->parents = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    profile_forget(profile);
    return profile;
}

void profile_free(struct profile *profile)
{
    if (profile == NULL)
        return;
    g_array_unref(profile->targets);
    g_array_unref(profile->parents);
    g_free(profile->sites);
    g_free(profile->site_table);
    g_free(profile);
}

void profile_forget(struct profile *profile)
{
    profile->learning = true;
    profile->runs = 0;
    profile->steps = 0;
    profile->block_run = profile->run + 1;
    profile->site_count = 1;
    resize_sites(profile, MAX(profile->site_mask + 1, SITE_PLACES_MIN));
    profile->sites[SITE_UNKNOWN] = (struct site){.kind = STEP_CALL};
    profile->has_races = false;
    g_array_set_size(profile->targets, 0);
    profile->target_visits = 0;
    memset(profile->pair_counts, 0, sizeof profile->pair_counts);
    profile->access_count = 0;
    g_array_set_size(profile->parents, 0);
}

void profile_begin_run(struct profile *profile)
{
    profile->run++;
    if (profile->learning)
        profile->access_count = 0;
}

void profile_spawned(struct profile *profile, uint32_t parent, uint32_t child)
{
    if (!profile->learning)
        return;
    if (child >= profile->parents->len)
        g_array_set_size(profile->parents, child + 1);
    g_array_index(profile->parents, uint32_t, child) = parent;
}

static void visit(struct site *site, const struct step *step)
{
    site->visits++;
    site->address = step->address;
    site->threads[step->thread % SITE_THREAD_BITS / 64] |= UINT64_C(1) << step->thread % 64;
}

void profile_taken(struct profile *profile, const struct step *step, uint32_t site)
{
    if (profile->learning) {
        profile->steps++;
        visit(&profile->sites[site], step);
    }
    /* An unlock is not noted, so that a lock is seen to follow the lock before it. */
    if (step->address == 0 || step->kind == STEP_UNLOCK)
        return;
    struct object *object = profile_object(profile, step->address);
    uint8_t *pair_count = &profile->pair_counts[profile_pair(object, step->thread, site)];
    use_object(object, step, site);
    if (!profile->learning)
        return;
    *pair_count = (uint8_t)(*pair_count + (*pair_count < UINT8_MAX));
    profile->sites[site].shared |= object->shared;
    if (profile->access_count < ACCESSES_MAX)
        profile->accesses[profile->access_count++] =
            (struct access){step->address, step->thread, site};
}

void profile_raced(struct profile *profile, const struct step *step, uintptr_t earlier_pc)
{
    if (!profile->learning)
        return;
    uint32_t pair[] = {profile_site(profile, step),
                       find_or_add_site(profile, earlier_pc, STEP_READ)};
    for (size_t i = 0; i < G_N_ELEMENTS(pair); i++) {
        profile->sites[pair[i]].racy = true;
        profile->sites[pair[i]].contested = true;
    }
    profile->has_races = true;
}

void profile_end_run(struct profile *profile)
{
    if (!profile->learning)
        return;
    g_array_set_size(profile->targets, profile->site_count);
    uint32_t target_count = 0;
    profile->target_visits = 0;
    for (uint32_t i = 1; i < profile->site_count; i++) {
        struct site *site = &profile->sites[i];
        site->known = true;
        /* Its object may have met a second thread only after the site's last visit. */
        if (!site->shared && site->visits > 0 && site->address != 0)
            site->shared = profile_object(profile, site->address)->shared;
        if (site->contested && site_matters(site)) {
            g_array_index(profile->targets, uint32_t, target_count++) = i;
            profile->target_visits += site->visits;
        }
        site->visits_max = MAX(site->visits_max, site->visits);
        site->visits = 0;
    }
    g_array_set_size(profile->targets, target_count);
    profile->runs++;
    profile->learning = profile->steps < LEARNING_STEPS_MAX;
}
