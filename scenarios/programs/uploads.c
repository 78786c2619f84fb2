/* One thread for each device uploads 256 MB to it, and gives up after 40 ms. Alone, an upload takes
 * 8 ms. Behind one switch, eight at once take 64 ms each.
 *
 *   devices=N      how many
 *   in-flight=N    at most so many uploads at once; the time limit starts with the upload
 */
#include "support.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#define UPLOAD_BYTES 256000000
#define LIMIT_NS (40 * MILLISECOND)
enum { DEVICES_MAX = 8 };

static sem_t slots;
static atomic_int late_uploads;

static void send_to(const char *device)
{
#ifdef __A5DES__
    a5des_transfer(device, UPLOAD_BYTES);
#else
    (void)device; /* there is none */
#endif
}

static void *upload(void *device)
{
    sem_wait(&slots);
    int64_t began_ns = clock_ns(CLOCK_MONOTONIC);
    SPAN_BEGIN("upload");
    send_to(device);
    SPAN_END();
    late_uploads += clock_ns(CLOCK_MONOTONIC) - began_ns > LIMIT_NS;
    sem_post(&slots);
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    static char names[DEVICES_MAX][sizeof "device-0"];
    pthread_t threads[DEVICES_MAX];
    unsigned long count = strtoul(option(argv, "devices", "8"), NULL, 10);
    require(count <= DEVICES_MAX, "devices");
    sem_init(&slots, 0, (unsigned)strtoul(option(argv, "in-flight", "8"), NULL, 10));
    for (unsigned long i = 0; i < count; i++) {
        (void)snprintf(names[i], sizeof names[i], "device-%lu", i);
        pthread_create(&threads[i], NULL, upload, names[i]);
    }
    for (unsigned long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    MILESTONE("uploaded");
    printf("%d of %lu uploads timed out\n", late_uploads, count);
    return late_uploads > 0;
}
