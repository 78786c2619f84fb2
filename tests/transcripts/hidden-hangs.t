Hangs get a verdict with no option given, however busy the other threads are.

  $ a5des cc -O1 "$SOURCE/tests/engine/guest_hangs.c" -o hangs.so
  $ verdict() { a5des run hangs.so --json "$@" | jq -r '.verdict + ": " + .message'; }

Beside a heartbeat, the report leads with the thread that waits, and not with the one that joins it.

  $ verdict -- joined-waiter 100
  timeout: thread 2 has got no further in ... while threads only went round their loops; ...
  $ verdict --strategy random -- timed-waits 1
  timeout: main has got no further in ...
  $ verdict -- relock 1
  deadlock: main waits for a lock that it holds itself

A program that is only slow passes, whether it takes many short sleeps or one long one.

  $ verdict -- ten-minutes 1
  pass: 
  $ verdict -- two-hours 1
  pass: 

A cycle of locks is a deadlock even if the process would have left it behind.

  $ verdict -- unjoined-cycle 0
  deadlock: thread 1 is on a cycle of threads that wait for one another

Loops that yield, read the clock and keep statistics never repeat. When they wait for each other,
the report says how far they were followed, and lists both.

  $ verdict --strategy pct -- idlers 0
  livelock: thread [12] is still in its loop after [0-9]{6,} turns, and nobody can write what it polls (re)
  $ a5des run hangs.so -- idlers 0 | grep 'spins on'
    thread 1: spins on flags[1]
    thread 2: spins on flags[0]

Their statistics may be atomic.

  $ verdict -- atomic-idlers 0
  livelock: thread [12] is still in its loop after [0-9]{6,} turns, and nobody can write what it polls (re)
