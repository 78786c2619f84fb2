Quotes, backslashes, angle brackets, newlines and Chinese stay text in every output.

  $ odd=$'a "b" \'c\' \\n <d>&]]> $(e) %s\n中文'
  $ mkdir "$odd" && cp "$BUILD/tests/cli/failures.so" "$odd/$odd.so"
  $ a5des run "$odd/$odd.so" --json --save "$odd.json" -- name "$odd" > run.json
  [1]
  $ jq --arg odd "$odd" -c '[.scenario, .evidence[0].thread, .milestones[-1].name, .message] | map(. == $odd)' run.json
  [true,true,true,true]
  $ jq --arg odd "$odd" '.output == $odd + "\n"' run.json
  true

The replay commands work when a shell is given them.

  $ sh -c "$(jq -r .replay run.json)" > run.txt
  [1]
  $ grep -c "$(jq -r .digest run.json)" run.txt
  1
  $ sh -c "$(sed -n '/^Replay: /,$p' run.txt | sed '1s/^Replay: //')" | cmp - run.txt
  $ sh -c "$(a5des replay "$odd.json" --json | jq -r .replay)" | grep -c "$(jq -r .digest run.json)"
  1

In a text report, a name never breaks a line.

  $ head -n 1 run.txt
  assertion: a "b" 'c' \n <d>&]]> $(e) %s\n中文

The same holds for sweeps and their files.

  $ a5des sweep "$odd/$odd.so" --seeds 1..3 --json --junit a.xml --save-failures "$odd" --no-shrink -- name "$odd" > sweep.json
  [1]
  $ test "$(xmllint --xpath 'string(//failure/@message)' a.xml)" = "$odd"
  $ test "$(xmllint --xpath 'string(//testsuite/@name)' a.xml)" = "$odd"
  $ a5des replay "$(jq -r '.groups[0].saved' sweep.json)" --json | jq -r .verdict
  assertion
  $ a5des merge sweep.json | grep -c '中文: .*中文 '
  1

Bytes that are no text, or that would steer a terminal, are replaced.

  $ a5des run "$odd/$odd.so" -- raw-name | sed -n 1p
  assertion: \x1b[2J �
  $ a5des sweep "$odd/$odd.so" --seeds 1..1 --json --junit a.xml -- raw-name | jq '.groups[0].message'
  "\u001b[2J �"
  $ xmllint --xpath 'string(//failure/@message)' a.xml
  �[2J �
