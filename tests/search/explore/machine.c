/* Visits every state of an abstract machine, with no reduction. A sleep may take any time. */
#include "oracle.h"

#include <string.h>

enum { NOBODY = THREADS_MAX };
enum wait_phase { WAIT_BEGINS, WAIT_SLEEPS, WAIT_WAS_WOKEN, WAIT_TIMED_OUT };

struct processor {
    uint8_t next, phase, seen;
    uint8_t buffered, buffer[OPERATIONS_MAX][2]; /* a variable and its value, the oldest first */
};

/* All bytes, so that it has no padding. */
struct state {
    struct processor threads[THREADS_MAX];
    uint8_t memory[VARIABLES], is_held[LOCKS], readers, semaphore;
    uint8_t running;
    int8_t preemptions_left;
    struct outcome outcome;
};

struct machine {
    const struct program *program;
    bool has_buffers;
    GHashTable *visited;
    GArray *pending;
};

GHashTable *byte_set_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

bool byte_set_add(GHashTable *set, const void *bytes, size_t size)
{
    return g_hash_table_add(set, g_bytes_new(bytes, size));
}

static void visit(struct machine *machine, const struct state *state)
{
    if (byte_set_add(machine->visited, state, sizeof *state))
        g_array_append_vals(machine->pending, state, 1);
}

static uint8_t load(const struct state *state, const struct processor *thread, unsigned variable)
{
    for (size_t i = thread->buffered; i-- > 0;)
        if (thread->buffer[i][0] == variable)
            return thread->buffer[i][1];
    return state->memory[variable];
}

static void flush(struct state *state, struct processor *thread)
{
    state->memory[thread->buffer[0][0]] = thread->buffer[0][1];
    memmove(thread->buffer[0], thread->buffer[1], sizeof thread->buffer - sizeof thread->buffer[0]);
    thread->buffered--;
}

static bool drains(struct operation operation, const struct processor *thread)
{
    if (operation.kind == SPIN_SLEEPING)
        return thread->phase == 1;
    return operation.kind != LOAD && operation.kind != STORE && operation.kind != SKIP_IF_ZERO &&
           (operation.kind < SPIN || operation.kind > SPIN_ON_EITHER);
}

static bool is_blocked(const struct state *state, const struct processor *thread,
                       struct operation operation)
{
    switch (operation.kind) {
    case SPIN:
    case SPIN_YIELDING:
        return !load(state, thread, operation.object);
    case SPIN_UNDER_LOCK:
        return thread->phase == 0 && state->is_held[0];
    case TAKE:
        return !state->semaphore;
    case LOCK:
        return state->is_held[operation.object] || (operation.object && state->readers);
    case LOCK_SHARED:
        return state->is_held[operation.object];
    case WAIT:
    case TIMED_WAIT:
        return thread->phase == WAIT_SLEEPS ? operation.kind == WAIT
                                            : thread->phase != WAIT_BEGINS && state->is_held[0];
    default:
        return false;
    }
}

/* Whether it would go round its loop for ever, if nobody else did anything. */
static bool spins(const struct state *state, const struct processor *thread,
                  struct operation operation)
{
    uint8_t value = state->memory[operation.object];
    if (operation.kind == SPIN_SWAPPING)
        return value == operation.value;
    return operation.kind >= SPIN_SLEEPING && operation.kind <= SPIN_UNDER_LOCK &&
           thread->phase == 0 && !value &&
           (operation.kind != SPIN_ON_EITHER || !state->memory[!operation.object]);
}

/* These three give the operation's result, or -1 if it has not ended. */
static int step_loop(struct state *state, struct processor *thread, struct operation operation)
{
    uint8_t phase = thread->phase, value = load(state, thread, operation.object);
    if (operation.kind == SPIN_UNDER_LOCK) {
        uint8_t seen = thread->seen;
        thread->phase = (uint8_t)((phase + 1) % 3);
        thread->seen = phase == 1 ? value : 0;
        state->is_held[0] = phase < 2;
        return seen ? seen : -1;
    }
    if (phase == 1)
        value = operation.kind == SPIN_ON_EITHER ? load(state, thread, !operation.object) : 0;
    thread->phase = !phase;
    return value ? value : -1;
}

static int step_lock(struct state *state, struct processor *thread, struct operation operation)
{
    uint8_t *is_held = &state->is_held[operation.kind >= WAIT ? 0 : operation.object];
    if (operation.kind == TRY_LOCK && (*is_held || (operation.object && state->readers))) {
        thread->next += operation.value;
        return 1;
    }
    if (operation.kind >= WAIT && thread->phase <= WAIT_SLEEPS) {
        *is_held &= thread->phase != WAIT_BEGINS;
        thread->phase = thread->phase == WAIT_BEGINS ? WAIT_SLEEPS : WAIT_TIMED_OUT;
        return -1;
    }
    if (operation.kind == LOCK_SHARED)
        state->readers++;
    else if (operation.kind == UNLOCK && !*is_held)
        state->readers--;
    else
        *is_held = operation.kind != UNLOCK;
    return thread->phase == WAIT_TIMED_OUT;
}

static int step(const struct machine *machine, struct state *state, struct processor *thread,
                struct operation operation)
{
    uint8_t *variable = &state->memory[operation.object];
    uint8_t found = load(state, thread, operation.object);
    switch (operation.kind) {
    case SKIP_IF_ZERO:
        thread->next = (uint8_t)(thread->next + !found);
        return found;
    case LOAD:
        return found;
    case STORE:
        memcpy(thread->buffer[thread->buffered++], (uint8_t[]){operation.object, operation.value},
               sizeof thread->buffer[0]);
        if (!machine->has_buffers)
            flush(state, thread);
        return 0;
    case ADD:
        *variable += operation.value;
        return found;
    case COMPARE_EXCHANGE:
        *variable = found ? found : operation.value;
        return found;
    case SPIN_SWAPPING:
        *variable = operation.value;
        return found == operation.value ? -1 : found;
    case POST:
        state->semaphore++;
        return 0;
    case TAKE:
    case TRY_TAKE:
        found = state->semaphore;
        state->semaphore = found ? found - 1 : 0;
        return !found;
    default:
        if (operation.kind >= SPIN && operation.kind <= SPIN_UNDER_LOCK)
            return step_loop(state, thread, operation);
        return operation.kind >= LOCK ? step_lock(state, thread, operation) : 0;
    }
}

static const struct operation *next_of(const struct machine *machine, const struct state *state,
                                       size_t thread)
{
    uint8_t next = thread < machine->program->threads ? state->threads[thread].next : UINT8_MAX;
    return thread < NOBODY && next < machine->program->counts[thread]
               ? &machine->program->operations[thread][next]
               : NULL;
}

static void visit_after_signal(struct machine *machine, struct state state, bool wakes_all)
{
    bool has_woken = false;
    for (size_t i = 0; i < machine->program->threads; i++) {
        const struct operation *operation = next_of(machine, &state, i);
        if (!operation || operation->kind < WAIT || state.threads[i].phase != WAIT_SLEEPS)
            continue;
        state.threads[i].phase = WAIT_WAS_WOKEN;
        if (wakes_all)
            continue;
        visit(machine, &state);
        state.threads[i].phase = WAIT_SLEEPS;
        has_woken = true;
    }
    if (!has_woken)
        visit(machine, &state);
}

static bool can_go_on(const struct machine *machine, const struct state *state, size_t thread)
{
    const struct operation *operation = next_of(machine, state, thread);
    return operation && !is_blocked(state, &state->threads[thread], *operation);
}

static void visit_after_step(struct machine *machine, struct state state, uint8_t index)
{
    struct processor *thread = &state.threads[index];
    struct operation operation = *next_of(machine, &state, index);
    if (thread->buffered && drains(operation, thread))
        return;
    if (state.preemptions_left >= 0) {
        if (state.running != index && can_go_on(machine, &state, state.running) &&
            state.preemptions_left-- == 0)
            return;
        state.running = index;
    }
    uint8_t place = thread->next;
    int result = step(machine, &state, thread, operation);
    if (result >= 0) {
        state.outcome.results[index][place] = (uint8_t)(result + 1);
        thread->next++;
        thread->phase = 0;
    }
    if (operation.kind == SIGNAL || operation.kind == BROADCAST)
        visit_after_signal(machine, state, operation.kind == BROADCAST);
    else
        visit(machine, &state);
}

static void expand(struct machine *machine, const struct state *state, GHashTable *outcomes)
{
    bool is_last = true, has_ended = true;
    for (size_t i = 0; i < THREADS_MAX; i++) {
        const struct operation *operation = next_of(machine, state, i);
        has_ended &= !operation;
        if (state->threads[i].buffered) {
            struct state flushed = *state;
            flush(&flushed, &flushed.threads[i]);
            visit(machine, &flushed);
            is_last = false;
        }
        if (operation && can_go_on(machine, state, i)) {
            visit_after_step(machine, *state, (uint8_t)i);
            is_last &= spins(state, &state->threads[i], *operation);
        }
    }
    struct outcome outcome = state->outcome;
    outcome.has_ended = has_ended;
    if (has_ended)
        memcpy(outcome.left, state->memory, sizeof outcome.left);
    if (is_last)
        byte_set_add(outcomes, &outcome, sizeof outcome);
}

GHashTable *machine_outcomes(const struct program *program, bool has_buffers, int preemptions)
{
    g_autoptr(GHashTable) visited = byte_set_new();
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct state));
    struct machine machine = {program, has_buffers, visited, pending};
    GHashTable *outcomes = byte_set_new();
    visit(&machine, &(struct state){.preemptions_left = (int8_t)preemptions});
    while (pending->len > 0) {
        struct state state = g_array_index(pending, struct state, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        expand(&machine, &state, outcomes);
    }
    return outcomes;
}
