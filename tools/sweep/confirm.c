#include "sweep/confirm.h"

#include "support/isolate.h"
#include "support/status.h"
#include "sweep/tally/unfinished.h"

#include <string.h>

struct repetition {
    bool ended;
    enum verdict verdict;
    uint64_t digest;
};

struct trial {
    struct simulation *simulation;
    GPtrArray *groups;
    uint64_t seed;
};

static int repeat_one(void *context, GByteArray *reply)
{
    const struct trial *trial = context;
    const struct run_result *result = simulation_run_seed(trial->simulation, trial->seed, NULL);
    struct repetition repetition = {true, result->verdict, result->digest};
    g_byte_array_append(reply, (const guint8 *)&repetition, sizeof repetition);
    return STATUS_OK;
}

/* The platform is opened once, and each run has a fork of that. */
static int repeat_all(void *context, GByteArray *reply)
{
    struct trial *trial = context;
    struct problem problem;
    if (!simulation_open(trial->simulation, &problem))
        return problem_report(&problem);
    for (guint i = 0; i < trial->groups->len; i++) {
        trial->seed = ((const struct group *)trial->groups->pdata[i])->seed;
        guint end = reply->len + (guint)sizeof(struct repetition);
        isolate(repeat_one, trial, reply);
        if (reply->len < end)
            g_byte_array_append(reply, (const guint8 *)&(struct repetition){0}, end - reply->len);
    }
    return STATUS_OK;
}

void confirm_failures(struct simulation *simulation, struct tally *tally)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (guint i = 0; i < tally->groups->len; i++) {
        struct group *group = &g_array_index(tally->groups, struct group, i);
        if (strcmp(json_get_text(group->description, "verdict"), verdict_name(VERDICT_PASS)) != 0 &&
            !unfinished_find(tally->unfinished, group->seed))
            g_ptr_array_add(groups, group);
    }
    g_autoptr(GByteArray) reply = g_byte_array_new();
    if (groups->len > 0)
        isolate(repeat_all, &(struct trial){simulation, groups, 0}, reply);

    for (guint i = 0; i < groups->len; i++) {
        json_t *description = ((struct group *)groups->pdata[i])->description;
        struct repetition again = {0};
        if (reply->len >= (i + 1) * sizeof again)
            memcpy(&again, reply->data + i * sizeof again, sizeof again);
        uint64_t digest = 0;
        bool repeats = again.ended && hash_parse(json_get_text(description, "digest"), &digest) &&
                       digest == again.digest;
        json_put(description, "repeats", json_boolean(repeats));
        if (!repeats)
            json_put(description, "alone",
                     again.ended ? json_text(verdict_name(again.verdict)) : NULL);
    }
}
