/* Prints a hash of what each locked instruction does with seeded operands, so that the simulator's
 * arithmetic can be compared with the real CPU's. */
#include <stdint.h>
#include <stdio.h>

enum { TURNS = 300 };

struct state {
    _Alignas(16) uint64_t memory[2];
    uint64_t a, b, c, d, flags;
};

/* The flags that every one of these defines, and the adjust flag where it does. */
enum { LOGICAL = 0x8C5, ARITHMETIC = 0x8D5, CARRY_AND_ZERO = 0x41 };

/* clang-format off */
#define SIZES(X, name, flags) \
    X(name "b %%ch,", flags) X(name "w %%cx,", flags) \
    X(name "l %%ecx,", flags) X(name "q %%rcx,", flags)
#define UNARY(X, name) \
    X(name "b", ARITHMETIC) X(name "w", ARITHMETIC) X(name "l", ARITHMETIC) X(name "q", ARITHMETIC)
#define BITS(X, name) \
    X(name "w $17,", CARRY_AND_ZERO) X(name "q $63,", CARRY_AND_ZERO) \
    X("and $95, %%ecx; " name "l %%ecx,", CARRY_AND_ZERO)
#define LOCKED(X) \
    SIZES(X, "mov", ARITHMETIC) SIZES(X, "xchg", ARITHMETIC) \
    SIZES(X, "lock xadd", ARITHMETIC) SIZES(X, "lock cmpxchg", ARITHMETIC) \
    SIZES(X, "lock add", ARITHMETIC) SIZES(X, "lock adc", ARITHMETIC) \
    SIZES(X, "lock sub", ARITHMETIC) SIZES(X, "lock sbb", ARITHMETIC) \
    SIZES(X, "lock and", LOGICAL) SIZES(X, "lock or", LOGICAL) SIZES(X, "lock xor", LOGICAL) \
    UNARY(X, "lock inc") UNARY(X, "lock dec") UNARY(X, "lock neg") UNARY(X, "lock not") \
    BITS(X, "lock bts") BITS(X, "lock btr") BITS(X, "lock btc") \
    X("lock addl $-2,", ARITHMETIC) X("lock cmpxchg8b", ARITHMETIC) X("lock cmpxchg16b", ARITHMETIC)
/* clang-format on */

/* Mostly the values at which flags change, in any of the sizes. */
static uint64_t draw(void)
{
    static const uint64_t edges[] = {
        0,         0, 0, 1, 0x7F7F, 0x8080, 0x7FFFFFFF, 0x80000000, INT64_MAX, (uint64_t)INT64_MIN,
        UINT64_MAX};
    static uint64_t state;
    state = state * 6364136223846793005 + 1442695040888963407;
    size_t index = (state >> 33) % 16;
    return index < sizeof edges / sizeof *edges ? edges[index] : state;
}

static uint64_t mix(uint64_t hash, const struct state *state, uint64_t defined)
{
    const uint64_t results[] = {
        state->a,         state->b,        state->c, state->d, state->flags & defined,
        state->memory[0], state->memory[1]};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        hash = (hash ^ hash >> 31 ^ results[i]) * 0x9E3779B97F4A7C15;
    return hash;
}

static void draw_state(struct state *state)
{
    uint64_t *const fields[] = {&state->a,     &state->b,     &state->c,        &state->d,
                                &state->flags, state->memory, state->memory + 1};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        *fields[i] = draw();
}

#define HASH_RESULTS(text, defined)                                                                \
    for (turn = 0, hash = 0; turn < TURNS; turn++) {                                               \
        draw_state(&state);                                                                        \
        __asm__ volatile("add %4, %4; " text                                                       \
                         " (%5); lea -128(%%rsp), %%rsp; pushf; pop %4; lea 128(%%rsp), %%rsp"     \
                         : "+a"(state.a), "+b"(state.b), "+c"(state.c), "+d"(state.d),             \
                           "+S"(state.flags)                                                       \
                         : "D"(state.memory)                                                       \
                         : "memory");                                                              \
        hash = mix(hash, &state, defined);                                                         \
    }                                                                                              \
    printf("%s %lx\n", text, hash);

int main(void)
{
    static struct state state;
    uint64_t turn, hash;
    LOCKED(HASH_RESULTS)
}
