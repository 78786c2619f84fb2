  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .
  $ mask() { sed -E 's/\([0-9,]+ of [0-9,]+\)/(M of N)/; s/seed [0-9]+/seed S/'; return "${PIPESTATUS[0]}"; }

Rows may each have a platform of their own.

  $ a5des check dice.xml > out; mask < out
  $ a5des check dice.xml --long -j 2 --json | jq -c '[.held, .failed, .skipped, .scenarios[0].rows[3].runs]'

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
  $ mask < out
  $ xmllint --xpath 'concat(/testsuites/@tests, " ", /testsuites/@failures)' check.xml

A bad file is refused before any run.

  $ a5des check dice.xml missing.xml 2>&1 | head -n 1
