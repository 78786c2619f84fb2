Each execution is run once, and a spin counts once.

  $ cat > shapes.c <<'END'
  > #include <assert.h>
  > #include <pthread.h>
  > #include <stdatomic.h>
  > #include <stdlib.h>
  > #include <string.h>
  > #include <time.h>
  > #include <unistd.h>
  > static atomic_int x, polls;
  > static int count;
  > static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  > static void *store(void *u) { atomic_store_explicit(&x, 1, memory_order_release); return u; }
  > static void *load(void *u) { return (void *)(long)x; }
  > static void *add(void *u) { x++; return u; }
  > static void *lock(void *u) { pthread_mutex_lock(&mutex); count++; pthread_mutex_unlock(&mutex); return u; }
  > static void *spin(void *u) { while (!x) continue; return u; }
  > static void *counted(void *u) { long turns = 0; while (!x) turns++; return (void *)turns; }
  > static void *writing(void *u) { while (!x) polls++; return u; }
  > static void *racy(void *u) { int seen = count; x++; count = seen + 1; return u; }
  > static void *timed(void *u) { for (time_t end = time(0) + 1; !x;) assert(time(0) < end); return u; }
  > static void *dice(void *u) { return (void *)(long)rand(); }
  > static void *hope(void *u) { usleep(300000); assert(x); return u; }
  > static const struct { const char *name; void *(*body)(void *); int has_store; } shapes[] = {
  >   {"load", load, 1}, {"add", add, 0}, {"lock", lock, 0}, {"spin", spin, 1}, {"counted", counted, 1},
  >   {"writing", writing, 1}, {"racy", racy, 0}, {"dice", dice, 0}, {"timed", timed, 1}, {"hope", hope, 1}};
  > int main(int argc, char **argv) {
  >   pthread_t threads[16];
  >   int started = 0, shape = 0;
  >   while (strcmp(shapes[shape].name, argv[1])) shape++;
  >   while (started < atoi(argv[2])) pthread_create(&threads[started++], NULL, shapes[shape].body, NULL);
  >   if (shapes[shape].has_store) pthread_create(&threads[started++], NULL, store, NULL);
  >   for (int i = 0; i < started; i++) pthread_join(threads[i], NULL);
  >   assert(shapes[shape].body != racy || count == started);
  > }
  > END
  $ a5des cc -O1 shapes.c -o shapes.so
  $ explore() {
  >   a5des explore shapes.so --json "$@" |
  >     jq -c '[.complete, .runs, .exploration.executions, .failures] + [.exploration.gaps[].kind]'
  > }
  $ for memory in sc tso; do
  >   for shape in "load 8" "add 5" "lock 5" "spin 4"; do explore --memory $memory -- $shape; done
  > done
  [true,256,256,0]
  [true,120,120,0]
  [true,120,120,0]
  [true,1,1,0]
  [true,256,256,0]
  [true,120,120,0]
  [true,120,120,0]
  [true,1,1,0]

Whatever may hide an execution keeps it from being complete, unless the user has asked for that bound.

  $ gaps() { explore "$@" | jq -c 'del(.[1, 2])'; }
  $ for shape in counted writing timed dice; do gaps -- $shape 1; done
  [false,0,"counted-loop"]
  [false,0,"counted-loop"]
  [false,0,"lateness"]
  [false,0,"random-number"]
  $ for shape in counted writing; do
  >   a5des explore shapes.so --turns 3 --json -- $shape 1 | jq -c '[.complete, .exploration.assumptions[1].kind]'
  > done
  [true,"turns"]
  [true,"turns"]
  $ a5des explore shapes.so --time-budget 100ms --json -- add 14 | jq -c '[.complete, .stopped, .exploration.branches_left > 0]'
  [false,"time-budget",true]
  $ for seeds in 1..5 2..9 1..9; do a5des sweep shapes.so --strategy explore --seeds $seeds -j 2 --json -- add 3 | jq .complete; done
  false
  false
  true

A race that does not end the run makes plain accesses switch points. A bound on preemptions leaves out what needs more.

  $ gaps -- racy 2 | jq '.[1] > 0'
  true
  $ a5des explore shapes.so --memory sc --races off --vary preemptions=0,1 --json -- racy 2 |
  >   jq -c '[.complete, (.values[] | .verdicts.assertion > 0)]'
  [true,false,true]

A sleep orders nothing, within the bound on lateness. The failure replays and shrinks like any other.

  $ gaps --lateness 299ms -- hope 1
  [true,0]
  $ a5des explore shapes.so --memory sc --first-failure --save found.json --json -- hope 1 | jq -c '[.verdicts.assertion, .groups[0].repeats]'
  [1,true]
  $ a5des replay found.json --json | jq -c '[.verdict, .divergence]'
  ["assertion",null]
  $ a5des shrink found.json -o small.json --json | jq -c '.after | [.forced_switches, .early_timers]'
  [0,1]

Under tso, the kernel's look at a futex misses a store that is still in its buffer.

  $ cat > futex.c <<'END'
  > #include <linux/futex.h>
  > #include <pthread.h>
  > #include <stdatomic.h>
  > #include <sys/syscall.h>
  > #include <unistd.h>
  > static atomic_int ready, waiters;
  > static void *wake(void *u) {
  >   atomic_store_explicit(&ready, 1, ORDER);
  >   if (waiters) syscall(SYS_futex, &ready, FUTEX_WAKE, 1);
  >   return u;
  > }
  > int main(void) {
  >   pthread_t thread;
  >   pthread_create(&thread, NULL, wake, NULL);
  >   waiters++;
  >   while (!ready) syscall(SYS_futex, &ready, FUTEX_WAIT, 0, NULL);
  >   return pthread_join(thread, NULL);
  > }
  > END
  $ for order in release seq_cst; do
  >   a5des cc -O1 -DORDER=memory_order_$order futex.c -o futex.so
  >   a5des explore futex.so --memory tso --json | jq -c '[.complete, (.verdicts | keys)]'
  > done
  [true,["deadlock","pass"]]
  [true,["pass"]]

A row of passes holds only if it is complete.

  $ cat > rows.xml <<'END'
  > <scenario version="1" name="rows">
  >   <runner><case name="add"><program file="shapes.so" args="add 3"/></case></runner>
  >   <expect strategy="explore" verdict="pass"/>
  >   <expect strategy="explore" seeds="1..5" verdict="pass"/>
  > </scenario>
  > END
  $ a5des check rows.xml | grep -c 'line 4: the exploration is not complete: it needs more seeds'
  1

What it cannot do is refused.

  $ a5des explore shapes.so --memory weak -- add 2
  a5des: error: the memory model is weak, and explore has only sc and tso
    give --memory sc or --memory tso, or sweep with --strategy portfolio
  [2]
  $ a5des sweep shapes.so --preemptions 2
  a5des: error: --preemptions bounds an exploration, and the strategy is timed
    use `a5des explore`, or leave the option out
  [2]
