A wait for a thread that takes from 0 to 100 ms, so a limit of L ms fails (100 - L) % of the runs.

  $ cat > wait.c <<'EOF'
  > #include <a5des.h>
  > #include <pthread.h>
  > #include <stdlib.h>
  > #include <time.h>
  > #include <unistd.h>
  > #include <semaphore.h>
  > static sem_t done;
  > static void *work(void *unused)
  > {
  >     usleep(a5des_random(100) * 1000 + 500);
  >     sem_post(&done);
  >     return unused;
  > }
  > int main(int argc, char **argv)
  > {
  >     pthread_t thread;
  >     sem_init(&done, 0, 0);
  >     pthread_create(&thread, NULL, work, NULL);
  >     struct timespec deadline = {0, atoi(argv[1]) * 1000000};
  >     return sem_clockwait(&done, CLOCK_MONOTONIC, &deadline) != 0;
  > }
  > EOF
  $ a5des cc -D_GNU_SOURCE wait.c -o wait.so
  $ cat > wait.xml <<'EOF'
  > <scenario version="1" name="wait">
  >   <param name="limit" value="50" min="1"/>
  >   <platform file="ci-runner"/>
  >   <runner><case name="wait"><program file="wait.so" args="${limit}"/></case></runner>
  > </scenario>
  > EOF
  $ a5des threshold wait.xml --param limit=1..500 --plot rate.svg | tee one.txt
  wait (timed)
  
    limit ... failed ... rate ... 95 % interval   standing
    1 ... over
  ...
    99 ... over
    100 ... 0 of 4,000 ... 0 to 0.096 %      under
  ...
    500 ... 0 of 32 ... open
  
  The smallest limit shown to keep failures under 0.1 % is 100.
    0 of 4,000 runs failed: 0 % (95 % interval 0 to 0.096 %)
    On other seeds: a5des sweep wait.xml --seeds 16001..20000 --set limit=100
  
  At 99 the commonest failure is exit-status:
    seed ...: wait exited with status 1
    Replay: a5des run wait.xml --seed ... --set limit=99
  $ grep -c '</svg>' rate.svg
  1
  $ $(sed -n 's/.*On other seeds: //p' one.txt) | sed -n 2p
  0 of 4,000 runs failed: 0 % (95 % interval 0 to 0.096 %)
  $ a5des threshold wait.xml --param limit=1..500 -j 2 | cmp - one.txt

Another bound, a step, a list, and an option in place of a parameter.

  $ ask() { a5des threshold --json "$@" | jq -c '[.find, .value, .beyond, .monotonic]'; }
  $ ask wait.xml --param limit=5..500 --step 10 --rate 20%
  ["smallest","85","75",true]
  $ ask wait.xml --param limit=8,32,128,512
  ["smallest","128","32",true]
  $ ask wait.so --param timeout=1ms..10s --rate 1% -- 200
  ["smallest","100ms","98ms",true]

The range may hold no threshold, and the rate may turn.

  $ a5des threshold wait.xml --param limit=200..300 --rate 1% --find smallest | tail -n 4
  The smallest limit shown to keep failures under 1 % is 200.
    0 of 1,000 runs failed: 0 % (95 % interval 0 to 0.38 %)
    On other seeds: a5des sweep wait.xml --seeds 4001..5000 --set limit=200
  That is the end of the range. A threshold may lie beyond it.
  $ a5des threshold wait.xml --param limit=1..2 | grep -e ^No -e ^At
  No limit was shown to keep failures under 0.1 %.
  At 1 the commonest failure is exit-status:
  $ a5des threshold wait.xml --param limit=1..2 > /dev/null
  [1]
  $ a5des threshold wait.xml --param limit=200,10,300 --rate 1% | grep monotonic
  The rate is not monotonic: it turns near 10, so values that were not tried may fail more often.
  $ a5des threshold wait.xml --param limit=1..500 --rate 0.0001% --time-budget 300ms --json | jq -c '[.stopped, .value]'
  ["time-budget",null]

Bad questions.

  $ a5des threshold wait.xml
  a5des: error: threshold has nothing to vary
    add --param NAME=LOW..HIGH
  [2]
  $ a5des threshold wait.xml --param limit
  a5des: error: --param: "limit" is not a name with a range
    write NAME=LOW..HIGH, as in deinit_timeout=100ms..10s, or list values in rising order, as in window=4,8,16
  [2]
  $ a5des threshold wait.xml --param limit=5
  a5des: error: --param: "5" is no range of numbers, durations, sizes or ratios
    write NAME=LOW..HIGH, as in deinit_timeout=100ms..10s, or list values in rising order, as in window=4,8,16
  [2]
  $ a5des threshold wait.xml --param limit=9..5
  a5des: error: --param: "9..5" does not rise
    write NAME=LOW..HIGH, as in deinit_timeout=100ms..10s, or list values in rising order, as in window=4,8,16
  [2]
  $ a5des threshold wait.xml --param limit=1s..2KiB
  a5des: error: --param: "1s..2KiB" is no range of numbers, durations, sizes or ratios
    write NAME=LOW..HIGH, as in deinit_timeout=100ms..10s, or list values in rising order, as in window=4,8,16
  [2]
  $ a5des threshold wait.xml --param limit=0..5
  wait.xml:2: error: setting limit=0: "0" is too small
    the least is 1
  [2]
  $ a5des threshold wait.xml --param limt=1..5
  a5des: error: --param: unknown parameter "limt"
    did you mean "limit"?
  [2]
  $ a5des threshold wait.xml --param limit=1..5 --set limit=2
  a5des: error: limit is both set and varied
    give it only to --param
  [2]
  $ a5des threshold wait.xml --param limit=1..5 --rate 0
  a5des: error: --rate: "0" is too small
    the least is 0.000001
  [2]
  $ a5des threshold wait.xml --param limit=1..5 --max-seeds 100
  a5des: error: --max-seeds: so few cannot show a rate under 0.1 %
    allow at least 3,838, or raise --rate
  [2]
  $ a5des threshold wait.xml --param limit=1..5 --step 1s
  a5des: error: --step: "1s" is not an integer
    write a whole number, such as 12, 0x400 or 1e6
  [2]
