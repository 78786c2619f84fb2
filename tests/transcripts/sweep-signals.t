  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .

Prints the id of a sweep's worker, once that has run seeds for so many clock ticks.

  $ worker_of() {
  >   while kill -0 "$1"; do
  >     for worker in $(cat "/proc/$1/task/$1/children"); do
  >       ticks=$(cut -d ' ' -f 14 "/proc/$worker/stat" 2> /dev/null)
  >       [[ $worker != "${3-}" && $ticks -ge $2 ]] && echo "$worker" && return
  >     done
  >     sleep 0.01
  >   done
  > }
  $ test -e "/proc/$$/task/$$/children" || exit 80

A killed worker loses no seed.

  $ a5des sweep dice.xml --seeds 1..100000 --json > calm.json
  [1]
  $ a5des sweep dice.xml --seeds 1..100000 --json > rough.json 2> notes & sweep=$!
  $ kill -KILL "$(worker_of $sweep 3)"; wait $sweep
  [1]
  $ cat notes; cmp calm.json rough.json
  a5des: note: a worker was killed (SIGKILL); its seeds are run again

A seed that no worker survives is reported. Here each is killed in a loop that takes no step.

  $ a5des sweep failures.so --seeds 7..9 --json -- stepless > lost.json 2> notes & sweep=$!
  $ for _ in 1 2 3; do worker=$(worker_of $sweep 5 "$worker"); kill -KILL "$worker"; done; wait $sweep
  [70]
  $ tail -n 2 notes; jq -c '[.stopped, .runs]' lost.json
  a5des: error: the sweep stops at seed 7, on which every worker was killed
    try it alone: a5des run failures.so --seed 7 -- stepless
  ["error",0]

An interrupted sweep prints and saves what it has, and leaves no worker behind.

  $ a5des sweep dice.xml --seeds 1.. --json --junit a.xml --save-failures out > part.json & sweep=$!
  $ worker=$(worker_of $sweep 15); kill -INT $sweep; wait $sweep
  [130]
  $ test ! -e "/proc/$worker"
  $ jq -c '[.stopped, .runs > 0, .failures > 0]' part.json
  ["interrupt",true,true]
  $ xmllint --xpath 'string(//error/@message)' a.xml
  not every seed was run
  $ a5des replay "$(jq -r '.groups[0].saved' part.json)" --json | jq -r .verdict
  runtime-error
  $ a5des merge part.json
  part.json: error: this shard did not run all of its seeds
    run it again
  [2]
  $ a5des sweep dice.xml --seeds 1.. > part.txt & sweep=$!
  $ worker_of $sweep 3 > /dev/null; kill -TERM $sweep; wait $sweep
  [143]
  $ grep Not part.txt
  Not every seed was run: the sweep was interrupted.
