  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .
  $ shards() { for i in 1 2 3; do a5des sweep dice.xml "$@" --shard $i/3 --json > $i.json; done; }
  $ merges() {
  >   shards "$@"; a5des sweep dice.xml "$@" --json > whole.json
  >   a5des merge 3.json 1.json 2.json --json | cmp - whole.json && jq '.runs > 0' whole.json
  > }

Shards merge into exactly the unsharded report.

  $ merges --seeds 37..1234 --strategy portfolio --set mode=race
  true
  $ merges --seeds 1..2
  true
  $ merges --seeds 1..200 --vary strategy=timed,pct
  true
  $ merges --seeds 1..40 --first-failure
  true
  $ merges --seeds 1..1000
  true
  $ a5des sweep dice.xml --junit whole.xml > whole.txt
  [1]
  $ a5des merge ?.json --junit merged.xml > merged.txt
  [1]
  $ cmp whole.txt merged.txt && cmp whole.xml merged.xml

So do those of the shipped recipe for GNU parallel.

  $ JOBS=2 SHARDS=3 "$SOURCE/docs/examples/parallel/sweep.sh" out dice.xml --seeds 1..1000 > parallel.txt
  [1]
  $ cmp whole.txt parallel.txt && cmp whole.xml out/sweep.xml

Missing, doubled, mismatched and damaged shards are refused.

  $ a5des merge 2.json
  a5des: error: missing shards 1, 3 of 3
    name the report of every shard
  [2]
  $ cp 2.json again.json; a5des merge 1.json 2.json 3.json again.json
  again.json: error: shard 2/3 is doubled: 2.json holds it too
    name each shard once
  [2]
  $ other() { a5des sweep "$@" --json > other.json; a5des merge 1.json 2.json other.json 2>&1 | head -n 1; }
  $ other dice.xml --shard 3/4
  other.json: error: not of the same sweep as 1.json: it has another number of shards
  $ other dice.xml --shard 3/3 --seeds 1..999
  other.json: error: not of the same sweep as 1.json: it has other seeds
  $ other dice.xml --shard 3/3 --cpus 1
  other.json: error: not of the same sweep as 1.json: it has other options
  $ sed 's/"3ms"/"4ms"/' dice.xml > edited.xml; other edited.xml --shard 3/3
  other.json: error: not of the same sweep as 1.json: it has another scenario or other arguments
  $ a5des cc -O0 "$SOURCE/tests/cli/programs/failures.c" -o failures.so; other dice.xml --shard 3/3
  other.json: error: not of the same sweep as 1.json: it has another build of a guest
  $ jq '.failures = 0' 3.json > other.json; a5des merge 1.json 2.json other.json
  other.json: error: a damaged sweep report: its parts do not add up
    run that shard again
  [2]
  $ head -c 300 3.json > other.json; a5des merge 1.json 2.json other.json 2>&1 | grep -c 'cut-off'
  1
  $ a5des run dice.xml --json > other.json; a5des merge other.json
  other.json: error: not a sweep report
    its "format" is "a5des-run", and should be "a5des-sweep"
  [2]
