The programs in tests/guest/files print what their calls give. That is the same natively and simulated,
and no schedule makes them fail.

  $ ln -s "$BUILD"/tests/guest/{*.so,without_sockets} .
  $ verdicts() { a5des sweep --json "$@" | jq -c .verdicts; }
  $ for program in files polling sockets file_streams; do
  >   mkdir $program
  >   (cd $program; a5des run ../$program.so --json | jq -j .output) > simulated.txt
  >   (cd $program; verdicts ../$program.so --seeds 1..40 --strategy portfolio)
  >   (cd $program; : | timeout 60 ../$program.so) | diff - simulated.txt
  >   test "$(wc -l < simulated.txt)" -ge 10 || echo "$program printed too little"
  > done
  {"pass":40}
  {"pass":40}
  {"pass":40}
  {"pass":40}

Nothing that a guest does to files reaches the disk, by whatever path.

  $ mkdir -p disk/inside disk/outside; echo original | tee disk/inside/kept > disk/outside/kept
  $ cd disk/inside; ln ../outside/kept hard-link; ln -s ../outside/kept to-file
  $ ln -s "$PWD/../outside" to-folder; ln -s ../outside/absent to-nothing
  $ survey() { find .. -printf '%p %y %m %n %s %T@ %C@\n' | sort; cat kept ../outside/kept; }
  $ before=$(survey); verdicts ../../confined.so --seeds 1..3 -- changes_files
  {"pass":3}
  $ diff <(echo "$before") <(survey); cd ../..

Only the loopback can be reached, and no real socket is made for it: the kernel would kill the
process, as it does the native run.

  $ verdicts confined.so --seeds 1..3 -- seeks_a_network
  {"pass":3}
  $ verdicts confined.so --seeds 1..200 --strategy portfolio -- serves_past_its_backlog
  {"pass":200}
  $ (cd sockets; timeout 60 ../without_sockets ../sockets.so options 2>&1 > /dev/null) 2> /dev/null
  [159]
  $ ./without_sockets a5des run sockets.so --json | jq .verdict
  "pass"
  $ ./without_sockets a5des run confined.so --json -- seeks_a_network | jq .verdict
  "pass"

Limits give Linux's errors.

  $ verdicts confined.so --seeds 1..2 -- reaches_limits
  {"pass":2}

A hang names the calls and their sockets, and what the model lacks is named with its line.

  $ for case in both_send_first waits_for_nobody sends_to_nobody; do
  >   a5des run confined.so -- $case | grep -oE '^(deadlock|crash)|(send|accept) on socket .' | sort -u
  > done
  deadlock
  send on socket 3
  send on socket 4
  accept on socket 3
  deadlock
  crash
  $ a5des sweep confined.so --seeds 1..2 -- sets_unknown_option | grep -A1 -m1 'unsupported call'
  ...unsupported call: setsockopt of option 16 at level 1...
  ...sets_unknown_option (confined.c:...)
