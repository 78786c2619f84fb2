  $ cp "$BUILD/tests/cli/failures.so" . && a5des cc -O1 "$SOURCE/tests/cli/programs/endless.c" -o endless.so

A budget stops a run, whose printed command then stops at the same step. So does its replay file.

  $ a5des run endless.so --time-budget 50ms --json --save cut.json > run.json
  [1]
  $ jq -c '[.verdict, .message, [.waiting[].thread] - ["main"]]' run.json
  ["limit","the time budget ran out before the run ended",["thread 1"]]
  $ { jq .digest run.json; eval "$(jq -r .replay run.json) --json" | jq .digest; a5des replay cut.json --json | jq .digest; } | uniq | wc -l
  1
  $ a5des run failures.so --time-budget 1h -- pass > /dev/null

A sweep that finishes no run fails, and says where the threads stood.

  $ a5des sweep endless.so --time-budget 1ms --junit none.xml
  endless, seeds 1.. (timed), digest ...
  1 of 1 run failed: ...
  Not every seed was run: the time budget ran out.
  
  limit in 1 run: ...
    seed 1: the time budget ran out before any run had ended
  ...
  Seed 1 was cut off after ... steps and ... of virtual time
  ...
    main: blocked (join) in main (endless.c:22)
  ...
  [1]
  $ xmllint --xpath 'concat(//failure/@type, " ", count(/testsuites/@skipped))' none.xml
  limit 0

A run that takes no step is cut off too.

  $ a5des run failures.so --time-budget 50ms --json -- stepless | jq -r .message
  the time budget ran out before the run ended

One run that is far longer than the others fails the sweep. Every seed before it counts, and shards merge.

  $ for shard in 1 2; do
  >   a5des sweep endless.so --seeds 1..2000 --shard $shard/2 --time-budget 400ms --json --save-failures out -- rarely > $shard.json
  > done
  [1]
  $ jq -c '[.stopped, .verdicts.limit, .runs == .unfinished[0].seed, .unfinished[0].overdue]' 1.json
  ["time-budget",1,true,true]
  $ a5des merge 1.json 2.json --json > merged.json
  [1]
  $ jq -c '[.verdicts.limit, [.unfinished[] | .seed > 1000], (.groups | length)]' merged.json
  [2,[false,true],1]
  $ a5des replay "$(jq -r '.groups[0].saved' 1.json)" --json | jq -c '[.verdict, .divergence]'
  ["limit",null]

A sweep of short runs passes when its budget runs out.

  $ a5des sweep failures.so --time-budget 100ms --json -- pass | jq -c '[.failures, .runs > 0, [.unfinished[] | select(.overdue)]]'
  [0,true,[]]

Each failure that is reported has repeated in a fresh process.

  $ a5des sweep failures.so --seeds 1..300 --strategy portfolio --json -- dice | jq -c '[.groups[].repeats]'
  [true,true]

A scenario or a platform may come through a pipe, however often it is needed.

  $ dice=$SOURCE/tests/cli/dice.xml
  $ sed "s|failures.so|$PWD/&|" "$dice" | a5des check /dev/stdin | tail -n 1
  3 of 3 expectations held
  $ a5des sweep <(sed "s|failures.so|$PWD/&|" "$dice") --platform <(cat "$SOURCE/platforms/ci-runner.xml") \
  >   --seeds 1..3 --vary mode=pass,race --json | jq .runs
  6
