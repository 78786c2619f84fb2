#include "every_run.h"

#include <assert.h>

static uint32_t decide(struct every_run *runs, uint32_t bound)
{
    assert(runs->depth < DECISIONS_MAX);
    if (runs->depth == runs->length)
        runs->decisions[runs->length++] = (struct decision){0, bound};
    assert(runs->decisions[runs->depth].bound == bound);
    return runs->decisions[runs->depth++].answer;
}

static bool begin(void *self, uint64_t seed)
{
    struct every_run *runs = self;
    (void)seed;
    runs->depth = runs->spawned = 0;
    return false;
}

static uint64_t draw(void *self, const struct choice *choice)
{
    bool is_memory = choice->kind == CHOICE_STALE || choice->kind == CHOICE_STORE_ORDER;
    return is_memory ? decide(self, (uint32_t)choice->bound) : 0;
}

/* Noise is made with wider accesses. */
static bool is_operation(const struct step *step)
{
    return step->kind >= STEP_LOAD && step->kind <= STEP_FENCE && step->size <= sizeof(int);
}

/* Threads start and end as early as they can, and are joined as late. */
static uint32_t pick(void *self, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    struct every_run *runs = self;
    (void)running;
    uint32_t first =
        enabled[0]->thread == 0 && !is_operation(enabled[0]) && runs->spawned == runs->threads;
    for (uint32_t i = first; i < count; i++)
        if (!is_operation(enabled[i]))
            return i;
    return first + decide(runs, count - first);
}

static void spawned(void *self, uint32_t parent, uint32_t child)
{
    (void)parent, (void)child;
    ((struct every_run *)self)->spawned++;
}

struct strategy every_run_begin(struct every_run *runs, uint32_t threads)
{
    *runs = (struct every_run){.threads = threads};
    return (struct strategy){runs, begin, draw, pick, .spawned = spawned};
}

bool every_run_advance(struct every_run *runs)
{
    for (; runs->length > 0; runs->length--) {
        struct decision *last = &runs->decisions[runs->length - 1];
        if (++last->answer < last->bound)
            return true;
    }
    return false;
}
