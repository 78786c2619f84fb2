Waits of known lengths: 10, 20, ... 100 ms for an answer, against a limit of 75 ms.

  $ cat > waits.c <<'EOF'
  > #include <a5des.h>
  > #include <pthread.h>
  > #include <stdatomic.h>
  > #include <unistd.h>
  > enum { LIMIT_NS = 75000000 };
  > static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  > static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
  > static atomic_int answered, over;
  > static void *answer(void *ms)
  > {
  >     for (int half = 0; half < 2; half++) { /* the first wakes the waiter in vain */
  >         usleep((long)ms * 500);
  >         pthread_mutex_lock(&mutex);
  >         answered = half;
  >         pthread_cond_signal(&changed);
  >         pthread_mutex_unlock(&mutex);
  >     }
  >     usleep(200000);
  >     over = 1;
  >     return NULL;
  > }
  > static void blocking(void)
  > {
  >     int64_t end = a5des_now() + LIMIT_NS;
  >     struct timespec deadline = {end / 1000000000, end % 1000000000};
  >     pthread_mutex_lock(&mutex);
  >     while (!answered && !pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC, &deadline)) {}
  >     pthread_mutex_unlock(&mutex);
  > }
  > static void spinning(void)
  > {
  >     for (int64_t end = a5des_now() + LIMIT_NS; !answered && !a5des_time_reached(end);) {}
  > }
  > static void counting(void)
  > {
  >     volatile long turns = 0;
  >     for (int64_t end = a5des_now() + LIMIT_NS; !answered && !a5des_time_reached(end); usleep(100))
  >         turns++;
  > }
  > static void *unanswered(void *unused)
  > {
  >     while (!a5des_time_reached(A5DES_FOREVER / 2)) {}
  >     return unused;
  > }
  > int main(void)
  > {
  >     void (*const ways[])(void) = {blocking, spinning, counting};
  >     pthread_t thread;
  >     pthread_create(&thread, NULL, unanswered, NULL);
  >     for (long i = 0; i < 30; i++) {
  >         answered = over = 0;
  >         pthread_create(&thread, NULL, answer, (void *)(10 + i / 3 * 10));
  >         ways[i % 3]();
  >         while (!over) {} /* another loop, with no deadline */
  >         pthread_join(thread, NULL);
  >     }
  > }
  > EOF
  $ a5des cc -O2 -D_GNU_SOURCE waits.c -o waits.so
  $ sweep() { a5des sweep waits.so --cpus 8 --seeds 1..4 "$@"; }
  $ sweep --json | jq -c '.timed_waits | sort_by(.place)[] | [.place, .wait, .count, .ran_out] + ([.min_ns, .p50_ns, .max_ns, .limit_ns] | map(. / 1e6 | round))'
  ["blocking (waits.c:27)","condition variable",40,12,10,50,75,75]
  ["counting (waits.c:37)","spin",40,12,10,50,75,75]
  ["spinning (waits.c:32)","spin",40,12,10,50,75,75]
  $ sweep --vary copies=1,2 | grep -A 6 '^Timed'
  Timed waits:
    place ... copies   waits    median      99 %   longest     limit   ran out
    ... (waits.c:...) ... 1 ... 40   50... ms   75... ms   75... ms   75.0 ms        12
    ... (waits.c:...) ... 1 ... 40   50... ms   75... ms   75... ms   75.0 ms        12
    ... (waits.c:...) ... 2 ... 80   50... ms   75... ms   75... ms   75.0 ms        24
    ... (waits.c:...) ... 2 ... 80   50... ms   75... ms   75... ms   75.0 ms        24
    and others, further from their limits; --json lists them

Shards merge exactly, and other strategies measure nothing.

  $ sweep --shard 1/2 --json > 1.json; sweep --shard 2/2 --json > 2.json
  $ a5des merge 1.json 2.json --json | cmp - <(sweep -j 2 --json)
  $ sweep --strategy portfolio --json | jq -c .timed_waits
  []
