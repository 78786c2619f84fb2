#include "engine/schedule/choice.h"

#include "engine/base/time_math.h"
#include "engine/schedule/machine.h"

uint64_t choose_for(const struct choice *choice)
{
    if (choice->bound < 2)
        return 0;
    uint64_t answer = machine.strategy.draw(machine.strategy.self, choice);
    assert(answer < choice->bound);
    return answer;
}

uint64_t choose(enum choice_kind kind, uint64_t bound)
{
    const struct step *step = machine.current ? &machine.current->step : NULL;
    return choose_for(&(struct choice){.kind = kind, .bound = bound, .step = step});
}

int64_t choose_between(int64_t least_ns, int64_t most_ns)
{
    if (most_ns <= least_ns)
        return least_ns;
    return least_ns + (int64_t)choose(CHOICE_TIMING, (uint64_t)(most_ns - least_ns) + 1);
}

int64_t choose_around(int64_t typical_ns, const struct host *host)
{
    int64_t spread_ns = time_scale(typical_ns, host->property[HOST_JITTER]);
    return choose_between(typical_ns - spread_ns, typical_ns + spread_ns);
}

enum { FRACTION_BITS = 30 };
#define ONE (UINT64_C(1) << FRACTION_BITS)
#define LOG_OF_2 UINT64_C(744261118)

/* -log2(x) in fixed point for x in (0, 1], by repeated squaring: no order may depend on a double.
 */
static uint64_t negative_log2(uint64_t x)
{
    uint64_t result = 0;
    for (; x < ONE; x *= 2)
        result += ONE;
    for (uint64_t bit = ONE / 2; bit; bit /= 2) {
        x = x * x >> FRACTION_BITS;
        if (x >= 2 * ONE) {
            x /= 2;
            result -= bit;
        }
    }
    return result;
}

int64_t choose_exponential(int64_t mean_ns)
{
    engine_word log = (engine_word)negative_log2(choose(CHOICE_TIMING, ONE) + 1) * LOG_OF_2;
    engine_word result = (log >> FRACTION_BITS) * (uint64_t)mean_ns >> FRACTION_BITS;
    return result < TIME_NEVER ? (int64_t)result : TIME_NEVER;
}

static uint64_t noise;
static bool has_noise;

void noise_reset(void)
{
    has_noise = false;
}

int64_t noise_below(int64_t bound_ns)
{
    if (!has_noise) {
        struct choice choice = {.kind = CHOICE_TIMING, .bound = UINT32_MAX};
        noise = machine.strategy.draw(machine.strategy.self, &choice);
        has_noise = true;
    }
    /* Knuth's MMIX generator, of which the high half is good. */
    noise = noise * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)((engine_word)(noise >> 32) * (uint64_t)bound_ns >> 32);
}
