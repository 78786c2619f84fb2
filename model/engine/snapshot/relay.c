#include "engine/snapshot/relay.h"

#include "engine/base/arena.h"

#include <assert.h>
#include <string.h>

_Static_assert(sizeof(struct strategy) == 12 * sizeof(void *),
               "a new function of a strategy needs a kind of call in this file");

enum { SET_UP_CALLS_MAX = 1 << 21, ANSWERS_MAX = 1 << 22 };

enum call_kind {
    /* Questions. */
    CALL_DRAW,
    CALL_PICK, /* followed in a stream by the numbers of the enabled threads */
    CALL_HOLD,
    CALL_INTERLEAVES,
    /* News. */
    CALL_TAKEN,
    CALL_SPAWNED,
    CALL_RACED,
    CALL_SAW,
    /* Only in a stream. */
    CALL_PENDING, /* an enabled thread's step, if it is not the one that was sent last */
    CALL_END,
};

struct call {
    enum call_kind kind;
    uint32_t first; /* the arguments besides the step */
    uint64_t second;
    uint64_t answer;
    struct step step; /* of NO_THREAD for none */
};

/* Memory that lasts from run to run. */
#define LASTING(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }
#define MAKE_ROOM(list, wanted)                                                                    \
    ((list).items =                                                                                \
         make_room((list).items, &(list).capacity, wanted, sizeof(__typeof__(*(list).items))))

static struct {
    LASTING(struct call) calls;
    void (*at_end)(bool in_time); /* NULL once it has ended */
} set_up;

static struct {
    struct strategy strategy, stand_in;
    unsigned functions; /* of the strategy */
    FILE *stream;       /* or NULL */

    /* What the strategy has had of this run, in its set-up and from a stream. */
    uint64_t calls;
    LASTING(uint64_t) answers;
    uint64_t calls_to_skip;
    size_t next_answer;

    /* By thread. Both ends of a stream start with the same, since one is a fork of the other. */
    LASTING(struct step) pending;
    LASTING(uint32_t) threads;
    LASTING(const struct step *) enabled;
} relay;

static void *make_room(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted <= *capacity)
        return items;
    *capacity = 2 * wanted;
    return lasting_resize(items, *capacity * item_size);
}

static struct step *pending_step(uint32_t thread)
{
    MAKE_ROOM(relay.pending, thread + 1U);
    while (relay.pending.count <= thread)
        relay.pending.items[relay.pending.count++] = (struct step){.thread = NO_THREAD};
    return &relay.pending.items[thread];
}

static bool is_question(const struct call *call)
{
    return call->kind <= CALL_INTERLEAVES;
}

/* --- Calling the strategy --- */

static uint64_t make(const struct call *call, const struct step *const *enabled)
{
    const struct strategy *strategy = &relay.strategy;
    void *self = strategy->self;
    const struct step *step = call->step.thread == NO_THREAD ? NULL : &call->step;
    if (call->kind > CALL_PICK && !(relay.functions & 1U << call->kind))
        return 0;
    switch (call->kind) {
    case CALL_DRAW:
        return strategy->draw(self, &(struct choice){call->first, call->second, .step = step});
    case CALL_PICK:
        return strategy->pick(self, enabled, call->first, (uint32_t)call->second);
    case CALL_HOLD:
        return (uint64_t)strategy->hold(self, step, (int64_t)call->second);
    case CALL_INTERLEAVES:
        return strategy->interleaves(self, step);
    case CALL_TAKEN:
        strategy->taken(self, step);
        break;
    case CALL_SPAWNED:
        strategy->spawned(self, call->first, (uint32_t)call->second);
        break;
    case CALL_RACED:
        strategy->raced(self, step, call->second);
        break;
    case CALL_SAW:
        strategy->saw(self, step, call->first, call->second);
        break;
    case CALL_PENDING:
    case CALL_END:
        break;
    }
    return 0;
}

static void remember(const struct call *call, uint64_t answer)
{
    relay.calls++;
    if (is_question(call)) {
        MAKE_ROOM(relay.answers, relay.answers.count + 1);
        relay.answers.items[relay.answers.count++] = answer;
    }
}

/* Gives whether the answer is the one that was given where the call comes from. */
static bool repeat(const struct call *call)
{
    uint64_t answer = make(call, relay.enabled.items);
    remember(call, answer);
    return answer == call->answer;
}

/* --- Streams --- */

/* A write that fails ends the process, by SIGPIPE or at the check of the stream. */
static void send(const void *bytes, size_t size)
{
    (void)fwrite_unlocked(bytes, 1, size, relay.stream);
}

static void send_pick(const struct call *call, const struct step *const *enabled)
{
    MAKE_ROOM(relay.threads, call->first);
    for (uint32_t i = 0; i < call->first; i++) {
        struct step *sent = pending_step(enabled[i]->thread);
        if (memcmp(sent, enabled[i], sizeof *sent) != 0) {
            *sent = *enabled[i];
            send(&(struct call){CALL_PENDING, .step = *sent}, sizeof *call);
        }
        relay.threads.items[i] = sent->thread;
    }
    send(call, sizeof *call);
    send(relay.threads.items, call->first * sizeof *relay.threads.items);
}

void relay_send_to(FILE *stream)
{
    relay.stream = stream;
}

void relay_end_sending(void)
{
    send(&(struct call){.kind = CALL_END}, sizeof(struct call));
}

static bool receive_enabled(FILE *stream, uint32_t count)
{
    MAKE_ROOM(relay.threads, count);
    MAKE_ROOM(relay.enabled, count);
    if (fread(relay.threads.items, sizeof *relay.threads.items, count, stream) != count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        relay.enabled.items[i] = &relay.pending.items[relay.threads.items[i]];
    return true;
}

bool relay_receive(FILE *stream)
{
    struct call call;
    while (relay.answers.count < ANSWERS_MAX && fread(&call, sizeof call, 1, stream)) {
        if (call.kind == CALL_END)
            return true;
        if (call.kind == CALL_PENDING) {
            *pending_step(call.step.thread) = call.step;
            continue;
        }
        if (call.kind == CALL_PICK && !receive_enabled(stream, call.first))
            return false;
        bool strategy_depends_on_its_calls_alone = repeat(&call);
        assert(strategy_depends_on_its_calls_alone);
    }
    return false;
}

/* --- Standing in --- */

static void end_set_up(bool in_time)
{
    void (*at_end)(bool) = set_up.at_end;
    set_up.at_end = NULL;
    at_end(in_time);
}

static uint64_t pass_on(struct call *call, const struct step *const *enabled)
{
    if (relay.calls_to_skip) {
        relay.calls_to_skip--;
        return is_question(call) ? relay.answers.items[relay.next_answer++] : 0;
    }
    /* Another run's strategy may have taken over when this comes back. */
    if (set_up.at_end && (call->kind == CALL_DRAW || call->kind == CALL_PICK ||
                          set_up.calls.count == SET_UP_CALLS_MAX))
        end_set_up(true);
    call->answer = make(call, enabled);
    if (relay.stream && enabled) {
        send_pick(call, enabled);
    } else if (relay.stream) {
        send(call, sizeof *call);
    } else if (set_up.at_end && call->kind == CALL_HOLD && call->answer) {
        end_set_up(false);
    } else if (set_up.at_end) {
        remember(call, call->answer);
        MAKE_ROOM(set_up.calls, set_up.calls.count + 1);
        set_up.calls.items[set_up.calls.count++] = *call;
    }
    return call->answer;
}

static uint64_t pass(enum call_kind kind, const struct step *step, uint32_t first, uint64_t second)
{
    struct call call = {kind, first, second, 0, step ? *step : (struct step){.thread = NO_THREAD}};
    return pass_on(&call, NULL);
}

static uint64_t on_draw(void *self, const struct choice *choice)
{
    (void)self;
    return pass(CALL_DRAW, choice->step, choice->kind, choice->bound);
}

static uint32_t on_pick(void *self, const struct step *const *enabled, uint32_t count,
                        uint32_t running)
{
    (void)self;
    return (uint32_t)pass_on(&(struct call){CALL_PICK, count, .second = running}, enabled);
}

static int64_t on_hold(void *self, const struct step *step, int64_t now_ns)
{
    (void)self;
    return (int64_t)pass(CALL_HOLD, step, 0, (uint64_t)now_ns);
}

static bool on_interleaves(void *self, const struct step *step)
{
    (void)self;
    return pass(CALL_INTERLEAVES, step, 0, 0);
}

static void on_taken(void *self, const struct step *step)
{
    (void)self;
    pass(CALL_TAKEN, step, 0, 0);
}

static void on_spawned(void *self, uint32_t parent, uint32_t child)
{
    (void)self;
    pass(CALL_SPAWNED, NULL, parent, child);
}

static void on_raced(void *self, const struct step *step, uintptr_t earlier_pc)
{
    (void)self;
    pass(CALL_RACED, step, 0, earlier_pc);
}

static void on_saw(void *self, const struct step *step, uint32_t writer, uintptr_t write_pc)
{
    (void)self;
    pass(CALL_SAW, step, writer, write_pc);
}

unsigned relay_functions(const struct strategy *strategy)
{
    return (strategy->hold ? 1U << CALL_HOLD : 0) |
           (strategy->interleaves ? 1U << CALL_INTERLEAVES : 0) |
           (strategy->taken ? 1U << CALL_TAKEN : 0) | (strategy->spawned ? 1U << CALL_SPAWNED : 0) |
           (strategy->raced ? 1U << CALL_RACED : 0) | (strategy->saw ? 1U << CALL_SAW : 0);
}

const struct strategy *relay_begin(const struct strategy *strategy, unsigned functions)
{
    set_up.at_end = NULL;
    relay.calls = relay.calls_to_skip = relay.answers.count = 0;
    relay.strategy = *strategy;
    relay.functions = relay_functions(strategy);
    relay.stand_in =
        (struct strategy){.draw = on_draw,
                          .pick = on_pick,
                          .hold = functions & 1U << CALL_HOLD ? on_hold : NULL,
                          .interleaves = functions & 1U << CALL_INTERLEAVES ? on_interleaves : NULL,
                          .taken = functions & 1U << CALL_TAKEN ? on_taken : NULL,
                          .spawned = functions & 1U << CALL_SPAWNED ? on_spawned : NULL,
                          .raced = functions & 1U << CALL_RACED ? on_raced : NULL,
                          .saw = functions & 1U << CALL_SAW ? on_saw : NULL};
    return &relay.stand_in;
}

void relay_catch_up(void)
{
    relay.calls_to_skip = relay.calls;
    relay.next_answer = 0;
}

/* --- The set-up --- */

void relay_keep_set_up(void (*at_end)(bool in_time))
{
    set_up.calls.count = 0;
    set_up.at_end = at_end;
}

bool relay_repeat_set_up(void)
{
    bool fits = true;
    for (size_t i = 0; fits && i < set_up.calls.count; i++)
        fits = repeat(&set_up.calls.items[i]);
    return fits;
}
