/* RC11 by its axioms (Lahav, Vafeiadis, Kang, Hur and Dreyer, 2017): every modification order and
 * every source of each read is tried, and the consistent executions are kept. The relations have
 * the paper's names. An update is one event, and the initial values are none. */
#include "oracle.h"

typedef uint32_t events;

struct relation {
    events from[OPERATIONS_MAX];
};

struct execution {
    const struct litmus *test;
    GHashTable *outcomes;
    events writes; /* a compare-exchange that fails is not among them */
    struct relation sb, spawn, same_variable, mo, rf;
    uint8_t written[OPERATIONS_MAX];
    struct outcome outcome;
};

#define FOR_EACH_OPERATION(index) for (uint32_t index = 0; (index) < OPERATIONS_MAX; (index)++)

static bool has(events set, uint32_t event)
{
    return set >> event & 1;
}

static struct relation identity(events set)
{
    struct relation result;
    FOR_EACH_OPERATION (i)
        result.from[i] = set & 1U << i;
    return result;
}

static struct relation either(struct relation first, struct relation second)
{
    FOR_EACH_OPERATION (i)
        first.from[i] |= second.from[i];
    return first;
}

static struct relation both(struct relation first, struct relation second)
{
    FOR_EACH_OPERATION (i)
        first.from[i] &= second.from[i];
    return first;
}

static struct relation then(struct relation first, struct relation second)
{
    struct relation result = {0};
    FOR_EACH_OPERATION (i)
        for (events rest = first.from[i]; rest; rest &= rest - 1)
            result.from[i] |= second.from[__builtin_ctz(rest)];
    return result;
}

static struct relation maybe(struct relation relation)
{
    return either(relation, identity(~0U));
}

static struct relation closure(struct relation relation)
{
    FOR_EACH_OPERATION (via)
        FOR_EACH_OPERATION (i)
            relation.from[i] |= has(relation.from[i], via) ? relation.from[via] : 0;
    return relation;
}

static bool is_irreflexive(struct relation relation)
{
    FOR_EACH_OPERATION (i)
        if (has(relation.from[i], i))
            return false;
    return true;
}

/* Each as the identity on those events. */
struct kinds {
    struct relation writes, fences, acquiring, releasing, seq_cst;
};

static struct kinds kinds_of(const struct execution *execution)
{
    events fences = 0, acquiring = 0, releasing = 0, seq_cst = 0;
    for (uint32_t i = 0; i < execution->test->count; i++) {
        const struct operation *each = &execution->test->operations[i];
        bool failed = each->kind == COMPARE_EXCHANGE && !has(execution->writes, i);
        uint8_t order = failed ? each->failure_order : each->order;
        fences |= (events)(each->kind == FENCE) << i;
        acquiring |= (events)(order == ACQUIRE || order >= ACQ_REL) << i;
        releasing |= (events)(order >= RELEASE) << i;
        seq_cst |= (events)(order == SEQ_CST) << i;
    }
    return (struct kinds){identity(execution->writes), identity(fences), identity(acquiring),
                          identity(releasing), identity(seq_cst)};
}

/* From each read to the writes that follow its source. */
static struct relation reads_before(const struct execution *execution)
{
    struct relation rb = {0};
    for (uint32_t read = 0; read < execution->test->count; read++) {
        if (!operation_reads(&execution->test->operations[read]))
            continue;
        rb.from[read] = execution->writes & execution->same_variable.from[read];
        FOR_EACH_OPERATION (write)
            if (has(execution->rf.from[write], read))
                rb.from[read] = execution->mo.from[write];
        rb.from[read] &= ~(1U << read);
    }
    return rb;
}

static bool is_consistent(const struct execution *execution)
{
    struct kinds is = kinds_of(execution);
    struct relation sb = execution->sb, rf = execution->rf, loc = execution->same_variable;
    struct relation started = either(sb, execution->spawn);
    if (!is_irreflexive(closure(either(started, rf))))
        return false;

    struct relation rs = then(then(then(is.writes, maybe(both(sb, loc))), is.writes),
                              maybe(closure(then(rf, is.writes))));
    struct relation release = then(is.releasing, maybe(then(is.fences, sb)));
    struct relation acquire = then(maybe(then(sb, is.fences)), is.acquiring);
    struct relation sw = then(then(then(release, rs), rf), acquire);
    struct relation hb = closure(either(started, sw));
    struct relation mo_or_rb = either(execution->mo, reads_before(execution));
    struct relation eco = closure(either(rf, mo_or_rb));
    if (!is_irreflexive(then(hb, maybe(eco))))
        return false;

    /* The guest reads its table between any two operations, so that every step of sb is one to
     * another location. */
    struct relation across = then(then(started, hb), started);
    struct relation scb = either(either(started, across), either(both(hb, loc), mo_or_rb));
    struct relation fence = both(is.fences, is.seq_cst);
    struct relation psc_base =
        then(then(either(is.seq_cst, then(fence, hb)), scb), either(is.seq_cst, then(hb, fence)));
    struct relation psc_fence = then(then(fence, either(hb, then(then(hb, eco), hb))), fence);
    return is_irreflexive(closure(either(psc_base, psc_fence)));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the test is long */
static void choose_sources(struct execution *execution, uint32_t read)
{
    const struct operation *operations = execution->test->operations;
    while (read < execution->test->count &&
           (!operation_reads(&operations[read]) || has(execution->writes, read)))
        read++;
    if (read == execution->test->count) {
        if (!g_hash_table_contains(execution->outcomes, &execution->outcome) &&
            is_consistent(execution))
            outcomes_add(execution->outcomes, &execution->outcome);
        return;
    }
    events sources = execution->writes & execution->same_variable.from[read];
    for (uint32_t write = 0; write <= OPERATIONS_MAX; write++) {
        bool is_initial = write == OPERATIONS_MAX;
        uint8_t value = is_initial ? 0 : execution->written[write];
        if ((!is_initial && !has(sources, write)) ||
            (operations[read].kind == COMPARE_EXCHANGE && value == operations[read].expected))
            continue;
        struct execution next = *execution;
        next.outcome.read[read] = value;
        if (!is_initial)
            next.rf.from[write] |= 1U << read;
        choose_sources(&next, read + 1);
    }
}

/* Puts the write last in its variable's order so far. An update reads the write just before it. */
static void append_write(struct execution *execution, uint32_t write)
{
    const struct operation *operation = &execution->test->operations[write];
    uint8_t *last = &execution->outcome.left[operation->variable];
    FOR_EACH_OPERATION (earlier) {
        if (!has(execution->writes & execution->same_variable.from[write], earlier))
            continue;
        if (operation_reads(operation) && !execution->mo.from[earlier])
            execution->rf.from[earlier] |= 1U << write;
        execution->mo.from[earlier] |= 1U << write;
    }
    execution->outcome.read[write] = operation_reads(operation) ? *last : 0;
    *last = execution->written[write] = operation->kind == ADD ? *last + ADDEND : operation->value;
    execution->writes |= 1U << write;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the test is long */
static void order_writes(struct execution *execution, uint32_t variable)
{
    if (variable == VARIABLES) {
        choose_sources(execution, 0);
        return;
    }
    bool may_end = true;
    for (uint32_t i = 0; i < execution->test->count; i++) {
        const struct operation *each = &execution->test->operations[i];
        if (each->kind == LOAD || each->kind == FENCE || each->variable != variable ||
            has(execution->writes, i))
            continue;
        may_end &= each->kind == COMPARE_EXCHANGE;
        if (each->kind == COMPARE_EXCHANGE && each->expected != execution->outcome.left[variable])
            continue;
        struct execution next = *execution;
        append_write(&next, i);
        order_writes(&next, variable);
    }
    if (may_end)
        order_writes(execution, variable + 1);
}

GHashTable *outcomes_of_rc11(const struct litmus *test)
{
    struct execution execution = {.test = test, .outcomes = outcomes_new()};
    for (uint32_t i = 0; i < test->count; i++) {
        for (uint32_t j = 0; j < test->count; j++) {
            const struct operation *first = &test->operations[i], *second = &test->operations[j];
            bool are_accesses = first->kind != FENCE && second->kind != FENCE;
            execution.sb.from[i] |= (events)(first->thread == second->thread && i < j) << j;
            execution.spawn.from[i] |= (events)(i < test->early && second->thread != 0) << j;
            execution.same_variable.from[i] |=
                (events)(are_accesses && first->variable == second->variable) << j;
        }
    }
    order_writes(&execution, 0);
    return execution.outcomes;
}
