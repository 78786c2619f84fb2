The cases of tests/cc/fibers.c do under the simulator what they do with glibc.

  $ verdicts() { a5des sweep --strategy portfolio --json "$@" | jq -c .verdicts; }
  $ ln -s "$BUILD/tests/cc/fibers.so" optimised
  $ gcc -pthread "$SOURCE/tests/cc/fibers.c" -lm -o native && timeout 60 ./native | tee native.txt
  1 2 3 4 5 6 7 8 -9 0.5
  3 turns
  at the top of a stack
  the last fiber ends the process
  $ timeout 60 ./optimised | cmp - native.txt
  $ a5des run optimised --json | jq -j .output | cmp - native.txt
  $ a5des-cc -O0 "$SOURCE/tests/cc/fibers.c" -o plain
  $ for guest in plain optimised; do verdicts $guest --seeds 1..24; done
  {"pass":24}
  {"pass":24}

A race is found on a fiber, and a report follows a fiber's frames.

  $ verdicts optimised --seeds 1..20 -- races
  {"data-race":20}
  $ a5des run plain -- fails_deeply | grep -Eo '(inner|outer) \(fibers.c' | uniq
  inner (fibers.c
  outer (fibers.c
