Signals and cancellation. Passing natively shows that these programs expect what Linux and glibc do.

  $ ln -s "$BUILD"/tests/guest/*.so .
  $ verdicts() { a5des sweep --json "$@" | jq -c .verdicts; }
  $ agree() {
  >   verdicts "$1" --seeds 1..30
  >   verdicts "$1" --seeds 1..150 --strategy portfolio --memory weak
  > }
  $ timeout 60 ./signals.so && agree signals.so
  {"pass":30}
  {"pass":150}
  $ timeout 60 ./cancellation.so && agree cancellation.so
  {"pass":30}
  {"pass":150}

glibc cancels with an unwinder of its own, which a guest's static one cannot follow natively.

  $ g++ -pthread -o unwinding "$SOURCE/tests/guest/programs/unwinding.cpp" && timeout 60 ./unwinding
  $ agree unwinding.so
  {"pass":30}
  {"pass":150}
