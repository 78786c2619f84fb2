What reports and pictures say of failures whose causes are known.

  $ cp "$BUILD/tests/view/failures.so" .
  $ lines() { sed -E 's/ \(step [0-9]+\)//; s/ \([A-Z]\)//g; s/failures.c:[0-9]+/L/g'; }
  $ agree() { "$SOURCE/tests/view/compare-outputs" "$@"; }

A hang leads with main and its whole stack, though an idle worker was the last to stop.

  $ a5des run failures.so -- idle-worker 40 | lines | sed -n '1p; /^  main: /,/^$/p' | uniq -c
        1 deadlock: main waits, and nobody is left who could wake it
        1   main: waits for semaphore reply
       41     await_reply (L)
        1     hang_beside_a_worker (L)
        1     main (L)
        1 

A runtime error leads with the line of the core that raised it, and sweeps group by that line.

  $ a5des run fatal-not-published --set fixed=1 | grep -A1 -m1 '(step'
    orchestrator: raised the error (step ...)
      await_producer (orchestrator.c:...)
  $ a5des sweep fatal-not-published --set fixed=1 --seeds 1..2 --json | jq -r '.groups[].places[]'
  await_producer (orchestrator.c:...)

A check that has gone stale is on the chain. The passing run shows what the check saw there.

  $ a5des sweep failures.so --strategy random --first-failure --save overdrawn.json -- overdraw >/dev/null
  [1]
  $ a5des replay overdrawn.json --explain --compare pass --json >both.json
  [1]
  $ jq -r '.explanation.findings[] | select(.kind == "stale-check").text' both.json | lines
  ... reads balance = 1.5, but ... writes balance = 0.5 before ... has acted on that.
  $ jq -c '.comparison.runs[] | [.verdict, (.explanation.events
  >   | map(select(.weight == "chain" and (.place | startswith("look_at"))) | [.variable, .value]))]' both.json
  ["assertion",[["balance","1.5"]]]
  ["pass",[["balance","1.5"],["balance","0.5"]]]

The shrinker words a value as the log does, and has tested what it calls the cause.

  $ a5des shrink overdrawn.json -o small.json --json | jq -c '.cause | [.kind, .tested, .origins[0].read.value]'
  ["order",true,"-0.5"]

Steps are nodes in their threads' subgraphs and edges have kinds, in a timeline and in the chain of
causes. One command writes several timelines.

  $ a5des replay overdrawn.json --timeline t.dot --timeline t.svg --graph g.dot >/dev/null
  [1]
  $ for file in t.dot g.dot; do
  >   gvpr 'E [kind == "outdated"] { print($.tail.class, ": ", $.tail.action, ", ", $.head.action); }
  >     E [kind == ""] { print("an edge has no kind"); }' $file
  > done
  chain: reads balance = 1.5, writes balance = 0.5
  chain: reads balance = 1.5, writes balance = 0.5
  $ gvpr 'N [step != ""] { graph_t own = isSubg($G, thread);
  >   print(thread, " ", own != NULL && isSubnode(own, $) != 0, " ", time_ns != ""); }' t.dot | sort -u
  ann 1 1
  bob 1 1
  main 1 1
  $ gvpr 'BEG_G { print(layout); }' g.dot
  dot
  $ grep -o 'xlink:title="[^"]*goes stale[^"]*' t.svg | lines
  xlink:title="..., step ...: reads balance = 1.5: a check that goes stale, in look_at_balance (L)

An overrun names the block by its allocation, with the offset. A misuse names both calls.

  $ a5des run failures.so --races off --explain -- overrun | lines | grep -E '^out|heap#'
  out-of-bounds: ... writes past the end of a heap block of 20 bytes
    ...: write of heap#1(L)+0x14
    main: allocated heap#1(L)
  ...
  $ a5des run failures.so --races off --explain -- misuse | lines | grep -E '^misuse|left$|left.$'
  misuse: ann uses a mutex that has been destroyed
    ann: misuses left
    bob: destroyed left
    ann locks left ... after bob destroyed left.

For each kind of failure, the text, the JSON and the picture name the same threads, lines and values.

  $ agree replay overdrawn.json
  $ for mode in deadlock use-after-free local crash 'idle-worker 1' overrun misuse; do
  >   agree run failures.so -- $mode || echo "in $mode"
  > done
