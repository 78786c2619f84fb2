`new` writes a scenario that runs, and overwrites nothing unasked.

  $ a5des new first.xml
  Wrote the scenario. Try: a5des run first.xml
  $ a5des check first.xml | tail -n 1
  2 of 2 expectations held
  $ a5des new first.xml
  first.xml: error: the file exists
    choose another name, or replace it with --force
  [2]
  $ a5des new | cmp - first.xml
  $ a5des new first.xml --platform a6 --force
  a5des: error: the platform file "a6" does not exist
    did you mean "a5"?
  [2]

A program and a platform are named as seen from the new file.

  $ mkdir 场景 src && cp "$SOURCE"/tests/formats/1/counter.c src
  $ cp "$(a5des list ci-runner --names)" mine.xml
  $ a5des new 场景/é.xml --program src/counter.c --platform mine.xml -- 'a "lock"'
  Wrote the scenario. Try: a5des run '场景/é.xml'
  $ grep 'file=' 场景/é.xml
    <platform file="../mine.xml"/>
        <program file="../src/counter.c" args="'a &quot;lock&quot;'"/>
  $ a5des run 场景/é.xml --json | jq -r .output
  counted 2
  
  $ a5des new src/counter.c --force
  src/counter.c: error: that is a name for a program, not for a scenario
    did you mean: a5des new test.xml --program src/counter.c
  [2]

`list` shows what ships, and what a scenario offers.

  $ a5des list
  Scenarios
  ...
    handshake-livelock  ...
  ...
  Platforms
    a5                 Ascend a5 hardware: 5 AICPU cores and 108 AICores for each device.
  ...
  $ a5des list --json | jq -r '(.scenarios + .platforms)[] | select(.description == "") | .name'
  $ a5des list faults --names | grep -x serial-handshake
  serial-handshake
  $ a5des list first.xml
  first.xml
    Say here what this scenario shows.
  
  Parameters
    cases=1       copies of the test case
    neighbours=0  busy threads of other jobs
    clusters=4    AICore clusters
  
  Expectations
    defaults              pass in every run
    cases=2 neighbours=2  pass in every run
  $ a5des list platfroms
  a5des: error: unknown topic "platfroms"
    did you mean "platforms"?
  [2]

Completion knows commands, options, their values, shipped names and parameters.

  $ . "$BUILD"/tools/packaging/a5des.bash
  $ tab() { COMP_WORDS=(a5des "$@") COMP_CWORD=$#; _a5des; echo "${COMPREPLY[*]}"; }
  $ tab swe; tab run --strat; tab run --memory t; tab run handshake-l; tab run --platform mac
  sweep
  --strategy
  tso
  handshake-livelock
  macos-runner
  $ tab run first.xml --set n; tab run --save fir
  neighbours=
  first.xml

The man page formats without a warning.

  $ MANWIDTH=100 man --warnings -l "$BUILD"/tools/packaging/a5des.1 | grep -c -e '^   a5des sweep ' -e '^ *--first-failure$'
  3
