/* Records a speed_file: the share of a CPU that a busy thread gets in each 50 ms. Run it natively,
 * on the machine and beside the neighbours that are to be replayed.
 *
 *   cc -O1 record-speed.c -o record-speed && ./record-speed seconds=60 > runner.speed
 */
#include "support.h"

int main(int argc, char **argv)
{
    (void)argc;
    const int64_t interval_ns = 50 * MILLISECOND;
    int64_t length_ns = strtoll(option(argv, "seconds", "10"), NULL, 10) * SECOND;
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC), cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int64_t begin_ns = 0, end_ns = 0; end_ns < length_ns; begin_ns = end_ns) {
        while (end_ns < begin_ns + interval_ns)
            end_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
        int64_t used_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        cpu_ns += used_ns;
        double share = (double)used_ns / (double)(end_ns - begin_ns);
        printf("%.3f %.2f\n", (double)begin_ns / (double)SECOND, share < 1 ? share : 1);
    }
    printf("%lld 1\n", (long long)length_ns / SECOND + 1);
    return 0;
}
