Slips on the command line get a cause, a remedy and status 2.

  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .
  $ a5des --version
  a5des 1.0.0
  machine model ..., strategies ...
  scenario format 1, replay format 1, report format 1
  the runtime core follows hw-native-sys/simpler at commit 6ebaf771
  $ a5des 2>&1 >/dev/null | head -n 1
  Usage: a5des COMMAND [OPTIONS] ...
  $ a5des swep
  a5des: error: unknown command "swep"
    did you mean "sweep"?
  [2]
  $ a5des --seed 3 run
  a5des: error: unknown option "--seed"
    the command comes first, as in `a5des run TARGET --seed 7`
  [2]
  $ a5des run
  a5des: error: run needs more arguments
    usage: a5des run TARGET [-- ARGS]
  [2]
  $ a5des run failures.so race
  a5des: error: unexpected argument "race"
    usage: a5des run TARGET [-- ARGS]
  [2]
  $ a5des run failures.so --sead 3
  a5des: error: run has no option "--sead"
    did you mean "--seed"?
  [2]
  $ a5des run failures.so -json
  a5des: error: run has no option "-json"
    did you mean "--json"?
  [2]
  $ a5des run failures.so --junit a.xml
  a5des: error: run has no option "--junit"
    it is an option of `a5des sweep`
  [2]
  $ a5des run failures.so --seed
  a5des: error: --seed needs a value
    write --seed N
  [2]
  $ a5des run failures.so --seed 1 --seed 2
  a5des: error: --seed is given twice
    keep the one that you mean
  [2]
  $ a5des run failures.so --seed -1
  a5des: error: --seed: "-1" is too small
    the least is 0
  [2]
  $ a5des run failures.so --json=yes
  a5des: error: --json takes no value
  [2]
  $ a5des run failures.so --timeout 600
  a5des: error: --timeout: the duration "600" has no unit
    add one, as in 600s or 600ms
  [2]
  $ a5des run failures.so --cpus 0
  a5des: error: --cpus: "0" is too small
    the least is 1
  [2]
  $ a5des run failures.so --memory week
  a5des: error: --memory: unknown value "week"
    did you mean "weak"?
  [2]
  $ a5des run failures.so --set a=1
  failures.so: error: a program has no parameter to set: a=1
    give its arguments after --, or write a scenario for it
  [2]
  $ a5des run dice.xml -- race
  dice.xml: error: a scenario takes no arguments after --
    set its parameters with --set NAME=VALUE
  [2]
  $ a5des run build/missing -- race
  a5des: error: the scenario file "build/missing" does not exist
    give a file's path, or a name that `a5des list` shows
  [2]
  $ a5des run dice.xml --set mode
  a5des: error: --set: "mode" sets no parameter
    write NAME=VALUE
  [2]
  $ a5des run dice.xml --set mod=race
  dice.xml: error: setting mod=race: unknown parameter "mod"
    did you mean "mode"?
  [2]
  $ a5des run dice.xml --from 1ms
  a5des: error: --from has no effect here
    add --timeline or --html or --log or --explain or --task-timeline
  [2]
  $ a5des run dice.xml --save no/such/folder.json
  no/such/folder.json: error: cannot write the file: No such file or directory
    check the path, and that its folder exists
  [2]
  $ a5des run dice.xml --json --save -
  a5des: error: --save and --json both write to standard output
    give --save a file
  [2]
  $ a5des run missing.so
  a5des: error: cannot read "missing.so": No such file or directory
    check the path
  [2]
  $ a5des run dice.xml --seeds 1..9
  a5des: error: run has no option "--seeds"
    it is an option of `a5des sweep`; did you mean "--seed"?
  [2]
  $ a5des sweep dice.xml --seeds 9..1
  a5des: error: --seeds: the range "9..1" is empty
    put the smaller end first: 1..9
  [2]
  $ a5des sweep dice.xml --shard 0/2
  a5des: error: --shard: "0/2" is no shard
    write I/N, with I from 1 to N and N at most 1,000,000
  [2]
  $ a5des sweep dice.xml --vary mode
  a5des: error: --vary: "mode" is not a name with values
    write NAME=A,B,C, with at most 1000 values
  [2]
  $ a5des sweep dice.xml --vary slise=1ms,2ms
  a5des: error: --vary: unknown parameter "slise"
    did you mean "slice"?
  [2]
  $ a5des sweep dice.xml --vary mode=dice,rice
  dice.xml:3: error: setting mode=rice: unknown value "rice"
    did you mean "dice"?
  [2]
  $ a5des sweep dice.xml --vary cpus=1,2 --cpus 3
  a5des: error: cpus is both set and varied
    give it only to --vary
  [2]
  $ a5des sweep dice.xml --vary cpus=1,2 --vary cpus=3
  a5des: error: cpus is varied twice
    give all of its values to one --vary
  [2]
  $ a5des sweep dice.xml --vary cpus="$(seq -s , 40)" --vary copies="$(seq -s , 40)"
  a5des: error: --vary: the values make more than 1000 pairs
    give fewer
  [2]
  $ a5des sweep dice.xml --vary cpus=1,2 --vary copies=1,2 --vary mode=pass
  a5des: error: --vary is given more than twice
    vary two at a time, and fix the others with --set
  [2]
  $ a5des sweep dice.xml --plot rate.svg
  a5des: error: --plot has nothing to plot the rate against
    sweep with --vary
  [2]
  $ a5des check failures.so
  failures.so: error: a program has no <expect> rows to check
    use `a5des sweep`, or write a scenario for it
  [2]

Options take their usual spellings, and keywords any letter case.

  $ a5des run --seed=0x10 --strategy PCT --timeout '1.5 s' --races=Off dice.xml --json | jq -r .replay
  a5des run dice.xml --seed 16 --timeout 1500ms --strategy pct --races off
  $ a5des sweep -j2 --seeds 1..1e2 dice.xml --json | jq .runs
  100

A lone seed is a sweep too. What may have been meant otherwise gets a note.

  $ a5des sweep dice.xml --seeds 1 --json | jq -c '[.runs, .seeds.first]'
  [1,1]
  $ a5des sweep dice.xml --seeds 100 --json | jq -c '[.runs, .seeds.first]'
  a5des: note: --seeds 100 is that one seed; for so many seeds, write 1..100
  [1,100]
  $ a5des run dice.xml --set mode=race --set mode=dice --json | jq -r .replay
  a5des: note: --set mode=race gives way to a later --set
  a5des run dice.xml --seed 1 --set mode=dice

An output never replaces an input or another output.

  $ ln -s dice.xml link.xml; a5des check dice.xml --junit link.xml
  link.xml: error: --junit would overwrite this input
    give --junit another name
  [2]
  $ a5des run dice.xml --save run.json --timeline ./run.json
  run.json: error: --save would overwrite the file of --timeline
    give --save another name
  [2]

A JSON file in a scenario's place is pointed to its command.

  $ a5des run dice.xml --save run.json > /dev/null; a5des run run.json
  run.json: error: this is JSON, not a scenario
    give a replay file to `a5des replay`, and a task graph to `a5des import`
  [2]

An orchestration that lacks its function is bad input, and no failure of the runtime.

  $ echo 'void orchestrate(void) {}' > misnamed.c
  $ echo '<scenario version="1"><runner><case><orchestration file="misnamed.c"/></case></runner></scenario>' > misnamed.xml
  $ a5des run misnamed.xml 2> errors
  [2]
  $ grep -c 'aicpu_orchestration_entry. not defined' errors
  1

A sweep saves the scenario that it ran, and does not read the file again. A pipe shows that.

  $ mkfifo once.xml; cat dice.xml > once.xml &
  $ timeout 60 a5des sweep once.xml --first-failure --save once.json > /dev/null
  [1]
  $ jq -r .scenario once.json | grep -c roll_dice
  1

A sweep exports the tasks of its first failure.

  $ a5des sweep orchestration --set manual_scopes=1 --seeds 1 --deps a.json --swimlane b.json > /dev/null
  [1]
  $ a5des run orchestration --set manual_scopes=1 --deps c.json --swimlane d.json > /dev/null
  [1]
  $ cmp a.json c.json && cmp b.json d.json && jq '.tasks | length > 0' a.json
  true

Every command has help with examples, within 100 columns.

  $ for command in $(a5des --help | sed -n '/^Commands:/,/^$/s/^  \([a-z+]*\) .*/\1/p'); do
  >   a5des "$command" --help > help && grep -q '^Examples:' help && a5des help "$command" | cmp - help &&
  >   ! grep '.\{101\}' help || echo "$command"
  > done

Output that cannot be written is not passed over.

  $ a5des run failures.so > /dev/full
  a5des: error: cannot write to standard output: No space left on device
    free some space, or use another place
  [2]

A crash of a5des itself is status 70, with a plain message.

  $ mkfifo slow.json; a5des replay slow.json & pid=$!; exec 3> slow.json; kill -SEGV $pid; wait $pid
  a5des: internal error: Segmentation fault
    this is a bug in a5des, not in the guest; please report it with the command and the output of `a5des --version`
  [70]
