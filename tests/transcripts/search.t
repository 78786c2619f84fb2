A seed's run depends only on its block, whatever else the process has run.

  $ list=$SOURCE/scenarios/search/free-list.xml
  $ digest() { a5des "$@" --json | jq -r .digest; }
  $ for strategy in starve random pct pos surw delay steer portfolio; do
  >   alone=$(digest run "$list" --strategy $strategy --seed 157)
  >   a5des sweep "$list" --strategy $strategy --seeds 95..210 -j 1 --json > whole.json
  >   a5des sweep "$list" --strategy $strategy --seeds 95..210 -j 2 --json > shared.json
  >   [ "$(jq .digest whole.json)" = "$(jq .digest shared.json)" ] || echo "$strategy depends on -j"
  >   [ "$alone" != "$(digest run "$list" --strategy $strategy --seed 158)" ] || echo "$strategy repeats"
  > done

A failure that a sweep finds late in a block comes back when its seed is run alone, also in a guest
so large that the block has stopped learning by then.

  $ fails_alone() {
  >   seed=$(a5des sweep "$@" --json | jq '.groups[0].seed')
  >   a5des run "${@:1:$#-2}" --seed "$seed" --json | jq -r .verdict
  > }
  $ fails_alone "$list" --seeds 230..900
  assertion
  $ cat > long.c <<'END'
  > #include <assert.h>
  > #include <pthread.h>
  > #include <stdatomic.h>
  > static atomic_int own, first, second;
  > static void *set(void *unused) { first = 1; second = 1; return unused; }
  > int main(void) {
  >     for (int i = 0; i < 100000; i++) own++;
  >     pthread_t thread;
  >     pthread_create(&thread, NULL, set, NULL);
  >     assert(!first || second);
  >     return pthread_join(thread, NULL);
  > }
  > END
  $ fails_alone long.c --strategy portfolio --seeds 21..40
  assertion

No strategy starves a thread that others poll for, however they poll.

  $ for strategy in random pct pos surw delay steer lockstep; do
  >   a5des sweep "$SOURCE/scenarios/search/polling.xml" --set fixed=on --strategy $strategy \
  >     --max-steps 1000000 --seeds 1..30 --json | jq -c .verdicts
  > done | uniq
  {"pass":30}

Nor one that others keep spoiling, as a writer does the reader of a sequence lock.

  $ cat > seqlock.c <<'END'
  > #include <pthread.h>
  > #include <stdatomic.h>
  > static atomic_int version, words[40], done;
  > static void *copy(void *unused) {
  >     for (int before = 1; before % 2 || version != before;) {
  >         before = version;
  >         for (int i = 0; i < 40; i++) atomic_load(&words[i]);
  >     }
  >     done = 1;
  >     return unused;
  > }
  > int main(void) {
  >     pthread_t thread;
  >     pthread_create(&thread, NULL, copy, NULL);
  >     while (!done) { version++; words[0]++; version++; }
  >     return pthread_join(thread, NULL);
  > }
  > END
  $ a5des sweep seqlock.c --strategy portfolio --seeds 1..20 --max-steps 2000000 --json | jq -c .verdicts
  {"pass":20}

The portfolio is as quick with a hundred threads as with ten: within 20 seeds, in each of five blocks.

  $ for shape in reorder twostage; do for first in 1 101 201 301 401; do
  >   a5des sweep "$SOURCE/scenarios/search/$shape.xml" --set threads=100 --first-failure \
  >     --seeds $first..$((first + 19)) --json | jq .failures
  > done; done | uniq
  1

In `portfolio`, a thread that polls by writing makes no seed long. It still sees its deadline pass while another is starved.

  $ cat > deadline.c <<'END'
  > #include <assert.h>
  > #include <pthread.h>
  > #include <stdatomic.h>
  > #include <stdlib.h>
  > #include <time.h>
  > static atomic_long polls, done;
  > static long now_ms(void) {
  >   struct timespec time;
  >   clock_gettime(CLOCK_MONOTONIC, &time);
  >   return time.tv_sec * 1000 + time.tv_nsec / 1000000;
  > }
  > static void *work(void *unused) { while (done < 4) done++; return unused; }
  > int main(int argc, char **argv) {
  >   pthread_t worker;
  >   pthread_create(&worker, NULL, work, NULL);
  >   for (long end = now_ms() + atol(argv[1]); done < 4; polls++)
  >     assert(now_ms() < end || done == 4);
  >   pthread_join(worker, NULL);
  > }
  > END
  $ a5des cc -O2 deadline.c -o deadline.so
  $ for limit in 20 1000; do
  >   a5des sweep deadline.so --strategy portfolio --seeds 1..2000 --json -- $limit |
  >     jq -c '[.failures > 0, .most_steps < 500000, .steps / .runs < 2000]'
  > done
  [true,true,true]
  [false,true,true]

So too if it counts under a lock, or makes several writes in a turn.

  $ locked='pthread_mutex_lock(\&lock), total++, pthread_mutex_unlock(\&lock)'
  $ for turn in "$locked" 'polls = 1, polls = 2, polls = 0'; do
  >   sed "s/atomic_fetch_add(&polls, 1)/$turn/; /assert(/d" "$SOURCE/tools/bench/writing_poller.c" > turn.c
  >   a5des cc -O2 turn.c -o turn.so
  >   a5des sweep turn.so --strategy portfolio --seeds 1..2000 --json | jq -c '[.failures, .most_steps < 500000]'
  > done
  [0,true]
  [0,true]
