/* Small failures, each with a known cause, chosen by the first argument. */
#include <a5des.h>
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct table {
    int size;
    int slots[4];
};

static atomic_int counter, turn;
static struct table *table;
static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static const char *text;
static int rounds;

static void run_both(void *(*first)(void *), void *(*second)(void *))
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, first, "ann");
    pthread_create(&threads[1], NULL, second, "bob");
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static void *add_one(void *name)
{
    a5des_name_thread("adder", name);
    int seen = atomic_load(&counter);
    atomic_store(&counter, seen + 1);
    return NULL;
}

static void lose_an_update(void)
{
    run_both(add_one, add_one);
    assert(atomic_load(&counter) == 2);
}

static void *lock_both(void *name)
{
    a5des_name_thread("locker", name);
    pthread_mutex_t *first = *(char *)name == 'a' ? &left : &right;
    pthread_mutex_lock(first);
    usleep(1000);
    pthread_mutex_lock(first == &left ? &right : &left);
    return NULL;
}

static void *read_late(void *name)
{
    a5des_name_thread(NULL, name);
    usleep(2000);
    printf("%d\n", table->slots[2]);
    return NULL;
}

static void *free_early(void *name)
{
    a5des_name_thread(NULL, name);
    free(table);
    return NULL;
}

static void use_after_free(void)
{
    table = calloc(1, sizeof *table);
    a5des_name_memory(table, sizeof *table, text ? text : "table", "struct table");
    run_both(read_late, free_early);
}

/* Every kind of name that a guest can give, and then a failure. */
static void use_text(const char *name)
{
    text = name;
    a5des_name_thread(text, text);
    a5des_milestone(text);
    a5des_span_begin(text, 1);
    a5des_counter(text, 3, 3);
    a5des_compute(5000000);
    printf("%s\n", text);
    a5des_span_end();
    use_after_free();
}

static void *take_turns(void *name)
{
    a5des_name_thread("player", name);
    for (int mine = *(char *)name == 'a' ? 0 : 1; mine < 2 * rounds; mine += 2) {
        while (atomic_load(&turn) != mine)
            continue;
        a5des_span_begin("serve", (uint64_t)mine);
        a5des_counter("queue", (uint64_t)(mine % 6), 64);
        a5des_compute(1000);
        a5des_span_end();
        atomic_store(&turn, mine + 1);
    }
    return NULL;
}

static void *wait_for_ever(void *unused)
{
    a5des_name_thread("spinner", NULL);
    while (atomic_load(&turn) == 0)
        continue;
    return unused;
}

static void hang_in_a_crowd(void)
{
    pthread_t thread = 0;
    for (int i = 0; i < rounds; i++)
        pthread_create(&thread, NULL, wait_for_ever, NULL);
    pthread_join(thread, NULL);
}

/* The free lies further back than a timeline remembers. */
static void forget_the_free(void)
{
    table = calloc(1, sizeof *table);
    free_early("main");
    for (int i = 0; i < rounds; i++)
        atomic_fetch_add(&counter, 1);
    read_late("main"); /* NOLINT(clang-analyzer-unix.Malloc): the failure under test. */
}

struct account {
    int owner, balance;
};

static void *pay_in(void *account)
{
    ((struct account *)account)->balance++;
    return NULL;
}

static void race_on_a_local(void)
{
    struct account savings = {0};
    pthread_t other;
    pthread_create(&other, NULL, pay_in, &savings);
    pay_in(&savings);
    pthread_join(other, NULL);
}

static void *publish(void *name)
{
    a5des_name_thread(NULL, name);
    atomic_store_explicit(&counter, 42, memory_order_relaxed);
    atomic_store_explicit(&turn, 1, memory_order_relaxed);
    return NULL;
}

static void *consume(void *name)
{
    a5des_name_thread(NULL, name);
    if (atomic_load_explicit(&turn, memory_order_relaxed))
        assert(atomic_load_explicit(&counter, memory_order_relaxed) == 42);
    return NULL;
}

static float balance = 1.5F;

static float look_at_balance(void)
{
    pthread_mutex_lock(&left);
    float seen = balance;
    pthread_mutex_unlock(&left);
    return seen;
}

static void *withdraw(void *name)
{
    a5des_name_thread(NULL, name);
    if (look_at_balance() < 1)
        return NULL;
    pthread_mutex_lock(&left);
    balance -= 1;
    pthread_mutex_unlock(&left);
    return NULL;
}

static void overdraw(void)
{
    run_both(withdraw, withdraw);
    assert(balance >= 0);
}

static sem_t work, reply;

static void *idle(void *unused)
{
    usleep(1000);
    sem_wait(&work);
    return unused;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is what is tested. */
static __attribute__((noinline)) void await_reply(int depth)
{
    if (depth > 0)
        await_reply(depth - 1);
    else
        sem_wait(&reply);
    atomic_fetch_add(&counter, 1);
}

/* The worker is the last to stop, and has no part in the hang. */
static void hang_beside_a_worker(void)
{
    pthread_t worker;
    sem_init(&work, 0, 0);
    sem_init(&reply, 0, 0);
    pthread_create(&worker, NULL, idle, NULL);
    await_reply(rounds);
}

static void *overrun(void *name)
{
    a5des_name_thread(NULL, name);
    table->slots[atomic_fetch_add(&counter, 4)] = 1;
    return NULL;
}

static void *use_lock(void *name)
{
    a5des_name_thread(NULL, name);
    usleep(1000);
    pthread_mutex_lock(&left);
    return NULL;
}

static void *destroy_lock(void *name)
{
    a5des_name_thread(NULL, name);
    pthread_mutex_destroy(&left);
    return NULL;
}

static void crash(void)
{
    table->size = 1; /* NOLINT(clang-analyzer-core.NullDereference): the failure under test. */
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    if (count > 2) {
        text = arguments[2];
        rounds = (int)strtol(text, NULL, 10);
    }
    if (strcmp(mode, "lost-update") == 0)
        lose_an_update();
    else if (strcmp(mode, "deadlock") == 0)
        run_both(lock_both, lock_both);
    else if (strcmp(mode, "use-after-free") == 0)
        use_after_free();
    else if (strcmp(mode, "text") == 0)
        use_text(text);
    else if (strcmp(mode, "bytes") == 0)
        use_text("\x1b[2J\xff\xef\xbf\xbf");
    else if (strcmp(mode, "turns") == 0)
        run_both(take_turns, take_turns);
    else if (strcmp(mode, "crowd") == 0)
        hang_in_a_crowd();
    else if (strcmp(mode, "old-free") == 0)
        forget_the_free();
    else if (strcmp(mode, "crash") == 0)
        crash();
    else if (strcmp(mode, "local") == 0)
        race_on_a_local();
    else if (strcmp(mode, "stale") == 0)
        run_both(publish, consume);
    else if (strcmp(mode, "overdraw") == 0)
        overdraw();
    else if (strcmp(mode, "idle-worker") == 0)
        hang_beside_a_worker();
    else if (strcmp(mode, "overrun") == 0 && (table = calloc(1, sizeof *table)))
        run_both(overrun, overrun);
    else if (strcmp(mode, "misuse") == 0)
        run_both(use_lock, destroy_lock);
    else
        return 2;
    return 0;
}
