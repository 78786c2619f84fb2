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
  $ refused vector
  $ refused --workload=vectors
  $ refused --workload=vector --cluster=2
  $ refused --workload=vector --clusters=37
  $ refused --workload=vector --clusters=
  $ refused --workload=vector --rounds=99999999999999999999
  $ refused --workload=vector --deinit-timeout=1KiB
  $ refused --workload=vector --task-window=12
  $ refused --workload=vector --task-window=4,8
  $ refused --workload=vector --startup-spin=sleep
  $ refused --workload=vector --blocks=2
  $ refused --workload=vector --clusters=1 --hung-core=3

Every workload that the help lists exists, and the manual names every workload and setting.

  $ a5des-native --help | sed -nE 's/^  (--)?([a-z-]+)[= ].*/\2/p' > names
  $ wc -l < names
  $ while read -r name; do grep -q "\`$name\`" "$SOURCE/docs/porting.md" || echo "$name"; done < names
  $ a5des-native --help | sed -nE 's/^  ([a-z][a-z-]+) .*/\1/p' | while read -r name; do
  >   a5des-native --workload="$name" --hung-core=107 2>&1 | grep -o 'There is no workload.*'
  > done | wc -l
