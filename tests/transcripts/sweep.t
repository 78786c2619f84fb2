  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .
  $ mask() { sed -E 's/digest .*/digest D/; s/[0-9][0-9.,]*/N/g; s/ +/ /g'; }

Failures are grouped by cause, whatever the numbers in their messages.

  $ a5des sweep dice.xml --seeds 1..5000 | mask
  $ a5des sweep dice.xml --seeds 1..5000 --json > all.json
  $ jq -c '[.runs, (.verdicts | keys), .failures == ([.groups[].count] | add), .failures + .verdicts.pass]' all.json
  $ jq -c '[.groups[] | [.verdict, (.rate * 50 | round), .interval[0] < .rate and .rate < .interval[1]]]' all.json

No failure is not a rate of 0.

  $ a5des sweep dice.xml --seeds 1..30 --set mode=pass | tail -n 1

--first-failure finds the lowest failing seed, and counts runs from the first seed.

  $ a5des sweep dice.xml --seeds 101..5000 --json | jq -c .first_failure > expected
  $ a5des sweep dice.xml --seeds 101..5000 --first-failure -j 2 --json > first.json
  $ jq -c .first_failure first.json | cmp - expected
  $ jq -c '[.failures, .runs == .first_failure.run, .first_failure.seed - .first_failure.run, .stopped]' first.json
  $ a5des sweep failures.so --first-failure -- deadlock | grep -c '^Cycle:'

--vary takes a parameter, even one that changes the platform, or an option.

  $ a5des sweep dice.xml --seeds 1..50 --races on --vary mode=pass,race --plot rate.svg | mask
  $ xmllint --noout rate.svg
  $ a5des sweep dice.xml --seeds 1..20 --vary slice=1ms,4ms --json | jq -c '[.runs, .vary, [.values[] | .value, .runs]]'
  $ a5des sweep failures.so --seeds 1..3 --vary cpus=1,4 --timeout 2500ms --json -- wait 1 4 | jq -c '[.values[].verdicts]'
  $ a5des sweep failures.so --seeds 1..2 --vary platform=ci-runner,two-pinned-cpus --json | jq -c .verdicts

JUnit has a failed test for each cause, and one passed test when there is none.

  $ a5des sweep dice.xml --junit failed.xml > /dev/null
  $ xmllint --xpath 'concat(/testsuites/@tests, " ", /testsuites/@failures, " ", (//failure)[1]/@type)' failed.xml
  $ xmllint --xpath 'string((//failure)[2])' failed.xml | grep -c '^Replay: a5des run dice.xml --seed'
  $ a5des sweep dice.xml --set mode=pass --junit passed.xml > /dev/null
  $ xmllint --xpath 'concat(/testsuites/@tests, " ", /testsuites/@failures)' passed.xml

Each cause gets a replay file and a shrunk one.

  $ a5des sweep dice.xml --seeds 1..300 --save-failures out --save first.replay --timeline first.dot --json > saved.json
  $ ls out | sed -E 's/-[0-9a-f]{8}-seed-[0-9]+//'
  $ for file in $(jq -r '.groups[] | .saved, .shrunk' saved.json); do a5des replay "$file" --json | jq -c '[.verdict, .divergence]'; done
  $ test "$(jq .seed first.replay)" = "$(jq .first_failure.seed saved.json)" && test -s first.dot
  $ a5des sweep dice.xml --seeds 1..3 --set mode=pass --save none.json > /dev/null; test ! -e none.json

A time budget ends a sweep that has no last seed.

  $ a5des sweep dice.xml --time-budget 100ms --json | jq -c '[.stopped, .seeds, .runs > 0]'

Progress shows only on a terminal.

  $ TERM=xterm script -qec 'a5des sweep failures.so --time-budget 400ms' /dev/null < /dev/null | grep -c 'a second: failures'
  $ a5des sweep failures.so --time-budget 300ms 2>&1 > /dev/null
