With long kernels, more clusters shorten paged attention, although they lengthen its start-up. With
short ones something else is the bottleneck.

  $ small=(paged-attention --platform a5-fitted --set sequences=12 --set blocks=3)
  $ sweep() { a5des sweep "${small[@]}" "$@"; }
  $ sweep --seeds 1..2 --set kernel_time=1ms --vary clusters=8,16,36 --json |
  >   jq -c '.values[].makespan | [(.p50_ns / 1e6 | round), .bottleneck]'
  \[12,"(dependencies|AIC)"\] (re)
  [8,"dependencies"]
  [6,"dependencies"]
  $ a5des run "${small[@]}" --set kernel_time=100ns --json | jq -r .runtime.bottleneck
  schedulers

A sweep's makespans are those of its runs, whose digests the records do not change.

  $ small=(paged-attention --platform a5-fitted --set sequences=2 --set blocks=2)
  $ for seed in 1 2 3; do a5des run "${small[@]}" --set clusters=2 --seed $seed --json; done > runs.json
  $ sweep --set clusters=2 --seeds 1..3 --json > three.json
  $ jq -s --slurpfile sweep three.json '(map(.runtime.makespan_ns) | sort) as [$least, $median, $most] |
  >   $sweep[0].makespan | .min_ns == $least and .max_ns == $most and (.p50_ns - $median | fabs) <= $median / 200' runs.json
  true
  $ jq -s --slurpfile sweep three.json '(map(.steps) | add) == $sweep[0].steps' runs.json
  true

Runs that fail have none, and neither have those of a strategy that does not model a machine.

  $ sweep --set clusters=2 --seeds 1..2 --timeout 100us --json | jq -c '[.failures, .makespan]'
  [2,null]
  $ sweep --set clusters=2 --seeds 1..20 --strategy portfolio --json | jq -c '[.failures, .makespan]'
  [0,null]

Two --vary sweep each pair. Shards merge into the same report and the same plot.

  $ pairs() { sweep --seeds 1..4 --vary clusters=1,2,3 --vary schedulers=1,2 "$@"; }
  $ pairs --json --plot whole.svg --junit whole.xml > whole.json
  $ jq -c '.vary, (.values[1] | .value, .settings, .makespan.count)' whole.json
  "clusters, schedulers"
  "1, 2"
  {"clusters":"1","schedulers":"2"}
  4
  $ xmllint --xpath 'string(//testsuite[2]/@name)' whole.xml
  paged-attention clusters=1 schedulers=2
  $ grep -o 'class="node [a-z]*"' whole.svg | uniq -c
        6 class="node makespan"
  $ for i in 1 2; do pairs --json --shard $i/2 -j 2 > $i.json; done
  $ a5des merge 1.json 2.json --json --plot merged.svg | cmp - whole.json && cmp merged.svg whole.svg
  $ a5des merge whole.json | sed -n '/^Makespan/,$p' | sed -E 's/[0-9.]+ us/T/g' | tr -s ' ' | head -3
  Makespan of the runs that passed:
   clusters schedulers runs least median 90 % 99 % most bottleneck
   1 1 4 T T T T T schedulers
  $ jq '.values[0].makespan.bins = "12:x"' whole.json > damaged.json; a5des merge damaged.json
  damaged.json: error: a damaged sweep report: its parts do not add up
    run that shard again
  [2]

If a run fails, the plot has the rates too, and a failure names both values.

  $ sweep --seeds 1 --vary clusters=1,2 --vary timeout=100us,1s --plot both.svg | grep -A1 -m1 '^clusters='
  clusters=1 timeout=100us: timeout in 1 run: 100 % (95 % interval 20.7 to 100 %)
    seed 1: the whole run has reached its time limit
  $ grep -o 'class="node [a-z]*"' both.svg | uniq -c
        4 class="node rate"
        2 class="node makespan"

A report from before these keys still merges.

  $ sweep --seeds 1 --vary clusters=1,2 --json | jq 'del(.values[] | .settings, .makespan)' > old.json
  $ a5des merge old.json --json --plot old.svg | jq -c '.values[] | [.settings, .makespan]'
  [{"clusters":"1"},null]
  [{"clusters":"2"},null]

The task timeline has a row for every core, and a colour for each kernel.

  $ a5des run "${small[@]}" --set clusters=3 --task-timeline tasks.svg > /dev/null
  $ grep -cE '>AI[CV] [0-9]+<' tasks.svg
  9
  $ grep -oE '>(qk_matmul|softmax_prepare|pv_matmul|online_update)<' tasks.svg | sort -u | wc -l
  4
