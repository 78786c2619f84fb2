The picture of each failure in the manual fits a screen and names its cause.

  $ "$SOURCE/tools/pictures" . >/dev/null
  $ for file in *.svg; do
  >   height=$(xmllint --nonet --xpath 'string(/*/@height)' "$file")
  >   ((${height%pt} * 4 / 3 <= 900)) || echo "$file is too tall"
  > done
  $ says() { xmllint --nonet --xpath "//*[local-name()='text']/text()" "$1.svg" | grep -m1 -E "$2"; }
  $ says handshake-livelock 'threads wait for'
  ... threads wait for scheduler 0, which is still in greet_core (handshake.c:...
  $ says handshake-livelock 'compete'
  Up to 2,664 threads compete for a quota of 2 CPUs, and ... of the run's CPU time goes on spinning.
  $ says deinit-timeout 'gave up'
  scheduler ... gave up after waiting ... s for core ..., which was starved of CPU for ...
  $ says fatal-not-published 'It then'
  It then writes orchestrator.fatal = true (...), which no other thread ever reads.
  $ says exit-race ' after .* frees'
  log relay reads segment_table[...]... after main frees segment_table (...).
  $ says parallel-wall-time 'was ready'
  During dispatch, parent was ready to run, but went ... ms without a CPU (...).
  $ says progress-contexts 'comes from'
  rank ... reads outcome.moves = 2 (...). That value comes from Callback::Callback, during internal progress ...

For each of them, the text, the JSON and the picture name the same threads, lines and values.

  $ for file in *.svg; do
  >   seed=$(says "${file%.svg}" ', seed [0-9]+$' | grep -o '[0-9]*$')
  >   "$SOURCE/tests/view/compare-outputs" run "${file%.svg}" --seed "$seed" || echo "in $file"
  > done

Plain dot renders the hang's timeline without a warning.

  $ a5des run "$SOURCE/scenarios/handshake-livelock.xml" --timeline hang.dot --graph waits.dot >/dev/null
  [1]
  $ dot -Tsvg hang.dot waits.dot -O

The task graph has every task and dependency, and its critical path is one path.

  $ a5des run "$SOURCE/scenarios/vector.xml" --graph tasks.dot >/dev/null
  $ gc -ne tasks.dot | awk '{ print $1, $2 }'
  5 6
  $ gvpr 'BEG_G { int n, e; } N [class == "critical"] { n++; } E [class == "critical"] { e++; }
  >   END_G { print(n, " ", e); }' tasks.dot
  4 3

The rate plot has a point for each value.

  $ a5des sweep "$SOURCE/scenarios/exit-race.xml" --seeds 1..40 --vary remedy=none,join,lock \
  >   --plot rates.svg >/dev/null
  [1]
  $ grep -c 'class="node rate"' rates.svg
  3
  $ says rates '^0 of'
  0 of 40
