/* A test that passes and then crashes. A driver's thread relays device logs; at exit it looks its
 * channel up in a table that the main thread's exit handlers free.
 *
 *   exit-race [logging=much|little] [remedy=none|join|lock|quick-exit]
 */
#define _GNU_SOURCE 1
#include "support.h"

#include <pthread.h>

/* The driver is closed source. All of these are fitted, to give the reported rates. */
#define TEST_NS (30 * MILLISECOND)
#define RELAY_NS_PER_LINE (100 * MICROSECOND)
#define HANDLERS_BEFORE_FREE_NS (20 * MILLISECOND)
#define HANDLERS_AFTER_FREE_NS (20 * MILLISECOND)
enum { FATAL_ERROR_LINES_MIN = 20, FATAL_ERROR_LINES_MAX = 170, QUIET_LINES = 2 };

/* So large that glibc unmaps the table when it is freed, and a native run can really crash. */
enum { BUCKETS = 1 << 14, LOG_SEGMENT_KEY = 4711 };

struct segment {
    int key;
    size_t size;
};

static struct segment *segment_table;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int lines;
    bool closing;
} channel = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, false};

static pthread_t relay;
static bool joins_relay, locks_table;
static volatile size_t bytes_unmapped;

static void close_channel(void)
{
    if (locks_table)
        pthread_mutex_lock(&table_lock);
    if (!locks_table || segment_table) {
        const struct segment *segment = &segment_table[LOG_SEGMENT_KEY % BUCKETS];
        bytes_unmapped = segment->size;
    }
    if (locks_table)
        pthread_mutex_unlock(&table_lock);
}

/* Gives 0 once the channel is closing and empty. */
static int take_lines(void)
{
    pthread_mutex_lock(&channel.lock);
    while (channel.lines == 0 && !channel.closing)
        pthread_cond_wait(&channel.changed, &channel.lock);
    int lines = channel.lines;
    channel.lines = 0;
    pthread_mutex_unlock(&channel.lock);
    return lines;
}

static void *relay_logs(void *unused)
{
    pthread_setname_np(pthread_self(), "log relay");
    for (int lines = take_lines(); lines > 0; lines = take_lines()) {
        SPAN_BEGIN("relaying");
        work(lines * RELAY_NS_PER_LINE);
        SPAN_END();
    }
    close_channel();
    return unused;
}

static void post(int lines, bool closing)
{
    pthread_mutex_lock(&channel.lock);
    channel.lines += lines;
    channel.closing = closing;
    pthread_cond_signal(&channel.changed);
    pthread_mutex_unlock(&channel.lock);
}

static void free_segment_table(void)
{
    if (locks_table)
        pthread_mutex_lock(&table_lock);
    free(segment_table);
    if (locks_table) {
        segment_table = NULL;
        pthread_mutex_unlock(&table_lock);
    }
}

static void driver_exit_handler(void)
{
    SPAN_BEGIN("exit handlers");
    post(0, true);
    if (joins_relay)
        pthread_join(relay, NULL);
    work(HANDLERS_BEFORE_FREE_NS);
    free_segment_table();
    work(HANDLERS_AFTER_FREE_NS);
    SPAN_END();
}

static void driver_start(void)
{
    segment_table = calloc(BUCKETS, sizeof *segment_table);
    require(segment_table != NULL, "calloc");
    NAME_MEMORY(segment_table, BUCKETS * sizeof *segment_table, "segment_table", "struct segment");
    segment_table[LOG_SEGMENT_KEY % BUCKETS] = (struct segment){LOG_SEGMENT_KEY, 1 << 20};
    pthread_create(&relay, NULL, relay_logs, NULL);
    atexit(driver_exit_handler);
}

int main(int argc, char **argv)
{
    (void)argc;
    joins_relay = option_is(argv, "remedy", "join");
    locks_table = option_is(argv, "remedy", "lock");
    driver_start();

    /* The test provokes a fatal error, whose log comes at the very end. */
    work(TEST_NS);
    bool quiet = option_is(argv, "logging", "little");
    post(quiet ? QUIET_LINES : (int)random_between(FATAL_ERROR_LINES_MIN, FATAL_ERROR_LINES_MAX),
         false);
    puts("1 passed");
    fflush(stdout);
    if (option_is(argv, "remedy", "quick-exit"))
        _exit(0);
    return 0;
}
