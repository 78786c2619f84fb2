Slips on the command line get a cause, a remedy and status 2.

  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .
  $ a5des --version
  $ a5des 2>&1 >/dev/null | head -n 1
  $ a5des swep
  $ a5des --seed 3 run
  $ a5des run
  $ a5des run failures.so race
  $ a5des run failures.so --sead 3
  $ a5des run failures.so -json
  $ a5des run failures.so --junit a.xml
  $ a5des run failures.so --seed
  $ a5des run failures.so --seed 1 --seed 2
  $ a5des run failures.so --seed -1
  $ a5des run failures.so --json=yes
  $ a5des run failures.so --timeout 600
  $ a5des run failures.so --cpus 0
  $ a5des run failures.so --memory week
  $ a5des run failures.so --set a=1
  $ a5des run dice.xml -- race
  $ a5des run dice.xml --set mode
  $ a5des run dice.xml --set mod=race
  $ a5des run dice.xml --from 1ms
  $ a5des run dice.xml --save no/such/folder.json
  $ a5des run dice.xml --json --save -
  $ a5des run missing.so
  $ a5des sweep dice.xml --seeds 100
  $ a5des sweep dice.xml --seeds 9..1
  $ a5des sweep dice.xml --shard 0/2
  $ a5des sweep dice.xml --vary mode
  $ a5des sweep dice.xml --vary slise=1ms,2ms
  $ a5des sweep dice.xml --vary mode=dice,rice
  $ a5des sweep dice.xml --vary cpus=1,2 --cpus 3
  $ a5des sweep dice.xml --plot rate.svg
  $ a5des check failures.so

Options take their usual spellings, and keywords any letter case.

  $ a5des run --seed=0x10 --strategy PCT --timeout '1.5 s' --races=Off dice.xml --json | jq -r .replay
  $ a5des sweep -j2 --seeds 1..1e2 dice.xml --json | jq .runs

Every command has help with examples, within 100 columns.

  $ for command in $(a5des --help | sed -n '/^Commands:/,/^$/s/^  \([a-z+]*\) .*/\1/p'); do
  >   a5des "$command" --help > help && grep -q '^Examples:' help && a5des help "$command" | cmp - help &&
  >   ! grep '.\{101\}' help || echo "$command"
  > done

Output that cannot be written is not passed over.

  $ a5des run failures.so > /dev/full

A crash of a5des itself is status 70, with a plain message.

  $ mkfifo slow.json; a5des replay slow.json & pid=$!
  $ exec 3> slow.json; kill -SEGV $pid; wait $pid
