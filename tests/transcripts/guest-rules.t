The rules of stacks, heap blocks and locks. What keeps to them passes, natively too.

  $ ln -s "$BUILD"/tests/guest/*.so .
  $ verdicts() { a5des sweep --json "$@" | jq -c .verdicts; }
  $ timeout 60 ./rules.so
  $ verdicts rules.so --seeds 1..30 --strategy portfolio
  {"pass":30}

What breaks them has its verdict.

  $ for fault in $(grep -o 'CASE([a-z_]*' "$SOURCE/tests/guest/programs/breaches.c" | cut -c 6-); do
  >   a5des run breaches.so --json -- $fault | jq -r '"'$fault': \(.verdict): \(.message)"'
  > done
  one_byte_past: out-of-bounds: main writes past the end of a heap block of 13 bytes
  one_byte_before: out-of-bounds: main reads before the start of a heap block of 8 bytes
  long_fill: out-of-bounds: main writes past the end of a heap block of 100000 bytes
  shrunk: out-of-bounds: main writes past the end of a heap block of 180 bytes
  fresh_block: assertion: assertion failed: *block == 0
  dead_stack: use-after-free: main uses the stack of thread 1, which has ended
  small_stack: crash: thread 1 crashed with a segmentation fault: its stack has overflowed
  destroyed_mutex: misuse: main uses a mutex that has been destroyed
  destroys_held: misuse: main destroys a mutex that is held
  initialises_held: misuse: main initialises a mutex that another thread holds
  stranger_unlocks: misuse: thread 1 unlocks a mutex that another thread holds
  waits_unlocked: misuse: main unlocks a mutex that is free
  awaited_condition: misuse: main destroys a condition variable that another thread waits on
  destroyed_condition: misuse: main uses a condition variable that has been destroyed
  awaited_semaphore: misuse: main destroys a semaphore that another thread waits on
  destroyed_semaphore: misuse: main uses a semaphore that has been destroyed
  awaited_barrier: misuse: main initialises a barrier that another thread waits at
  fresh_barrier: misuse: main uses a barrier that has not been initialised
  others_read_lock: misuse: main unlocks a read-write lock that others hold
  destroyed_rwlock: misuse: main uses a read-write lock that has been destroyed
  reads_behind_writer: deadlock: main waits for a lock that it holds itself
  joins_twice: misuse: main uses the handle of a thread that has been joined
  leaves_dirt: pass: 

A seed finds nothing of what the last one left on its stack.

  $ verdicts breaches.so --seeds 1..20 -- leaves_dirt
  {"pass":20}

Misuse can be suppressed, and the call then does what glibc's does.

  $ printf 'mutex:unlock\nmutex:awaited_condition\n' > allowed.txt
  $ verdicts breaches.so --seeds 1..5 --suppressions allowed.txt -- stranger_unlocks
  {"pass":5}
  $ verdicts breaches.so --seeds 1..5 --suppressions allowed.txt -- awaited_condition
  {"deadlock":5}
