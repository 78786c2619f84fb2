The programs of the host-side failures are ordinary: the plain compiler builds them, and they run.
(tools/long/native-programs does the same for the C++ ones that are slow to compile.)

  $ native() { gcc -O1 -pthread -o program "$SOURCE/scenarios/programs/$1" -lstdc++ && shift && timeout 60 ./program "$@"; }
  $ native exit-race.c remedy=join
  1 passed
  $ native parallel-wall-time.c | grep -c '^worker .: dispatched'
  3
  $ gcc -shared -fPIC -o libkernel.so "$SOURCE/scenarios/programs/copied-libraries-kernel.c"
  $ KERNEL=./libkernel.so native copied-libraries.c bug=none
  $ native busy-neighbour.c
  $ native progress-contexts.cpp accept_either=1
  $ timeout 60 ./program ranks=1 always_queue=1
  rank 0: expected 1 move, counted 2
  [1]
  $ native drain-frees-slot-in-use.c fixed=1
  $ native orphan-worker-spins.c remedy=watch-parent
  $ native handshake.c 2 yield
  greet ...
  $ native finalize-then-destructor.cpp fixed=1
  1 passed
  $ (ulimit -c 0; ./program; echo $?) 2> /dev/null
  1 passed
  139
