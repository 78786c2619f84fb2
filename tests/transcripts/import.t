A run's own exports import again, with the same tasks, pairs and core rows.

  $ capture() {
  >   mkdir "$1" && a5des run "${@:2}" --deps "$1/deps.json" --swimlane "$1/chip_swimlane_records.json" >/dev/null
  > }
  $ capture vector vector
  $ capture attention paged-attention --set sequences=2 --set blocks=3 --set clusters=2 --set heap=64KiB
  $ capture written written-workload
  $ capture random random-graph --set tasks=60 --set graph_seed=1
  $ "$SOURCE/tests/workload/check-import" a5des vector attention written
  vector: 6 pairs (0 made explicit), 5 core rows
  attention: 34 pairs (0 made explicit), 24 core rows
  written: 16 pairs (0 made explicit), 27 core rows
  $ "$SOURCE/tests/workload/check-import" a5des random
  random: ... pairs (... made explicit), ... core rows

Allocations come back where they were, even without the swimlane.

  $ a5des import attention/deps.json -o - | grep -E '<(allocate|task name="r2t1[12]")'
            <allocate name="r1t0">
              <task name="r2t11" aiv="online_update">
            <allocate name="r1t1">
              <task name="r2t12" aic="qk_matmul">

Exporting changes no digest.

  $ diff <(a5des run vector --json | jq .digest) <(a5des run vector --deps other.json --json | jq .digest)

Files may be gzipped or pretty, with ids as numbers and keys that we do not know.

  $ a5des import vector -o - >plain.xml
  $ mkdir 'résultats 2' && cp vector/name_map* 'résultats 2'
  $ gzip <vector/chip_swimlane_records.json >'résultats 2/chip_swimlane_records.json.gz'
  $ jq '.note = {"by": [1]} | .tasks[].extra = 1' vector/deps.json |
  >   sed -E 's/": "([0-9]+)"/": \1/' | gzip >'résultats 2/deps.json.gz'
  $ a5des import 'résultats 2' -o - | diff - plain.xml

Kernel names stay text.

  $ rm vector/name_map*
  $ echo '{"level": 2, "callable_id_to_name": {"0": "a<b> \"${x}\" 加", "1": "same", "2": "same"}}' >vector/name_map_x.json
  $ a5des import vector -o named.xml --json | jq -c '[.name_map, .tasks, .added_edges]'
  ["vector/name_map_x.json",5,0]
  $ grep -o '<kernel name="[^"]*"' named.xml
  <kernel name="a&lt;b&gt; &quot;$${x}&quot; 加"
  <kernel name="same"
  <kernel name="same.2"
  $ a5des check named.xml | tail -1
  1 of 1 expectation held
  $ xmllint --noout --schema "$BUILD/share/a5des/schema/scenario.xsd" named.xml
  named.xml validates

The oldest layouts that hold tasks.

  $ cp "$SOURCE"/tests/workload/traces/* .
  $ a5des import deps-version-2.json --swimlane swimlane-joined.json -o old.xml
  graph:    deps-version-2.json (tasks: 3, explicit edges: 0)
  swimlane: swimlane-joined.json
  measured: makespan 17.0 us, kernel time 21.5 us
  wrote:    old.xml
  guessed:
    Kernels: the file names none for 3 tasks, so they follow the swimlane's rows.
    Blocks: the file gives no count for 3 tasks, so they follow the swimlane's rows.
    Device: a whole chip of 36 clusters.
    Kernel times: as the swimlane measured them, for 4 subtasks. If it is from a5sim, they are host times and say nothing of hardware.
    Left out, as upstream does not record them: sync start, async completion, and the orchestrator's tensor reads and writes.
  $ grep -E '<(kernel|task|in)' old.xml
          <kernel name="kernel3" id="3" time="12500ns"/>
          <kernel name="kernel4" id="4" time="3us"/>
          <task name="r0t0" aic="kernel3" time="12500ns">
            <inout tensor="x0[0:4, 4:8]"/>
          <task name="r0t1" aiv="kernel4" blocks="2" times="3us 3us">
            <inout tensor="x0[0:4, 0:4]"/>
          <task name="r0t2" aiv="kernel4" time="3us">
            <input tensor="x0[2:4, 6:8]"/>
  $ a5des run old.xml --deps old.json >/dev/null && jq -c '[.edges[] | [.pred, .succ]]' old.json
  [["0","2"]]

A scope that outgrows the default window gets a larger one.

  $ jq -n '{tasks: [range(16384) | {task_id: ., kernel_ids: [-1, -1, -1], block_num: 1}], edges: []}' >wide.json
  $ a5des import wide.json -o wide.xml | grep Limits
    Limits: the graph could outgrow the defaults, so task-window="32768,16384,16384,16384".

What cannot be imported is named, and leaves no file.

  $ a5des import vector/deps.json --swimlane attention -o no.xml
  attention/chip_swimlane_records.json: error: this file and vector/deps.json are from different runs: only the swimlane has task 85899345...
    give the swimlane of the same test case, or import without one
  [2]
  $ head -c 1000 vector/deps.json >cut.json && a5des import cut.json -o no.xml
  cut.json: error: the file is cut off
    copy it again, or capture it again and let the run finish
  [2]
  $ head -c 300 'résultats 2/deps.json.gz' >cut.json.gz && a5des import cut.json.gz -o no.xml
  cut.json.gz: error: the file is cut off
    copy it again, or capture it again and let the run finish
  [2]
  $ echo '{"version": 1, "edges": [[0, 1]]}' >first.json && a5des import first.json -o no.xml
  first.json:1: error: edges[0]: this is the first layout of deps.json, version 1, which holds no tasks
    capture it again with a simpler of 2026-05-13 or later
  [2]
  $ a5des import vector/chip_swimlane_records.json -o no.xml
  vector/chip_swimlane_records.json:3: error: aicore_tasks[0]: this is a swimlane file, which holds no graph
    name deps.json, and give this file with --swimlane
  [2]
  $ a5des import vector/deps.json --swimlane vector/deps.json -o no.xml
  vector/deps.json:1: error: tasks[0]: this is no swimlane file: its tasks have no times
    give chip_swimlane_records.json
  [2]
  $ sed 's/"INPUT"/"INPT"/' deps-version-2.json >typo.json && a5des import typo.json -o no.xml
  typo.json:7: error: tasks[2]: args[0]: unknown argument type "INPT"
    did you mean "INPUT"?
  [2]
  $ a5des import . -o no.xml
  .: error: the folder holds 5 graphs, such as ./attention/deps.json and ./random/deps.json
    name one case's folder
  [2]
  $ a5des import vector -o vector/deps.json
  vector/deps.json: error: the scenario would overwrite a file that it is from
    give -o another name
  [2]
  $ a5des import vector
  a5des: error: import needs a name for the scenario
    add -o SCENARIO.xml
  [2]
  $ test ! -e no.xml

A mistake in a written workload has its line and the loop's index.

  $ sed 's/16\*i + 16\]"/16*i + 17]"/' "$SOURCE/scenarios/written-workload.xml" >slip.xml && a5des run slip.xml
  slip.xml:29: error: <input tensor>: a slice's end is 65, and must be from 49 to 64 (where i = 3)
  [2]

A run without the runtime has no graph.

  $ a5des cc "$SOURCE/tools/bench/four_rounds.c" -o plain.so && a5des run plain.so --deps no.json >/dev/null
  no.json: error: the run has no task graph to write
    only a case with a <workload> or an <orchestration> has one, once its first round has begun
  [2]
