#!/bin/sh
# Shares a sweep out with GNU parallel, and prints the report of the whole.
#
#   sweep.sh FOLDER TARGET [SWEEP OPTIONS] [-- ARGS]
#
# FOLDER gets each shard's report and sweep.xml (JUnit). SHARDS is their number, and JOBS how many
# run at once. To use other machines that have a5des and the same files, name them to parallel:
#   PARALLEL='--sshlogin node1,node2 --workdir .' sweep.sh ...
set -eu
folder=$1
shift
shards=${SHARDS:-16}
mkdir -p "$folder"
rm -f "$folder"/shard-*

# A shard that finds a failure exits with 1, so the verdict is left to merge, which also refuses a
# shard that did not finish.
seq "$shards" | parallel --jobs "${JOBS:-100%}" --quote --results "$folder/shard-{}.report" \
    a5des sweep --json --shard "{}/$shards" "$@" > /dev/null || true

exec a5des merge "$folder"/shard-*.report --junit "$folder/sweep.xml"
