The report of one run. Times, steps and digests belong to the machine model, and are masked here.

  $ cp "$BUILD/tests/cli/failures.so" .
  $ report() {
  >   a5des run failures.so "$@" |
  >     sed -E 's/^  .* of virtual time.*/  FIGURES/; s/step [0-9]+/step N/; s/failures.c:[0-9]+/failures.c:L/g
  >             s/[0-9.]+ (s|ms|us|%)\b/T/g; s/0x[0-9a-f]+/ADDRESS/'
  >   return "${PIPESTATUS[0]}"
  > }

A pass shows what the guest printed.

  $ report
  done
  pass: failures, seed 1 (timed)
    FIGURES
  $ a5des run failures.so --json | jq -c '[.verdict, .status, .seed, .output, .replay, (.digest, .virtual_ns, .steps | type)]'
  ["pass",0,1,"done\n","a5des run failures.so --seed 1","string","number","number"]

A race and a use after free show each access with its stack.

  $ report -- race
  data-race: nothing orders a read by thread 2 after an earlier write by thread 1
    failures, seed 1 (timed), status 66, memory tso
    FIGURES
  
    thread 2: read of counter (step N)
      count (failures.c:L)
    thread 1: earlier write of counter (step N)
      count (failures.c:L)
  
  Replay: a5des run failures.so --seed 1 -- race
  [1]
  $ line=$(a5des run failures.so --json -- race | jq '.evidence[1].stack[0].line')
  $ sed -n "${line}p" "$SOURCE/tests/cli/programs/failures.c"
      counter++;
  $ report --races off -- use-after-free
  use-after-free: thread 2 uses memory that has been freed
    failures, seed 1 (timed), status -11, memory tso
    FIGURES
  
    thread 2: write of heap#1(failures.c:L) (step N)
      use_or_free (failures.c:L)
    thread 1: freed heap#1(failures.c:L) (step N)
      use_or_free (failures.c:L)
    main: allocated heap#1(failures.c:L) (step N)
      main (failures.c:L)
  
  Replay: a5des run failures.so --seed 1 --races off -- use-after-free
  [1]
  $ report -- crash
  crash: main crashed with a segmentation fault
    failures, seed 1 (timed), status -11, memory tso
    FIGURES
  
    main: crashed (step N)
      main (failures.c:L)
  
  Replay: a5des run failures.so --seed 1 -- crash
  [1]

A deadlock shows its cycle, and a livelock its loop and what that polls.

  $ report -- deadlock
  deadlock: thread 1 is on a cycle of threads that wait for one another
    failures, seed 1 (timed), status 124, memory tso
    FIGURES
  
    main: waits in join
      run_threads (failures.c:L)
      main (failures.c:L)
    thread 1: waits for mutex locks[1]
      lock_both (failures.c:L)
    thread 2: waits for mutex locks[0]
      lock_both (failures.c:L)
  
  Cycle:
    thread 1 in lock_both (failures.c:L) waits for thread 2: mutex on locks[1]
    thread 2 in lock_both (failures.c:L) waits for thread 1: mutex on locks[0]
  
  Other waiting threads (1):
    main in run_threads (failures.c:L): join
        it waits for thread 1, which is stuck
  
  Replay: a5des run failures.so --seed 1 -- deadlock
  [1]
  $ report -- livelock
  livelock: thread 1 is in a loop that can never end: nobody can write what it polls
    failures, seed 1 (timed), status 124, memory tso
    FIGURES
  
    main: waits in join
      run_threads (failures.c:L)
      main (failures.c:L)
    thread 1: spins on ready
      poll_ready (failures.c:L)
  
  Other waiting threads (1):
    main in run_threads (failures.c:L): join
        it waits for thread 1, which is stuck
  
  Replay: a5des run failures.so --seed 1 -- livelock
  [1]

A timeout names the hung cases, and says why the awaited thread has not answered.

  $ report --timeout 1s --copies 2 -- wait 100
  timeout: the whole run has reached its time limit
    failures, seed 1 (timed), status 124, memory tso
    FIGURES
    hung: failures 0, failures 1
  
    failures .../main: waits in join
      run_threads (failures.c:L)
      main (failures.c:L)
    failures .../thread 1: is still working
      answer_or_poll (failures.c:L)
  
  Waiting threads (6):
    2 x answer_or_poll in answer_or_poll (failures.c:L): running
    2 x answer_or_poll in poll_ready (failures.c:L): spin on ready
        one waits for failures .../thread 1 (inferred), which is merely slow
    2 x main in run_threads (failures.c:L): join
        one waits for failures .../thread 1, which is merely slow
  
  Replay: a5des run failures.so --seed 1 --copies 2 --timeout 1s -- wait 100
  [1]
  $ report --timeout 1s -- wait 100 2664 > crowd
  [1]
  $ grep -c 'x answer_or_poll in poll_ready' crowd; grep 'one waits' crowd; test "$(wc -l < crowd)" -le 24
  1
        one waits for thread 1 (inferred), which is starved of CPU

So does a wait that a guest's own deadline ended.

  $ report -- give-up 5 | sed -n '/^Waits/,/^$/p'
  Waits that ran out:
    thread 2 in answer_or_give_up (failures.c:L): spin on ready; gave up at T, after T
        it waited for thread 1 (inferred), which was merely slow
  
  $ report -- give-up 1 40 | grep 'it waited'
        it waited for thread 1 (inferred), which was starved of CPU for T

A wait whose answer comes just as it looks at the clock has not run out.

  $ cat > in-time.c <<'END'
  > #include <pthread.h>
  > #include <sched.h>
  > #include <stdatomic.h>
  > #include <time.h>
  > #include <unistd.h>
  > static atomic_int ready, seen;
  > static void *answer(void *unused) { usleep(1000); ready = 1; return unused; }
  > int main(void) {
  >     pthread_t thread;
  >     pthread_create(&thread, NULL, answer, NULL);
  >     while (!ready && time(NULL) < 2000000000) sched_yield();
  >     seen = 1;
  >     return pthread_join(thread, NULL) + 1;
  > }
  > END
  $ a5des cc -O1 in-time.c -o in-time
  $ for seed in $(seq 8); do a5des run in-time --strategy random --seed $seed; done | grep '^exit-status\|gave up' | uniq -c
        8 exit-status: in-time exited with status 1

Long output is cut, and lines that differ only in numbers are folded.

  $ report -- chatter
  exit-status: failures exited with status 3
    failures, seed 1 (timed), status 3, memory tso
    FIGURES
  
    main: failed (step N)
      chatter (failures.c:L)
      main (failures.c:L)
  
  Output:
    | core 0 is up  [and 98 more like it]
    | core 99 is up
    | phase a
    [17 more lines; --guest-output all prints them]
    | phase s
    | phase t
    | phase u
    | phase v
    | phase w
    | phase x
    | phase y
    | phase z
  
  Replay: a5des run failures.so --seed 1 -- chatter
  [1]
  $ a5des run failures.so --guest-output all -- chatter | grep -c '^core\|^phase'
  126
  $ a5des run failures.so --guest-output none -- chatter | grep -c core
  0
  [1]

A loop that counts its polls is run only within a budget, and the report says when that ran out.

  $ report -- count-polls 100 | tail -n 1
    timing is approximate: a loop that counts its polls outran its budget

The member of the portfolio is named.

  $ a5des run failures.so --strategy portfolio | grep -c '^pass: failures, seed 1 (portfolio: [a-z]*)$'
  1

Colour is for terminals, and NO_COLOR turns it off.

  $ escapes() { TERM=xterm script -qec "$1" /dev/null < /dev/null | grep -c $'\e\\[[0-9;]*m'; }
  $ escapes 'env -u NO_COLOR a5des run failures.so'
  1
  $ escapes 'NO_COLOR=1 a5des run failures.so'
  0
  [1]
  $ escapes 'a5des run failures.so | cat'
  0
  [1]

An opaque object goes by its own name, and an unsupported call is no hang.

  $ report -- lone-barrier | grep meeting
    main: waits for barrier meeting
    main in main (failures.c:L): barrier on meeting
  $ a5des run failures.so --json -- unsupported | jq -c '[.verdict, .waiting]'
  ["limit",[]]
