A user's own change to the core: fault=FILE.patch.

  $ export A5DES_CACHE=$PWD/cache
  $ change() { # NAME FILE SED-SCRIPT
  >   sed "$3" "$SOURCE/model/$2" | diff -u --label "a/model/$2" --label "b/model/$2" "$SOURCE/model/$2" - >> "$1"
  >   return 0
  > }
  $ verdicts() { a5des sweep random-graph --seeds 1..10 --json "$@" | jq -c '.verdicts | keys'; }

A harmless change passes and a bug fails, side by side.

  $ change harmless.patch core/scheduler.c 's/DUMMIES_PER_PASS = 8/DUMMIES_PER_PASS = 2/'
  $ change bug.patch core/tensormap.c 's/kind != RT_INPUT && kind != RT_INOUT/kind != RT_INOUT/'
  $ a5des sweep random-graph --seeds 1..10 --vary fault=harmless.patch,bug.patch --json | jq -c '[.values[].failures > 0]'
  [false,true]

A replay file holds the patch, and can be tried on another.

  $ a5des sweep random-graph --seeds 1..10 --set fault=bug.patch --first-failure --save bug.json --json > sweep.json
  [1]
  $ mv bug.patch moved.patch
  $ [ "$(a5des replay bug.json --json | jq -r .digest)" = "$(jq -r '.groups[0].digest' sweep.json)" ]
  $ a5des replay bug.json --target harmless.patch --search --runs 10 | tail -n 1
  The saved failure was not found in 10 runs...

An edited patch is built again. Other line ends, git's headers and other folders' names do not matter.

  $ { echo 'diff --git a/x b/x'; sed 's|^--- a/|--- /old/tree/|; s|^+++ b/|+++ new/|; s/$/\r/' moved.patch; } > harmless.patch
  $ verdicts --set fault=harmless.patch | grep -c -v '^\["pass"\]$'
  1

The host, and an orchestration function, see a structure at its new size. A scenario's patch lies beside it.

  $ mkdir mine
  $ change mine/larger.patch core/aicore.h 's/^struct rt_link {/&\n    RT_OWN_LINE char spare[4096];/'
  $ cat > mine/sizes.c <<'EOF'
  > #include <core/aicore.h>
  > #include <host/workload.h>
  > _Static_assert(__builtin_offsetof(struct rt_link, report) == 4096, "the patched header");
  > void aicpu_orchestration_entry(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
  > {
  >     rt_submit(rt, &(struct rt_task){RT_AIV(0), .block_count = 8});
  > }
  > EOF
  $ cat > mine/sizes.xml <<'EOF'
  > <scenario version="1"><platform file="a5"/><runner><case name="sizes">
  >   <runtime fault="larger.patch"/><orchestration file="sizes.c"/>
  > </case></runner></scenario>
  > EOF
  $ a5des run mine/sizes.xml --json | jq -r .verdict
  pass
  $ verdicts --set fault=mine/larger.patch
  ["pass"]

What cannot be used is refused.

  $ a5des run random-graph --set fault=missing.patch
  missing.patch: error: fault: cannot read the file: No such file or directory
    check the path, and that its folder exists
  [2]
  $ sed 's/^-.*RT_INOUT.*/-    if (older code)/' moved.patch > stale.patch
  $ a5des run random-graph --set fault=stale.patch
  stale.patch: error: fault: this patch does not apply: patching file model/core/tensormap.c; Hunk #1 FAILED at ...
    make it against the sources in .../share/a5des/runtime
  [2]
  $ sed 's|model/core/|model/engine/|' moved.patch > engine.patch
  $ a5des run random-graph --set fault=engine.patch
  engine.patch:1: error: fault: b/model/engine/tensormap.c is not in model/core, model/host or model/port
    make it with `git diff -- model/core model/host model/port`, or `diff -ru`
  [2]
  $ sed 's|model/core/|model/core/../../../|' moved.patch > outside.patch
  $ a5des run random-graph --set fault=outside.patch
  outside.patch:1: error: fault: b/model/core/../../../tensormap.c is not in model/core, model/host or model/port
    make it with `git diff -- model/core model/host model/port`, or `diff -ru`
  [2]
  $ a5des run random-graph --set fault=./sweep.json
  ./sweep.json: error: fault: this is no unified diff, or it changes nothing
    make it with `git diff -- model/core model/host model/port`, or `diff -ru`
  [2]
  $ change typo.patch core/heap.c 's/heap->tail = end;/heap->tail = rt_end();/'
  $ a5des run random-graph --set fault=typo.patch 2>&1 | grep -c 'heap.c:.*rt_end'
  1
