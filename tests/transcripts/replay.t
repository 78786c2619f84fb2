  $ mkdir project && cd project && cp "$SOURCE/tests/cli/dice.xml" "$SOURCE/tests/cli/programs/failures.c" .
  $ a5des cc -O1 failures.c -o failures.so
  $ outcome() { a5des replay "$@" --json | jq -c '[.verdict, .changes, .divergence.reason]'; return "${PIPESTATUS[0]}"; }

A replay exits as its run did.

  $ a5des run dice.xml --set mode=race --races on --save race.json > /dev/null
  [1]
  $ outcome race.json
  ["data-race",[],null]
  [1]
  $ a5des run dice.xml --set mode=pass --save pass.json > /dev/null
  $ outcome pass.json
  ["pass",[],null]
  $ a5des replay race.json | tail -n 1
  Replay: a5des replay race.json

It holds the scenario and the platform, so their files may go.

  $ cp "$SOURCE/platforms/two-pinned-cpus.xml" mine.xml
  $ a5des run dice.xml --platform mine.xml --set mode=race --races on --save mine.json > /dev/null
  [1]
  $ rm dice.xml mine.xml; outcome mine.json
  ["data-race",[],null]
  [1]

It finds its guest from another folder, when the two move together, and in another checkout.

  $ cd ..; cp project/race.json alone.json; outcome alone.json
  ["data-race",[],null]
  [1]
  $ mv project moved; outcome moved/race.json
  ["data-race",[],null]
  [1]
  $ (cd moved; outcome ../alone.json)
  ["data-race",[],null]
  [1]
  $ a5des replay alone.json 2>&1 | sed "s|$PWD/||"
  project/failures.so: error: cannot repeat the saved data-race: no such guest
    say with --target where "dice.xml" now is
  $ outcome alone.json --target moved/dice.xml
  ["data-race",[],null]
  [1]
  $ cd moved

A changed guest is named. If the run still repeats, that is all.

  $ sed 's/phase %c/stage %c/' failures.c > edited.c; a5des cc -O1 edited.c -o failures.so
  $ outcome race.json
  ["data-race",["the guest failures.so has changed"],null]
  [1]

If it does not, the status is 3, and the first step that differs is shown with its source line.

  $ sed 's/^    counter++;/    atomic_fetch_add(\&ready, 1);/' failures.c > edited.c; a5des cc -O1 edited.c -o failures.so
  $ a5des replay race.json > diverged.txt
  [3]
  $ head -n 3 diverged.txt | sed -E 's/step [0-9]+/step N/; s/c:[0-9]+/c:L/'
  note: the guest failures.so has changed
  diverged at step N: the saved run took another step
    thread 1: update of ready in count (edited.c:L)
  $ sed -n "$(sed -n 's/.*(edited.c:\([0-9]*\))/\1/p;3q' diverged.txt)p" edited.c
      atomic_fetch_add(&ready, 1);
  $ a5des cc -O1 failures.c -o failures.so

Another machine model is named too. The checksum is of the content, with sorted keys.

  $ seal() { jq --arg sum "$(jq -cSj 'del(.checksum)' "$1" | sha256sum | cut -c -64)" '.checksum = $sum' "$1"; }
  $ jq '.model_version = 0' race.json > old.json; seal old.json > sealed.json
  $ outcome sealed.json
  ["data-race",["the machine model was version 0 and is now version ..."],null]
  [1]

Line ends and layout do not matter. Damage does.

  $ jq -S --tab . race.json | sed 's/$/\r/' > crlf.json; outcome crlf.json
  ["data-race",[],null]
  [1]
  $ a5des replay old.json
  old.json: error: a damaged replay file: its checksum does not match its content
    copy it again, or save the run anew; replay files cannot be edited
  [2]
  $ head -c 500 race.json > cut.json; a5des replay cut.json 2>&1 | grep -c 'a cut-off replay file'
  1
  $ jq '.choices = "AAAA"' race.json > bad.json; seal bad.json > sealed.json; a5des replay sealed.json 2>&1 | grep -c 'damaged.*choices'
  1
  $ jq '.version = 2' race.json > future.json; a5des replay future.json
  future.json: error: a replay file of format version 2
    this a5des reads version 1; use the release that wrote the file
  [2]
  $ a5des replay failures.c 2>&1 | grep -c 'not a replay file'
  1

A write that fails spoils no old file.

  $ cp race.json kept.json; (ulimit -f 1; a5des replay pass.json --save kept.json 2>&1 > /dev/null | head -n 1)
  kept.json: error: cannot write the file: File too large
  $ cmp race.json kept.json; ls -A | grep -c kept
  1
