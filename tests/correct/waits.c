/* Waits: on the clock, with counts, beside heartbeats and watchdogs, and through unseen code. */
#include "library.h"
#include "styles.h"

#include <errno.h>
#include <semaphore.h>
#include <ucontext.h>

static atomic_int flag, stop;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int box;

static void set_flag_after(int milliseconds)
{
    usleep(1000 * (unsigned)milliseconds);
    flag = 1;
}

static void beat(int period_ms)
{
    static atomic_long beats;
    for (;; beats++)
        usleep(1000 * (unsigned)period_ms);
}

static void watch(int seconds)
{
    sleep((unsigned)seconds);
    abort();
}

/* --- Counts and clocks --- */

static void bounded_spin(void)
{
    int turns = 0;
    while (turns < 20000 && !flag)
        turns++;
    assert(turns == 20000);
}

static void bounded_sleeps(void)
{
    int64_t began_ns = now();
    for (int tries = 0; tries < 200 && !flag; tries++)
        usleep(1000);
    assert(now() - began_ns >= 200 * MS);
}

static void spin_yield_sleep(void)
{
    start(set_flag_after, 30);
    for (int tries = 0; !flag; tries += tries < 300) {
        if (tries == 300)
            usleep(500);
        else if (tries > 200)
            sched_yield();
    }
}

static void deadline_that_passes(void)
{
    int64_t end_ns = now() + 20 * MS;
    while (!flag && now() < end_ns)
        sched_yield();
    assert(now() >= end_ns);
}

static void deadline_that_is_met(void)
{
    int64_t end_ns = now() + 60 * SECONDS;
    start(set_flag_after, 2);
    while (!flag)
        assert(now() < end_ns);
}

static void deadline_in_ticks(void)
{
    for (uint64_t end = __builtin_ia32_rdtsc() + 100000; __builtin_ia32_rdtsc() < end;)
        __builtin_ia32_pause();
}

static void whole_seconds(void)
{
    for (time_t end = time(NULL) + 2; time(NULL) < end;)
        usleep(10000);
}

static struct {
    int64_t turns, idle_ns, work;
} statistics[THREADS];

static void idle_with_statistics(int self)
{
    if (self == 0)
        set_flag_after(1);
    while (!flag) {
        int64_t began_ns = now();
        statistics[self].turns++;
        for (int other = 0; other < THREADS; other++)
            assert(!statistics[other].work);
        sched_yield();
        statistics[self].idle_ns += now() - began_ns;
    }
}

static void idle_statistics(void)
{
    run_together(idle_with_statistics);
}

/* --- Heartbeats and watchdogs --- */

static sem_t done;

static void post_after(int seconds)
{
    sleep((unsigned)seconds);
    sem_post(&done);
}

static void ten_minutes_beside_a_heartbeat(void)
{
    sem_init(&done, 0, 0);
    start(beat, 1000);
    start(post_after, 600);
    sem_wait(&done);
}

static void fill_box_after(int milliseconds)
{
    usleep(1000 * (unsigned)milliseconds);
    pthread_mutex_lock(&mutex);
    box = 1;
    pthread_mutex_unlock(&mutex);
}

static void timed_waits_with_no_signal(void)
{
    start(fill_box_after, 5000);
    pthread_mutex_lock(&mutex);
    while (!box) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        pthread_cond_timedwait(&changed, &mutex, &deadline);
    }
    pthread_mutex_unlock(&mutex);
}

static atomic_long progress;

static void watch_progress(int seconds)
{
    for (long seen = -1; !stop; sleep((unsigned)seconds)) {
        assert(progress != seen);
        seen = progress;
    }
}

static void fed_watchdog(void)
{
    pthread_t watchdog = start(watch_progress, 60);
    for (int i = 0; i < 200; i++, progress++)
        sleep(1);
    stop = 1;
    pthread_join(watchdog, NULL);
}

static void count_for_ever(int self)
{
    for (;; progress += self + 1)
        sched_yield();
}

static void leaving_a_busy_thread(void)
{
    start(count_for_ever, 0);
}

static void wait_for_ever(int self)
{
    pthread_mutex_lock(&mutex);
    while (box == self)
        pthread_cond_wait(&changed, &mutex);
}

static void leaving_idle_workers(void)
{
    start(wait_for_ever, 0);
    start(wait_for_ever, 0);
    usleep(1000);
}

/* --- State that changes in the C library --- */

static void claim_slots(int self)
{
    static atomic_int slots[8 * THREADS];
    static _Thread_local unsigned seed;
    seed = (unsigned)self;
    for (int claimed = 0; claimed < 8; claimed++)
        while (atomic_exchange(&slots[rand_r(&seed) % (8 * THREADS)], 1)) {
        }
}

static void random_slots(void)
{
    run_together(claim_slots);
}

static void tokens(void)
{
    static char text[] = "a b c d e f g h i j k l m n o p q r s t u v w x y z";
    assert(strtok(text, " "));
    while (!stop && strtok(NULL, " "))
        sched_yield();
}

/* Each call reads its place in the text twice, which is no loop. */
static void many_tokens(void)
{
    char text[400], *rest = NULL;
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = i % 2 ? ' ' : 'a';
    text[sizeof text - 1] = '\0';
    char *copy = strdup(text);
    size_t count = 0;
    for (const char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        count++;
    assert(count == sizeof text / 2);
    free(copy);
}

static char message[16];

static void write_message(int self)
{
    usleep(2000);
    pthread_mutex_lock(&mutex);
    snprintf(message, sizeof message, "Ready %d", self);
    pthread_mutex_unlock(&mutex);
}

static void polling_a_string(void)
{
    start(write_message, 1);
    for (bool ready = false; !ready; sched_yield()) {
        pthread_mutex_lock(&mutex);
        ready = strcasecmp(message, "ready 1") == 0;
        pthread_mutex_unlock(&mutex);
    }
}

static void counting_in_a_key(void)
{
    static pthread_key_t key;
    pthread_key_create(&key, NULL);
    while (!stop && (uintptr_t)pthread_getspecific(key) < 50) {
        pthread_setspecific(key, (char *)pthread_getspecific(key) + 1);
        sched_yield();
    }
}

/* --- State that changes in code without hooks --- */

static void put_unseen_after(int milliseconds)
{
    usleep(1000 * (unsigned)milliseconds);
    library_put(&box, 1);
}

static void unseen_write(void)
{
    start(put_unseen_after, 3);
    while (!*(volatile int *)&box) {
    }
}

static void unseen_write_with_watchdog(void)
{
    start(beat, 100);
    start(watch, 30);
    unseen_write();
}

static void unseen_read(void)
{
    start(put_unseen_after, 3);
    while (!stop && !library_get(&box))
        sched_yield();
}

static void unseen_read_with_watchdog(void)
{
    start(watch, 30);
    unseen_read();
}

static void unseen_read_under_a_lock(void)
{
    start(beat, 100);
    start(fill_box_after, 3);
    for (int seen = 0; !seen; usleep(100)) {
        pthread_mutex_lock(&mutex);
        seen = library_get(&box);
        pthread_mutex_unlock(&mutex);
    }
}

static void unseen_count(void)
{
    int *counter = calloc(1, sizeof *counter);
    while (!stop && !library_work(counter, 500)) {
    }
    free(counter);
}

static void unseen_count_with_watchdog(void)
{
    start(watch, 30);
    while (!library_work(&box, 200))
        usleep(100);
}

static void unseen_count_with_deadline(void)
{
    for (int64_t end_ns = now() + 30 * SECONDS; !library_work(&box, 5000);)
        assert(now() < end_ns);
}

static void take_unseen_turns(int self)
{
    for (int round = 0; round < 10; round++) {
        while (library_get(&box) != self)
            sched_yield();
        library_put(&box, (self + 1) % THREADS);
    }
}

static void unseen_turns(void)
{
    start(watch, 60);
    run_together(take_unseen_turns);
}

/* --- State on a fiber's stack --- */

static ucontext_t scheduler, fiber;
static bool fiber_is_done;

static void count_on_fiber(void)
{
    for (int turns = 0; turns < 300 && !stop; turns++) {
    }
    for (int turns = 0; turns < 100; turns++)
        swapcontext(&fiber, &scheduler);
    fiber_is_done = true;
}

static void counting_fiber(void)
{
    enum { STACK_BYTES = 64 << 10 };
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, count_on_fiber, 0);
    while (!stop && !fiber_is_done) {
        swapcontext(&scheduler, &fiber);
        sched_yield();
    }
}

/* --- Threads that are told apart by an address --- */

static void note_addresses(int self)
{
    static _Thread_local int own;
    static void *_Atomic seen[2 * THREADS];
    for (int i = 0; i < 2 * THREADS; i++)
        assert(seen[i] != &own && seen[i] != &errno);
    seen[self] = &own;
    seen[THREADS + self] = &errno;
}

static void addresses_as_names(void)
{
    run_together(note_addresses);
}

int main(int argc, char **argv)
{
    static const struct style styles[] = {
        STYLE(bounded_spin, weak),
        STYLE(bounded_sleeps, weak),
        STYLE(spin_yield_sleep, weak),
        STYLE(deadline_that_passes, weak),
        STYLE(deadline_that_is_met, weak),
        STYLE(deadline_in_ticks, weak),
        STYLE(whole_seconds, weak),
        STYLE(idle_statistics, weak),
        STYLE(ten_minutes_beside_a_heartbeat, weak),
        STYLE(timed_waits_with_no_signal, weak),
        STYLE(fed_watchdog, weak),
        STYLE(leaving_a_busy_thread, weak),
        STYLE(leaving_idle_workers, weak),
        STYLE(random_slots, weak),
        STYLE(tokens, weak),
        STYLE(many_tokens, weak),
        STYLE(polling_a_string, weak),
        STYLE(counting_in_a_key, weak),
        STYLE(unseen_write, weak),
        STYLE(unseen_write_with_watchdog, weak),
        STYLE(unseen_read, weak),
        STYLE(unseen_read_with_watchdog, weak),
        STYLE(unseen_read_under_a_lock, weak),
        STYLE(unseen_count, weak),
        STYLE(unseen_count_with_watchdog, weak),
        STYLE(unseen_count_with_deadline, weak),
        STYLE(unseen_turns, weak),
        STYLE(counting_fiber, weak),
        STYLE(addresses_as_names, weak),
    };
    return RUN_STYLE(argc, argv, styles);
}
