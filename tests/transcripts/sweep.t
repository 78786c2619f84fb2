  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .
  $ mask() { sed -E 's/digest .*/digest D/; s/\b[0-9][0-9.,]*/N/g; s/ +/ /g; s/N [nu]s\b/T/g'; }

Failures are grouped by cause, whatever the numbers in their messages.

  $ a5des sweep dice.xml --seeds 1..5000 | mask
  dice, seeds N (timed), digest D
  N of N runs failed: N % (N % interval N to N %)
  
  Time from a case's start:
   milestone processes least mean most
   roll: start-up N T T T
  
  runtime-error in N runs: N % (N % interval N to N %)
   seed N: core N timed out
   in roll_dice (failures.c:N)
   Replay: a5des run dice.xml --seed N
  
  assertion in N runs: N % (N % interval N to N %)
   seed N: assertion failed: roll < N
   in roll_dice (failures.c:N)
   Replay: a5des run dice.xml --seed N
  $ a5des sweep dice.xml --seeds 1..5000 --json > all.json
  [1]
  $ jq -c '[.runs, (.verdicts | keys), .failures == ([.groups[].count] | add), .failures + .verdicts.pass]' all.json
  [5000,["assertion","pass","runtime-error"],true,5000]
  $ jq -c '[.groups[] | [.verdict, (.rate * 50 | round), .interval[0] < .rate and .rate < .interval[1]]]' all.json
  [["runtime-error",5,true],["assertion",1,true]]

Tests that only exit with a status are told apart by their last line.

  $ a5des sweep failures.so -- complain | grep '^  |' | mask
   | sum N is wrong
   | order N is wrong

A timeout has no failing line, so its group shows where the most awaited thread is.

  $ a5des sweep failures.so --seeds 1..2 --timeout 1s -- wait 100 | grep waiting | mask
   waiting in answer_or_poll (failures.c:N)

A cycle is a deadlock even beside threads that go on.

  $ a5des sweep failures.so --seeds 1..2 --json -- deadlock-beside-heartbeat | jq -c .verdicts
  {"deadlock":2}

No failure is not a rate of 0.

  $ a5des sweep dice.xml --seeds 1..30 --set mode=pass | tail -n 1
  0 of 30 runs failed: 0 % (95 % interval 0 to 11.4 %)

--first-failure finds the lowest failing seed, and counts runs from the first seed.

  $ a5des sweep dice.xml --seeds 101..5000 --json | jq -c .first_failure > expected
  $ a5des sweep dice.xml --seeds 101..5000 --first-failure -j 2 --json > first.json
  [1]
  $ jq -c .first_failure first.json | cmp - expected
  $ jq -c '[.failures, .runs == .first_failure.run, .first_failure.seed - .first_failure.run, .stopped]' first.json
  [1,true,100,"first-failure"]
  $ a5des sweep failures.so --first-failure -- deadlock | grep -c '^Cycle:'
  1

--vary takes a parameter, even one that changes the platform, or an option.

  $ a5des sweep dice.xml --seeds 1..50 --races on --vary mode=pass,race --plot rate.svg | mask
  dice, seeds N (timed), digest D
  N of N runs failed
  
   mode failed rate N % interval mean virtual time
   pass N of N N % N to N % T
   race N of N N % N to N % T
  
  Mean time from a case's start (and how many processes got there):
   mode pass race
   roll: start-up never T (N)
  
  mode=race: data-race in N runs: N % (N % interval N to N %)
   seed N: nothing orders a read by thread N after an earlier write by thread N
   in count (failures.c:N)
   Replay: a5des run dice.xml --seed N --set mode=race --races on
  $ xmllint --noout rate.svg
  $ a5des sweep dice.xml --seeds 1..20 --vary slice=1ms,4ms --json | jq -c '[.runs, .vary, [.values[] | .value, .runs]]'
  [40,"slice",["1ms",20,"4ms",20]]
  $ a5des sweep failures.so --seeds 1..3 --vary cpus=1,4 --timeout 2500ms --json -- wait 1 4 | jq -c '[.values[].verdicts]'
  [{"timeout":3},{"pass":3}]
  $ a5des sweep failures.so --seeds 1..2 --vary platform=ci-runner,two-pinned-cpus --json | jq -c .verdicts
  {"pass":4}

JUnit has a failed test for each cause, and one passed test when there is none.

  $ a5des sweep dice.xml --junit failed.xml > /dev/null
  [1]
  $ xmllint --xpath 'concat(/testsuites/@tests, " ", /testsuites/@failures, " ", (//failure)[1]/@type)' failed.xml
  2 2 runtime-error
  $ xmllint --xpath 'string((//failure)[2])' failed.xml | grep -c '^Replay: a5des run dice.xml --seed'
  1
  $ a5des sweep dice.xml --set mode=pass --junit passed.xml > /dev/null
  $ xmllint --xpath 'concat(/testsuites/@tests, " ", /testsuites/@failures)' passed.xml
  1 0

Each cause gets a replay file and a shrunk one.

  $ a5des sweep dice.xml --seeds 1..300 --save-failures out --save first.replay --timeline first.dot --json > saved.json
  [1]
  $ ls out | sed -E 's/-[0-9a-f]{8}-seed-[0-9]+//'
  assertion.json
  assertion.shrunk.json
  files
  runtime-error.json
  runtime-error.shrunk.json
  $ for file in $(jq -r '.groups[] | .saved, .shrunk' saved.json); do a5des replay "$file" --json | jq -c '[.verdict, .divergence]'; done
  ["runtime-error",null]
  ["runtime-error",null]
  ["assertion",null]
  ["assertion",null]
  $ test "$(jq .seed first.replay)" = "$(jq .first_failure.seed saved.json)" && test -s first.dot
  $ a5des sweep dice.xml --seeds 1..3 --set mode=pass --save none.json > /dev/null; test ! -e none.json
  a5des: note: no run failed, so none was saved or drawn

A time budget ends a sweep that has no last seed.

  $ a5des sweep dice.xml --time-budget 100ms --json | jq -c '[.stopped, .seeds, .runs > 0]'
  ["time-budget",{"first":1,"last":null},true]

Progress shows only on a terminal.

  $ TERM=xterm script -qec 'a5des sweep failures.so --time-budget 400ms' /dev/null < /dev/null | grep -c 'a second: failures'
  1
  $ a5des sweep failures.so --time-budget 300ms 2>&1 > /dev/null
