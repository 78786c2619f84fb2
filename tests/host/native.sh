#!/bin/sh
# Usage: native.sh PROGRAM [RANDOM-GRAPHS]
# Runs every stock workload, and some random graphs, on real threads.
set -eu
program=$1

# The timeouts are wall-clock time, and a busy machine is not what this test is about.
run() {
    timeout 120 "$program" --reclaim-timeout=60s --scheduler-timeout=60s --deinit-timeout=60s \
        --tensor-timeout=60s "$@"
}

run --workload=vector --rounds=2
run --workload=bgemm --clusters=2 --batches=1
run --workload=paged-attention --clusters=2 --sequences=3 --blocks=6 --task-window=16 --heap=64KiB
run --workload=paged-attention-unroll --clusters=2 --sequences=2 --blocks=100
run --workload=spmd-multiblock-mix --clusters=4
run --workload=spmd-sync-start --clusters=6
for seed in $(seq "${2:-4}"); do
    run --workload=random --graph-seed="$seed"
done
