#!/bin/sh
# Submits a sweep to Slurm as a job array, and a job that merges the shards once all have ended.
#
#   sweep.sh FOLDER TARGET [SWEEP OPTIONS] [-- ARGS]
#
# Run it in a folder that every node sees, with a5des on PATH. FOLDER gets each shard's report and
# log, then sweep.txt and sweep.xml (JUnit). SHARDS is the size of the array and CPUS the CPUs of
# each task. Set the partition, account and time limit as usual, in SBATCH_* variables.
set -eu

case ${1-} in
--shard)
    folder=$2
    shift 2
    # Status 1 is a simulated failure, and so a shard's work well done.
    a5des sweep --json --jobs "$SLURM_CPUS_PER_TASK" \
        --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" "$@" \
        > "$folder/shard-$SLURM_ARRAY_TASK_ID.json" || [ $? -eq 1 ]
    ;;
--merge)
    exec a5des merge "$2"/shard-*.json --junit "$2/sweep.xml"
    ;;
*)
    folder=$1
    mkdir -p "$folder"
    rm -f "$folder"/shard-*
    array=$(sbatch --parsable --job-name a5des-shard --array "1-${SHARDS:-16}" \
        --cpus-per-task "${CPUS:-1}" --output "$folder/shard-%a.log" "$0" --shard "$@")
    # After any end, so that a lost shard is named by merge and not waited for.
    sbatch --job-name a5des-merge --dependency "afterany:${array%%;*}" \
        --output "$folder/sweep.txt" "$0" --merge "$folder"
    ;;
esac
