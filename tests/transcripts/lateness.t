A sleep orders nothing: another thread may be late past it, within the run's bound.

  $ cat > waits.c <<'END'
  > #include <assert.h>
  > #include <errno.h>
  > #include <pthread.h>
  > #include <stdatomic.h>
  > #include <stdlib.h>
  > #include <string.h>
  > #include <unistd.h>
  > static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  > static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
  > static atomic_int ready;
  > static void *set(void *unused) {
  >   pthread_mutex_lock(&mutex);
  >   ready = 1;
  >   pthread_cond_signal(&changed);
  >   pthread_mutex_unlock(&mutex);
  >   return unused;
  > }
  > int main(int argc, char **argv) {
  >   pthread_t thread;
  >   struct timespec limit;
  >   clock_gettime(CLOCK_REALTIME, &limit);
  >   limit.tv_sec++;
  >   if (!strcmp(argv[1], "alone")) {
  >     pthread_mutex_lock(&mutex);
  >     return pthread_cond_timedwait(&changed, &mutex, &limit) != ETIMEDOUT;
  >   }
  >   pthread_create(&thread, NULL, set, NULL);
  >   for (int i = 0; !strcmp(argv[1], "sleep") && i < atoi(argv[2]); i++) usleep(100000);
  >   pthread_mutex_lock(&mutex);
  >   if (!strcmp(argv[1], "if") && !ready) pthread_cond_wait(&changed, &mutex);
  >   while (!strcmp(argv[1], "while") && !ready && !pthread_cond_timedwait(&changed, &mutex, &limit)) continue;
  >   assert(ready);
  >   pthread_mutex_unlock(&mutex);
  >   return pthread_join(thread, NULL);
  > }
  > END
  $ a5des cc -O1 waits.c -o waits.so
  $ fails() { a5des sweep waits.so --strategy portfolio --seeds 1..200 --json "$@" | jq '.failures > 0'; }
  $ fails -- sleep 3; fails -- sleep 6
  true
  false
  $ fails --lateness 0 -- sleep 1; fails --lateness 250ms -- sleep 3; fails --lateness 2s -- sleep 6
  false
  false
  true
  $ fails -- while; fails --lateness 2s -- while
  false
  true

A replay file keeps the bound, and the shrunk run says what it takes.

  $ a5des sweep waits.so --strategy pos --lateness 2s --first-failure --save late.json -- while > /dev/null
  [1]
  $ jq .options.lateness_ns late.json
  2000000000
  $ a5des shrink late.json -o small.json --json | jq -c '[.after.early_timers, .after.spurious_events]'
  [1,0]

A wait may return for no reason, but not under `timed`, nor a timed one that nobody is there to end.

  $ fails -- if; fails --spurious-wakeups off -- if; fails -- alone
  true
  false
  false
  $ a5des sweep waits.so --seeds 1..200 --json -- if | jq .failures
  0
  $ a5des sweep waits.so --strategy portfolio --first-failure --save woken.json -- if > /dev/null
  [1]
  $ a5des shrink woken.json -o small.json --json | jq -c '[.after.early_timers, .after.spurious_events]'
  [0,1]
