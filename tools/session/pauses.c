#include "session/pauses.h"

#include "guest/guest.h"
#include "symbols/symbols.h"

#include <string.h>

static struct code_point find_point(const struct scenario_point *point, const struct guest *guest,
                                    GPtrArray *owned)
{
    struct code_range *ranges = NULL;
    uint32_t count = symbols_find_code(guest_path(guest), point->location, &ranges);
    g_ptr_array_add(owned, ranges);
    return (struct code_point){point->thread, guest_path(guest), ranges, count};
}

static bool refuse_point(const struct scenario_point *point, struct place place,
                         const GPtrArray *guests, struct problem *problem)
{
    const char *colon = strrchr(point->location, ':');
    if (colon && g_ascii_isdigit(colon[1])) {
        problem_set(problem, place, "no guest has code at \"%s\"", point->location);
        return problem_remedy(problem, "name a line that reads or writes memory or makes a call");
    }
    problem_set(problem, place, "no guest has a function \"%s\"", point->location);
    for (guint i = 0; i < guests->len; i++) {
        const char *nearest =
            nearest_name(point->location, symbols_function_names(guest_path(guests->pdata[i])));
        if (nearest)
            return problem_remedy(problem, "did you mean \"%s\"?", nearest);
    }
    return problem_remedy(problem, "name a function, or FILE:LINE");
}

static bool resolve_row(const struct scenario_pause *row, const GPtrArray *guests, GArray *pauses,
                        GPtrArray *owned, struct problem *problem)
{
    guint before = pauses->len;
    for (guint i = 0; i < guests->len; i++) {
        struct pause_spec pause = {
            .at = find_point(&row->at, guests->pdata[i], owned),
            .occurrence = row->occurrence,
            .duration_ns = row->duration_ns,
        };
        if (pause.at.range_count == 0)
            continue;
        /* The held thread's own guest comes first. */
        for (guint k = 0; row->until.location && !pause.until.range_count && k < guests->len; k++)
            pause.until = find_point(&row->until, guests->pdata[(i + k) % guests->len], owned);
        if (row->until.location && pause.until.range_count == 0)
            return refuse_point(&row->until, row->place, guests, problem);
        g_array_append_val(pauses, pause);
    }
    return pauses->len > before || refuse_point(&row->at, row->place, guests, problem);
}

bool pauses_resolve(const struct scenario *scenario, const GPtrArray *programs, GArray *pauses,
                    GPtrArray *owned, struct problem *problem)
{
    g_autoptr(GPtrArray) guests = g_ptr_array_new();
    for (guint i = 0; i < programs->len; i++) {
        const struct guest *module = NULL;
        for (uint32_t nth = 0; (module = guest_module(programs->pdata[i], nth)); nth++)
            if (!g_ptr_array_find(guests, module, NULL))
                g_ptr_array_add(guests, (void *)module);
    }
    for (uint32_t i = 0; i < scenario->pause_count; i++)
        if (!resolve_row(&scenario->pauses[i], guests, pauses, owned, problem))
            return false;
    return true;
}
