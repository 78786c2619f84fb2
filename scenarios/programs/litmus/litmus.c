/* Runs litmus tests that are given as arguments, and holds each to its allowed outcomes.
 *
 *     litmus 'Wx1 Wy1.rel | Ry.acq Rx -> 00 01 11' ...
 *
 * `|` parts the threads, and what follows `;` runs after all of them. Wx1 stores 1 in x, Rx loads
 * x, Sx1 swaps 1 into x, and F is a fence. An access is relaxed unless it ends in .acq, .rel, .sc
 * or .vol, for volatile. An outcome is the values loaded, from left to right.
 *
 * Any other outcome aborts. "complete" is printed if every allowed one was seen. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PARTS_MAX = 5, OPERATIONS_MAX = 4, LOADS_MAX = 6, OUTCOMES_MAX = 32, VARIABLES = 3 };
enum { ROUNDS_MIN = 100, ROUNDS_MAX = 2000 };
enum order { RELAXED, ACQUIRE, RELEASE, SEQ_CST, VOLATILE };

struct operation {
    char kind;
    int variable, value;
    enum order order;
    int slot; /* in the outcome */
};

struct part {
    struct operation operations[OPERATIONS_MAX];
    int count;
};

struct test {
    struct part parts[PARTS_MAX];
    int threads, loads;
    char allowed[OUTCOMES_MAX][LOADS_MAX + 1];
    bool seen[OUTCOMES_MAX];
    int allowed_count, seen_count;
};

static struct test test;
static pthread_barrier_t barrier;
static bool over;
static struct {
    long variables[VARIABLES];
    long loaded[LOADS_MAX];
} shared;

static _Noreturn void refuse(const char *what, const char *text)
{
    printf("%s: %s\n", what, text);
    fflush(stdout);
    abort();
}

/* --- Reading a test --- */

static enum order parse_order(const char *word)
{
    static const char *const names[] = {"", ".acq", ".rel", ".sc", ".vol"};
    const char *suffix = word + strcspn(word, ".");
    for (enum order order = RELAXED; order <= VOLATILE; order++)
        if (strcmp(suffix, names[order]) == 0)
            return order;
    refuse("unknown order", word);
}

static void parse_operation(struct part *part, const char *word)
{
    struct operation operation = {.kind = word[0], .order = parse_order(word)};
    bool loads = word[0] == 'R' || word[0] == 'S', stores = word[0] == 'W' || word[0] == 'S';
    if (loads || stores)
        operation.variable = word[1] - 'x';
    if ((!loads && !stores && word[0] != 'F') || operation.variable < 0 ||
        operation.variable >= VARIABLES || part->count == OPERATIONS_MAX ||
        (loads && test.loads == LOADS_MAX))
        refuse("bad operation", word);
    operation.value = stores ? word[2] - '0' : 0;
    operation.slot = loads ? test.loads++ : 0;
    part->operations[part->count++] = operation;
}

static void parse_test(const char *text)
{
    char *words = strdup(text), *rest = NULL;
    bool outcomes = false;
    int part = 0;
    test = (struct test){.threads = 1};
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (outcomes && (test.allowed_count == OUTCOMES_MAX || (int)strlen(word) != test.loads))
            refuse("bad outcome", word);
        if (outcomes)
            memcpy(test.allowed[test.allowed_count++], word, strlen(word));
        else if (strcmp(word, "->") == 0)
            outcomes = true;
        else if (strcmp(word, "|") == 0 && test.threads < PARTS_MAX - 1)
            part = test.threads++;
        else if (strcmp(word, ";") == 0)
            part = PARTS_MAX - 1;
        else
            parse_operation(&test.parts[part], word);
    }
    free(words);
}

/* --- Running it. The compiler needs each order as a constant. --- */

static long load(long *variable, enum order order)
{
    switch (order) {
    case ACQUIRE:
        return __atomic_load_n(variable, __ATOMIC_ACQUIRE);
    case SEQ_CST:
        return __atomic_load_n(variable, __ATOMIC_SEQ_CST);
    case VOLATILE:
        return *(volatile long *)variable;
    default:
        return __atomic_load_n(variable, __ATOMIC_RELAXED);
    }
}

static void store(long *variable, long value, enum order order)
{
    if (order == RELEASE)
        __atomic_store_n(variable, value, __ATOMIC_RELEASE);
    else if (order == SEQ_CST)
        __atomic_store_n(variable, value, __ATOMIC_SEQ_CST);
    else if (order == VOLATILE)
        *(volatile long *)variable = value;
    else
        __atomic_store_n(variable, value, __ATOMIC_RELAXED);
}

static long swap(long *variable, long value, enum order order)
{
    if (order == SEQ_CST)
        return __atomic_exchange_n(variable, value, __ATOMIC_SEQ_CST);
    return __atomic_exchange_n(variable, value, __ATOMIC_RELAXED);
}

static void fence(enum order order)
{
    if (order == ACQUIRE)
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
    else if (order == RELEASE)
        __atomic_thread_fence(__ATOMIC_RELEASE);
    else
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static void run_part(const struct part *part)
{
    for (int i = 0; i < part->count; i++) {
        const struct operation *operation = &part->operations[i];
        long *variable = &shared.variables[operation->variable];
        if (operation->kind == 'R')
            shared.loaded[operation->slot] = load(variable, operation->order);
        else if (operation->kind == 'W')
            store(variable, operation->value, operation->order);
        else if (operation->kind == 'S')
            shared.loaded[operation->slot] = swap(variable, operation->value, operation->order);
        else
            fence(operation->order);
    }
}

static void *run_thread(void *part)
{
    for (pthread_barrier_wait(&barrier); !over; pthread_barrier_wait(&barrier)) {
        run_part(part);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void judge(const char *text)
{
    char outcome[LOADS_MAX + 1] = "";
    for (int i = 0; i < test.loads; i++)
        outcome[i] = (char)('0' + shared.loaded[i]);
    for (int i = 0; i < test.allowed_count; i++) {
        if (strcmp(outcome, test.allowed[i]) == 0) {
            test.seen_count += !test.seen[i];
            test.seen[i] = true;
            return;
        }
    }
    printf("saw %s\n", outcome);
    refuse("forbidden outcome", text);
}

static bool run_test(const char *text)
{
    pthread_t threads[PARTS_MAX];
    parse_test(text);
    int thread_count = test.threads;
    over = false;
    pthread_barrier_init(&barrier, NULL, (unsigned)thread_count + 1);
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, run_thread, &test.parts[i]);
    for (int round = 0; round < (test.seen_count < test.allowed_count ? ROUNDS_MAX : ROUNDS_MIN);
         round++) {
        for (int i = 0; i < VARIABLES; i++)
            store(&shared.variables[i], 0, RELAXED);
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        run_part(&test.parts[PARTS_MAX - 1]);
        judge(text);
    }
    over = true;
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&barrier);
    for (int i = 0; i < test.allowed_count; i++)
        if (!test.seen[i])
            printf("never saw %s: %s\n", test.allowed[i], text);
    return test.seen_count == test.allowed_count;
}

int main(int argc, char **argv)
{
    bool complete = true;
    for (int i = 1; i < argc; i++)
        complete &= run_test(argv[i]);
    if (complete)
        puts("complete");
    return 0;
}
