/* Random numbers. They come from the run's seed, unless the guest seeds a generator itself: then
 * it gets glibc's sequence, as it does natively. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#define RAND_BOUND (UINT64_C(1) << 31)
#define WORD_BOUND (UINT64_C(1) << 32)
#define RAND48_BOUND (UINT64_C(1) << 48)

struct generators {
    bool rand_is_seeded, rand48_is_seeded;
    struct random_data rand;
    int32_t rand_state[32];
    struct drand48_data rand48;
};

static struct generators *generators(void)
{
    struct process *process = this_process();
    if (!process->generators)
        process->generators = engine_allocate(sizeof *process->generators);
    return process->generators;
}

void generators_fork(struct process *child, const struct process *parent)
{
    const struct generators *from = parent->generators;
    if (!from)
        return;
    struct generators *copy = child->generators = engine_allocate(sizeof *copy);
    *copy = *from;
    int32_t **pointers[] = {&copy->rand.fptr, &copy->rand.rptr, &copy->rand.state,
                            &copy->rand.end_ptr};
    for (size_t i = 0; i < G_N_ELEMENTS(pointers); i++)
        if (*pointers[i])
            *pointers[i] = copy->rand_state + (*pointers[i] - from->rand_state);
}

/* srand(time(NULL)) asks for new numbers in each run, but every run starts at the same time. */
static bool is_the_time(int64_t seed)
{
    return seed == REALTIME_START_S + engine_now() / SECOND_NS;
}

static void sim_srand(unsigned seed)
{
    struct generators *own = generators();
    own->rand_is_seeded = !is_the_time(seed);
    initstate_r(seed, (char *)own->rand_state, sizeof own->rand_state, &own->rand);
}

static long sim_rand(void)
{
    struct generators *own = generators();
    if (!own->rand_is_seeded)
        return (long)engine_random(RAND_BOUND);
    /* Threads share the sequence, and a loop that draws from it is no spin. */
    engine_step(STEP_CALL, NULL);
    int32_t number = 0;
    random_r(&own->rand, &number);
    return number;
}

static void sim_srand48(long seed)
{
    generators()->rand48_is_seeded = !is_the_time(seed);
    srand48_r(seed, &generators()->rand48);
}

static double sim_drand48(void)
{
    struct generators *own = generators();
    if (!own->rand48_is_seeded)
        return (double)engine_random(RAND48_BOUND) / (double)RAND48_BOUND;
    engine_step(STEP_CALL, NULL);
    double number = 0;
    drand48_r(&own->rand48, &number);
    return number;
}

static long sim_lrand48(void)
{
    return (long)(sim_drand48() * (double)RAND_BOUND);
}

static long sim_mrand48(void)
{
    return (int32_t)(uint32_t)(sim_drand48() * (double)WORD_BOUND);
}

static int sim_rand_r(unsigned *state)
{
    observe_write(state, sizeof *state);
    return rand_r(state);
}

static double sim_erand48(unsigned short state[3])
{
    double number = 0;
    observe_write(state, 3 * sizeof *state);
    erand48_r(state, &(struct drand48_data){0}, &number);
    return number;
}

static long sim_nrand48(unsigned short state[3])
{
    return (long)(sim_erand48(state) * (double)RAND_BOUND);
}

static long sim_jrand48(unsigned short state[3])
{
    return (int32_t)(uint32_t)(sim_erand48(state) * (double)WORD_BOUND);
}

static uint32_t sim_arc4random(void)
{
    return (uint32_t)engine_random(WORD_BOUND);
}

static uint32_t sim_arc4random_uniform(uint32_t bound)
{
    return bound < 2 ? 0 : (uint32_t)engine_random(bound);
}

ssize_t sim_getrandom(void *buffer, size_t size)
{
    observe_write(buffer, size);
    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        uint32_t word = sim_arc4random();
        memcpy((char *)buffer + done, &word, MIN(size - done, sizeof word));
    }
    return (ssize_t)size;
}

static int sim_getentropy(void *buffer, size_t size)
{
    return size > 256 ? fail_with(EIO) : (sim_getrandom(buffer, size), 0);
}

static double random_device_entropy(void)
{
    return 32;
}

const struct import random_imports[] = {
    IMPORT_AS("srand srandom", sim_srand, GATE_VOID),
    IMPORT_AS("rand random", sim_rand, GATE_VALUE),
    IMPORT_VOID(srand48),
    IMPORT(drand48),
    IMPORT(lrand48),
    IMPORT(mrand48),
    IMPORT(rand_r),
    IMPORT(erand48),
    IMPORT(nrand48),
    IMPORT(jrand48),
    IMPORT(arc4random),
    IMPORT(arc4random_uniform),
    IMPORT_AS("getrandom arc4random_buf", sim_getrandom, GATE_VALUE),
    IMPORT(getentropy),
    /* std::random_device would ask the real CPU. */
    IMPORT_AS("_ZNSt13random_device9_M_getvalEv", sim_arc4random, GATE_VALUE),
    IMPORT_AS("_ZNKSt13random_device13_M_getentropyEv", random_device_entropy, GATE_VALUE),
    IMPORT_SUCCEEDING(
        "_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE "
        "_ZNSt13random_device7_M_initERKSs _ZNSt13random_device7_M_finiEv"),
    {0},
};
