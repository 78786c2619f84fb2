The native program takes units, and one value for each ring.

  $ a5des-native --workload=vector --clusters=1 --heap=1MiB,512KiB,1024,1024 --scheduler-timeout=60s
  vector passed: rounds=1 tasks=5

A failure gives upstream's lines.

  $ a5des-native --workload=fatal --trigger=explicit --clusters=1
  FATAL(code=9): the workload gives up
  PTO2 runtime failed: orch_error_code=9 sched_error_code=0 runtime_status=-9
  error detail: orch_error_code=9 EXPLICIT_ORCH_FATAL - the orchestration function reported a fatal error
  error hint: the FATAL line above has its message
  runtime-error, status -9: EXPLICIT_ORCH_FATAL: the orchestration function reported a fatal error
  [1]

Bad usage names its cause.

  $ refused() { a5des-native "$@" 2>&1 | head -1; echo "${PIPESTATUS[0]}"; }
  $ refused
  Give --workload=NAME, or link in a function aicpu_orchestration_entry.
  2
  $ refused vector
  'vector' is not of the form --OPTION=VALUE.
  2
  $ refused --workload=vectors
  There is no workload 'vectors'.
  2
  $ refused --workload=vector --cluster=2
  There is no option --cluster.
  2
  $ refused --workload=vector --clusters=37
  --clusters: 37 is not from 1 to 36.
  2
  $ refused --workload=vector --clusters=
  --clusters: '' is not a whole number.
  2
  $ refused --workload=vector --rounds=99999999999999999999
  --rounds: '99999999999999999999' is not a whole number.
  2
  $ refused --workload=vector --deinit-timeout=1KiB
  --deinit-timeout: '1KiB' is not a whole number of ns, us, ms or s.
  2
  $ refused --workload=vector --task-window=12
  --task-window: 12 is not a power of two.
  2
  $ refused --workload=vector --task-window=4,8
  --task-window takes one value or 4, not 2.
  2
  $ refused --workload=vector --startup-spin=sleep
  --startup-spin: 'sleep' is not one of its keywords.
  2
  $ refused --workload=vector --blocks=2
  --blocks is for the workloads: paged-attention paged-attention-unroll.
  2
  $ refused --workload=vector --clusters=1 --hung-core=3
  --hung-core: the device has the cores 0 to 2.
  2

Every workload that the help lists exists, and the manual names every workload and setting.

  $ a5des-native --help | sed -nE 's/^  (--)?([a-z-]+)[= ].*/\2/p' > names
  $ wc -l < names
  41
  $ while read -r name; do grep -q "\`$name\`" "$SOURCE/docs/porting.md" || echo "$name"; done < names
  $ a5des-native --help | sed -nE 's/^  ([a-z][a-z-]+) .*/\1/p' | while read -r name; do
  >   a5des-native --workload="$name" --hung-core=107 2>&1 | grep -o 'There is no workload.*'
  > done | wc -l
  0
