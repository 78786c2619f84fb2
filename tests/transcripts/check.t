  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .
  $ mask() { sed -E 's/\([0-9,]+ of [0-9,]+\)/(M of N)/; s/seed [0-9]+/seed S/'; return "${PIPESTATUS[0]}"; }

Rows may each have a platform of their own.

  $ a5des check dice.xml > out; mask < out
  dice
    ok    defaults: runtime-error in 6 to 14 % of runs (M of N)
    ok    mode=pass slice=1ms: pass in every run (M of N)
    ok    on another platform: assertion in at least 1 run (M of N)
    skip  at length: pass in every run (only with --long)
  3 of 3 expectations held
  $ a5des check dice.xml --long -j 2 --json | jq -c '[.held, .failed, .skipped, .scenarios[0].rows[3].runs]'
  [4,0,0,2000]

Each way in which a row can fail names a seed and how to run it.

  $ sed '/<expect/d; $d' dice.xml > wrong.xml; cat >> wrong.xml << END
  > <expect name="all" seeds="1..100" verdict="pass"/>
  > <expect name="other" seeds="1..1000" verdict="runtime-error" rate="1%.."/>
  > <expect name="rare" seeds="1..100" set="mode=pass" verdict="pass" rate="..50%"/>
  > <expect name="output" set="mode=pass" verdict="pass" output="undone"/>
  > <expect name="report" set="mode=race" races="on" verdict="data-race" report="elsewhere.c"/>
  > </scenario>
  > END
  $ a5des check wrong.xml --junit check.xml > out
  [1]
  $ mask < out
  dice
    FAIL  all: pass in every run (M of N)
          line 14, seed S: verdict assertion
          Replay: a5des run wrong.xml --seed S
    FAIL  other: runtime-error in 1 to 100 % of runs (M of N)
          line 15, seed S: verdict assertion
          Replay: a5des run wrong.xml --seed S
    FAIL  rare: pass in 0 to 50 % of runs (M of N)
          line 16, seed S: one of too many that match
          Replay: a5des run wrong.xml --seed S --set mode=pass
    FAIL  output: pass in every run (M of N)
          line 17, seed S: the output lacks "undone"
          Replay: a5des run wrong.xml --seed S --set mode=pass
    FAIL  report: data-race in every run (M of N)
          line 18, seed S: its report lacks "elsewhere.c"
          Replay: a5des run wrong.xml --seed S --set mode=race --races on
  0 of 5 expectations held
  $ xmllint --xpath 'concat(/testsuites/@tests, " ", /testsuites/@failures)' check.xml
  5 5

A bad file is refused before any run.

  $ a5des check dice.xml missing.xml 2>&1 | head -n 1
  a5des: error: the scenario file "missing.xml" does not exist
