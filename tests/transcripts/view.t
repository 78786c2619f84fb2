The text outputs and the debugger, on failures whose causes are known.

  $ cp "$BUILD/tests/view/failures.so" .
  $ a5des sweep failures.so --strategy random --seeds 1..200 --first-failure --save lost.json \
  >   -- lost-update >/dev/null
  [1]

The log names variables, values and lines, and says which write a load saw.

  $ a5des replay lost.json --log --threads adder | grep -c 'loads counter = 0 .* add_one (failures.c:'
  2
  $ a5des replay lost.json --log --threads 'MA*' | grep counter | head -1
  ... main    loads counter = 1, from step ... lose_an_update (failures.c:...)
  $ a5des replay lost.json --log --from step:4 --to step:5 | grep -E '^ +[0-9]+ ' | awk '{ print $1 }' | head -2
  4
  5

A name cannot break a line of the log, or reach the terminal as an escape.

  $ a5des run failures.so --log -- bytes | grep ' frees '
  ... frees \x1b[2J\xff\xef\xbf\xbf ...

The timeline explains the lost update.

  $ a5des replay lost.json --timeline lost.dot >/dev/null
  [1]
  $ dot -Tplain lost.dot | grep -c 'overwrites a value that it never saw'
  2

It explains a stale read too.

  $ a5des sweep failures.so --strategy random --memory weak --seeds 1..500 --first-failure \
  >   --timeline stale.dot -- stale >/dev/null
  [1]
  $ grep -o 'bob loads counter = 0 (.*' <(dot -Tsvg stale.dot)
  bob loads counter = 0 (...) after ann stores counter = 42 (...), without having seen that write.</text>

Two runs part at the first line in which their logs differ.

  $ a5des replay lost.json --compare pass --timeline both.dot --json >both.json
  [1]
  $ jq -c '[.comparison.runs[].verdict]' both.json
  ["assertion","pass"]
  $ seed=$(jq -r '.comparison.runs[1].title' both.json | grep -oE 'seed [0-9]+' | cut -d' ' -f2)
  $ steps() { grep -E '^ +[0-9]+ +0\.' | cut -c1-8,23-; }
  $ a5des replay lost.json --log | steps >failing
  $ a5des run failures.so --strategy random --seed "$seed" --log -- lost-update | steps >passing
  $ [[ $(diff failing passing | awk 'NR == 2 { print $2 }') == $(jq .comparison.first_difference both.json) ]]
  $ dot -Tplain both.dot | grep -c 'the runs part here'
  2
  $ a5des replay lost.json --compare lost.json | grep 'The runs'
  The runs take the same steps in the same order.

The summary: 20 turns of 1 us, and a counter that reaches 5 of 64.

  $ a5des run failures.so --summary --json -- turns 10 >turns.json
  $ jq -c '.summary.groups[] | select(.name == "player") | [.threads, (.in_spans_ns / 1000 | floor)]' turns.json
  [2,20]
  $ jq -c '.summary.counters[]' turns.json
  {"name":"queue","high_water":5,"capacity":64,"smallest_size":8}
  $ a5des run failures.so --summary -- turns 10 | tail -2
    counter   high water   capacity   would do
    queue              5         64          8

The sizes that would do for the runtime's rings do, and a smaller window does not.

  $ vector() {
  >   echo "<scenario version='1'><runner><case name='c'><runtime clusters='2' $1/>
  >     <workload name='vector'/></case></runner></scenario>" >rings.xml
  >   a5des run rings.xml --summary --json
  > }
  $ vector '' >rings.json
  $ size() { jq "[4, (.summary.counters[] | select(.name | startswith(\"$1\")).smallest_size)] | max" rings.json; }
  $ vector "task-window='$(size task-window)' heap='$(size heap)' dep-pool='$(size dep-pool)'" | jq .verdict
  "pass"
  $ vector "task-window='$(($(size task-window) / 2))'" | jq .verdict
  "runtime-error"

gdb stops at the failing line, at a chosen step, at a crash and in a hang.

  $ debug() { a5des "$1" --gdb --gdb-arg=-batch --gdb-arg=-ex --gdb-arg=a5des-threads "${@:2}" 2>&1; }
  $ debug replay lost.json --gdb-arg=-ex --gdb-arg='print counter'
  ...
  Stopped at the failure (assertion: ...), in thread main.
  #... lose_an_update () at ...failures.c:...
  ...	    assert(atomic_load(&counter) == 2);
  The command a5des-threads lists the simulated threads.
  main: running
    #0  lose_an_update (failures.c:...)
    #1  main (failures.c:...)
  $1 = 1
  $ step=$(awk '/stores counter/ { print $1; exit }' failing)
  $ debug replay lost.json --break-at "$step" --gdb-arg=-ex --gdb-arg='print counter' \
  >   --gdb-arg=-ex --gdb-arg=continue
  ...
  ...	    atomic_store(&counter, seen + 1);
  ...
  main: blocked
    #0  run_both (failures.c:...)
  ...
  $1 = 0
  Stopped at the failure ...
  ...
  $ debug run failures.so -- crash | grep 'table->size'
  ...	    table->size = 1; ...
  $ debug run failures.so -- deadlock | grep pthread_mutex_lock
  ...	    pthread_mutex_lock(first == &left ? &right : &left);
  $ debug run failures.so -- turns 1 | grep 'no failing'
  The run passes, so there is no failing step: use --break-at STEP.

A step or a wait inside the C++ library is put down to the line that called it.

  $ cp "$BUILD/tests/view/never-notified.so" .
  $ a5des run never-notified.so --log --timeline never.dot --graph waits.dot >never.txt
  [1]
  $ grep -E 'starts thread|: (join|condition)' never.txt
  ... main      starts thread 1 ... main (never-notified.cpp:21)
  ... in await_news (never-notified.cpp:15): condition variable on news
  ... in main (never-notified.cpp:22): join
  $ cat never.dot waits.dot | grep std::
  [1]
  $ dot -Tplain never.dot | grep -c 'reads arrived = false'
  2
  $ debug run never-notified.so | grep 'wait(lock)'
  15	        news.wait(lock);

Bad options are refused, and leave no file.

  $ a5des replay lost.json --timeline t.jpg
  a5des: error: --timeline cannot write the format of "t.jpg"
    end the name with .svg, .png, .dot, or .json for Perfetto
  [2]
  $ a5des replay lost.json --timeline t.svg --from 2ms --to 1ms
  a5des: error: --from 2ms comes after --to 1ms
    swap them
  [2]
  $ a5des replay lost.json --timeline t.svg --from 12
  a5des: error: --from: ...
    give a time such as 1.5ms, or a step such as step:120
  [2]
  $ a5des replay lost.json --timeline t.svg --from 1h >/dev/null
  a5des: error: --from lies after the end of the run
    the run ends at ...
  [2]
  $ a5des replay lost.json --timeline t.json --threads adders >/dev/null
  a5des: error: --threads: no thread of this run matches "adders"
    did you mean "adder"?
  [2]
  $ ls t.* 2>/dev/null
  [2]

So is the earlier access of a race, in a run, a replay, a sweep and a timeline. The cause stays one.

  $ cp "$BUILD/tests/view/shared-vector.so" .
  $ a5des run shared-vector.so --json --save race.json --timeline race.dot > run.json
  [1]
  $ a5des sweep shared-vector.so --seeds 1..1 --json | jq '.groups[0]' > group.json
  $ a5des replay race.json --json | jq -sc 'map(.places | sort) | unique[]' - run.json group.json
  ["append (shared-vector.cpp:9)","main (shared-vector.cpp:17)"]
  $ jq -s 'map([.cause, .digest]) | unique | length' run.json group.json
  1
  $ grep -c 'std::' race.dot
  0
  [1]

Lines inside the library make no causes: there is the pair of the guest's own, and each of them alone.

  $ a5des sweep shared-vector.so --strategy random --seeds 1..100 --json | jq '.groups | length <= 3'
  true
