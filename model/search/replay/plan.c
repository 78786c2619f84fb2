#include "search/replay/plan.h"

#include <assert.h>
#include <string.h>

enum { ARRAY_COUNT = 5 };

struct arrays {
    GArray *at[ARRAY_COUNT];
};

static struct arrays arrays_of(const struct plan *plan)
{
    return (struct arrays){
        {plan->turns, plan->background, plan->departures, plan->sites, plan->interleaved}};
}

static void give_arrays(struct plan *plan)
{
    plan->turns = g_array_new(FALSE, FALSE, sizeof(struct turn));
    plan->background = g_array_new(FALSE, FALSE, sizeof(struct answer));
    plan->departures = g_array_new(FALSE, FALSE, sizeof(struct answer));
    plan->sites = g_array_new(FALSE, FALSE, sizeof(struct departure_site));
    plan->interleaved = g_array_new(FALSE, FALSE, sizeof(uintptr_t));
}

struct plan *plan_new(void)
{
    struct plan *plan = g_new0(struct plan, 1);
    give_arrays(plan);
    return plan;
}

struct plan *plan_copy(const struct plan *plan)
{
    struct plan *copy = g_memdup2(plan, sizeof *plan);
    give_arrays(copy);
    struct arrays from = arrays_of(plan), to = arrays_of(copy);
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        g_array_append_vals(to.at[i], from.at[i]->data, from.at[i]->len);
    return copy;
}

void plan_free(struct plan *plan)
{
    if (plan == NULL)
        return;
    struct arrays arrays = arrays_of(plan);
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        g_array_unref(arrays.at[i]);
    g_free(plan);
}

uint64_t plan_cost(const struct plan *plan)
{
    return plan->counts[ANSWER_SWITCH] + plan->counts[ANSWER_HOLD] + plan->counts[CHOICE_STALE] +
           plan->counts[CHOICE_EVICTION] + plan->counts[CHOICE_STORE_ORDER] +
           plan->counts[CHOICE_SPURIOUS] + plan->counts[CHOICE_LATE];
}

void plan_write(const struct plan *plan, GByteArray *bytes)
{
    g_byte_array_append(bytes, (const guint8 *)plan, sizeof *plan);
    struct arrays arrays = arrays_of(plan);
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        GArray *array = arrays.at[i];
        g_byte_array_append(bytes, (const guint8 *)&array->len, sizeof array->len);
        g_byte_array_append(bytes, (const guint8 *)array->data,
                            array->len * g_array_get_element_size(array));
    }
}

struct plan *plan_read(const GByteArray *bytes)
{
    assert(bytes->len >= sizeof(struct plan));
    struct plan *plan = g_memdup2(bytes->data, sizeof *plan);
    give_arrays(plan);
    size_t at = sizeof *plan;
    struct arrays arrays = arrays_of(plan);
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        guint length;
        memcpy(&length, bytes->data + at, sizeof length);
        at += sizeof length;
        g_array_append_vals(arrays.at[i], bytes->data + at, length);
        at += (size_t)length * g_array_get_element_size(arrays.at[i]);
    }
    assert(at == bytes->len);
    return plan;
}
