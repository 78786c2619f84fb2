  $ find_failure() { a5des sweep "$@" --seeds 1..2000 --first-failure --save found.json > /dev/null; }
  $ summary='.verdict, (.after | del(.steps)), .parameters, .cause.kind, .cause.otherwise,
  >   (.cause.first, .cause.second | [.kind, .variable, .place])'

One forced switch and two threads are left, and the shrunk run replays.

  $ find_failure "$SOURCE/scenarios/search/twostage.xml" --set threads=100
  [1]
  $ a5des shrink found.json -o small.json --json > report.json
  $ jq -c "$summary" report.json
  "assertion"
  {"forced_switches":1,"holds":0,"stale_reads":0,"evictions":0,"reordered_stores":0,"spurious_events":0,"early_timers":0}
  [{"name":"threads","before":"100","after":"2"}]
  "order"
  "pass"
  ["lock","second_lock","check (twostage.c:30)"]
  ["lock","second_lock","update (twostage.c:15)"]
  $ a5des replay small.json --json > replay.json
  [1]
  $ jq -s '.[0].digest == .[1].digest' report.json replay.json
  true

The same again, byte for byte; and a shrunk run can be shrunk in place.

  $ a5des shrink found.json -o again.json > /dev/null
  $ cmp small.json again.json
  $ a5des shrink small.json -o small.json --json | jq -c '[.after.forced_switches, .parameters]'
  [1,[]]
  $ a5des shrink found.json -o large.json --keep-parameters --json | jq -c '[.after.forced_switches, .parameters]'
  [1,[]]

Parameters keep to their bounds and their listed values, and durations stay.

  $ cat > sized.xml <<END
  > <scenario version="1">
  >   <param name="threads" value="40" values="40 5 9 1"/>
  >   <param name="copies" value="6" min="3"/>
  >   <param name="limit" value="10s" min="1ms"/>
  >   <defaults strategy="portfolio" races="off"/>
  >   <runner timeout="\${limit}"><case name="sized" copies="\${copies}">
  >     <program file="$SOURCE/scenarios/programs/search/twostage.c" flags="-O0" args="faulty \${threads}"/>
  >   </case></runner>
  > </scenario>
  > END
  $ find_failure sized.xml
  [1]
  $ a5des shrink found.json -o small.json --json | jq -c '.parameters | map([.name, .after])'
  [["threads","5"],["copies","3"]]

A bug that takes two switches, from a run with more.

  $ find_failure "$SOURCE/scenarios/search/free-list.xml" --strategy random
  [1]
  $ a5des shrink found.json -o small.json --keep-parameters --json | jq -c '[.before.forced_switches > 2, .after.forced_switches <= 2, .cause.first.variable]'
  [true,true,"head"]

A failure that a physical strategy found becomes an order.

  $ find_failure "$SOURCE/scenarios/search/lock-order.xml" --strategy starve
  [1]
  $ a5des shrink found.json -o small.json --json | jq -c "$summary"
  "deadlock"
  {"forced_switches":1,"holds":0,"stale_reads":0,"evictions":0,"reordered_stores":0,"spurious_events":0,"early_timers":0}
  []
  "order"
  "pass"
  \["lock","(right","withdraw .lock-order.c:21|left","deposit .lock-order.c:11)."\] (re)
  \["lock","(right","deposit .lock-order.c:12|left","withdraw .lock-order.c:22)."\] (re)

A stale read.

  $ cat > publish.c <<'END'
  > #include <assert.h>
  > #include <pthread.h>
  > static volatile int data, ready;
  > static void *publish(void *unused) {
  >     data = 42;
  >     ready = 1;
  >     return unused;
  > }
  > int main(void) {
  >     pthread_t thread;
  >     pthread_create(&thread, NULL, publish, NULL);
  >     while (!ready) {}
  >     assert(data == 42);
  >     return pthread_join(thread, NULL);
  > }
  > END
  $ find_failure publish.c --strategy portfolio --memory weak
  [1]
  $ a5des shrink found.json -o small.json | sed -n '/What it takes/,$p'
  What it takes:
    main sees an old value: load data = 0 in main (publish.c:13)
  
  Cause: the second of these steps does not see the first.
    1. thread 1: store data = 42 in publish (publish.c:5)
    2. main: load data = 0 in main (publish.c:13)
    If it does, the run passes.
    What passes between the threads in the meantime:
      thread 1: relaxed store ready = 1 in publish (publish.c:6)
        seen by main: relaxed load ready = 1 in main (publish.c:12)
    thread 1 has no release barrier
      after  store data = 42 in publish (publish.c:5)
      before store ready = 1 in publish (publish.c:6)
    main has no acquire barrier
      after  load ready = 1 in main (publish.c:12)
      before load data = 0 in main (publish.c:13)

Only the side that lacks its barrier is named, with the lines of the function that it belongs in.

  $ sed -e 's/^static void \*publish/static __attribute__((noinline)) void fill(void) { data = 42; } &/' \
  >   -e 's/^    data = 42;/    fill();/' -e 's/(!ready) {}/& __atomic_thread_fence(__ATOMIC_ACQUIRE);/' publish.c > sender.c
  $ sed 's/ready = 1;/__atomic_store_n(\&ready, 1, __ATOMIC_RELEASE);/' publish.c > receiver.c
  $ for side in sender receiver; do
  >   find_failure $side.c --strategy portfolio --memory weak
  >   a5des shrink found.json -o small.json | sed -n '/barrier/,$p'
  > done
    thread 1 has no release barrier
      after  store data = 42 in fill (sender.c:4), from publish (sender.c:5)
      before store ready = 1 in publish (sender.c:6)
    main has no acquire barrier
      after  load ready = 1 in main (receiver.c:12)
      before load data = 0 in main (receiver.c:13)

A thread that polls for ever: what it polls, who wrote that, and after reading what.

  $ cat > count.c <<'END'
  > #include <pthread.h>
  > static _Atomic int jobs, done;
  > static void *work(void *unused) {
  >     done = jobs - 1;
  >     return unused;
  > }
  > int main(void) {
  >     pthread_t thread;
  >     jobs = 3;
  >     pthread_create(&thread, NULL, work, NULL);
  >     while (done != 3) {}
  >     return pthread_join(thread, NULL);
  > }
  > END
  $ find_failure count.c
  [1]
  $ a5des shrink found.json -o small.json | sed -n '/^The failure/,$p'
  The failure needs no special order: it happens in the plainest order, and in 20 of 20 random ones.
  
  What main polls, and who wrote it:
    done = 2, by thread 1 in work (count.c:4)
      after reading jobs = 3, by main in main (count.c:9)

A check that fails under any schedule.

  $ sed -e '1i #include <assert.h>' -e 's/while.*/pthread_join(thread, NULL);/' \
  >   -e 's/return pthread_join.*/assert(done == 3);/' count.c > check.c
  $ find_failure check.c
  [1]
  $ a5des shrink found.json -o small.json | sed -n '/^The failure/,$p'
  The failure needs no special order: it happens in the plainest order, and in 20 of 20 random ones.
  
  What main last read, and who wrote it:
    done = 2, by thread 1 in work (check.c:5)
      after reading jobs = 3, by main in main (check.c:10)

A thread that only passes on a failure which another has found.

  $ cat > relay.c <<'END'
  > #include <pthread.h>
  > #include <stdio.h>
  > #include <stdlib.h>
  > static _Atomic int errors;
  > static __attribute__((noinline)) void give_up(void) {
  >     errors++;
  >     fputs("no luck\n", stderr);
  > }
  > static void *work(void *unused) {
  >     give_up();
  >     return unused;
  > }
  > int main(void) {
  >     pthread_t thread;
  >     pthread_create(&thread, NULL, work, NULL);
  >     pthread_join(thread, NULL);
  >     abort();
  > }
  > END
  $ find_failure relay.c
  [1]
  $ a5des shrink found.json -o small.json | sed -n '/^The failure/,$p'
  The failure needs no special order: it happens in the plainest order, and in 20 of 20 random ones.
  
  Before the failure, thread 1 wrote to standard error, just after a step
    in give_up (relay.c:7)
    in work (relay.c:10)

A data race.

  $ find_failure "$SOURCE/scenarios/search/wrong-lock.xml" --races on
  [1]
  $ a5des shrink found.json -o small.json --json | jq -c "$summary"
  "data-race"
  {"forced_switches":0,"holds":0,"stale_reads":0,"evictions":0,"reordered_stores":0,"spurious_events":0,"early_timers":0}
  [{"name":"threads","before":"8","after":"2"}]
  "race"
  null
  ["write","counter","add (wrong-lock.c:22)"]
  ["read","counter","add_and_check (wrong-lock.c:12)"]

A time limit that only a thread's loss of its CPU can break stays physical.

  $ cat > hurry.c <<'END'
  > #include <assert.h>
  > #include <semaphore.h>
  > #include <pthread.h>
  > #include <time.h>
  > static sem_t done;
  > static void *work(void *unused) {
  >     sem_post(&done);
  >     return unused;
  > }
  > int main(void) {
  >     struct timespec deadline;
  >     clock_gettime(CLOCK_REALTIME, &deadline);
  >     deadline.tv_sec++;
  >     pthread_t thread;
  >     sem_init(&done, 0, 0);
  >     pthread_create(&thread, NULL, work, NULL);
  >     assert(sem_timedwait(&done, &deadline) == 0);
  >     return pthread_join(thread, NULL);
  > }
  > END
  $ a5des sweep hurry.c --strategy portfolio --seeds 1..2000 --json | jq .failures
  0
  $ find_failure hurry.c --strategy starve
  [1]
  $ a5des shrink found.json -o small.json | sed -n '/What it takes/,$p'
  What it takes:
    main is kept off its CPU for 1.00 s
      after  clock in main (hurry.c:12)
      before ... in main (hurry.c:1...)
  
  Cause: too much time passes between these two steps.
    1. main: clock in main (hurry.c:12)
    2. main: ... in main (hurry.c:1...)
    Without that delay, the run passes.

What cannot be shrunk is refused, and nothing is written.

  $ a5des shrink found.json
  a5des: error: shrink needs a file for the shrunk run
    name one with -o FILE
  [2]
  $ a5des shrink found.json -o nowhere/out.json
  nowhere/out.json: error: cannot write the file: No such file or directory
    check the path, and that its folder exists
  [2]
  $ a5des run hurry.c --save passed.json > /dev/null
  $ a5des shrink passed.json -o out.json
  passed.json: error: the saved run passes, so there is nothing to shrink
    save a failure with `a5des sweep --first-failure --save FILE`
  [2]
  $ sed -i 's/assert(\(.*\) == 0)/\1/' hurry.c
  $ a5des shrink found.json -o out.json
  a5des: error: the saved choices no longer lead to the saved assertion
    `a5des replay` says what changed; sweep again for a new failure
  [3]
  $ ls out.json 2> /dev/null
  [2]
