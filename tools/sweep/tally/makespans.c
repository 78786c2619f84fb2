#include "sweep/tally/makespans.h"

#include "engine/result.h"

void makespans_add_run(struct makespans *makespans, const struct run_result *run)
{
    /* A run that failed has only a part of its makespan. */
    if (run->verdict != VERDICT_PASS || !run->physical)
        return;
    g_autoptr(timing_t) timing = timing_of_run(run);
    if (!timing || timing_makespan(timing) == 0)
        return;
    distribution_add(&makespans->times, timing_makespan(timing));
    makespans->bottlenecks[timing->bottleneck]++;
}

void makespans_merge(struct makespans *makespans, const struct makespans *other)
{
    distribution_merge(&makespans->times, &other->times);
    for (size_t i = 0; i < BOTTLENECK_COUNT; i++)
        makespans->bottlenecks[i] += other->bottlenecks[i];
}

json_t *makespans_to_json(const struct makespans *makespans)
{
    if (makespans->times.count == 0)
        return NULL;
    json_t *counts = json_object();
    size_t commonest = 0;
    for (size_t i = 0; i < BOTTLENECK_COUNT; i++) {
        if (makespans->bottlenecks[i])
            json_put(counts, bottlenecks[i].name, json_count(makespans->bottlenecks[i]));
        if (makespans->bottlenecks[i] > makespans->bottlenecks[commonest])
            commonest = i;
    }
    json_t *object = distribution_to_json(&makespans->times, json_object());
    json_put(object, "bottleneck", json_text(bottlenecks[commonest].name));
    json_put(object, "bottlenecks", counts);
    return object;
}

bool makespans_add_json(struct makespans *makespans, const json_t *object)
{
    uint64_t runs = 0;
    for (size_t i = 0; i < BOTTLENECK_COUNT; i++) {
        uint64_t count =
            json_get_count(json_object_get(object, "bottlenecks"), bottlenecks[i].name);
        makespans->bottlenecks[i] += count;
        runs += count;
    }
    return runs == json_get_count(object, "count") &&
           distribution_add_json(&makespans->times, object);
}
