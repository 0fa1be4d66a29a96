#!/bin/bash
# Runs "ogive search" on a Slurm cluster. Start it on the login node, with the search's own arguments:
#
#   SHARDS=32 ./search.sh data.csv --target y --candidates 50000 --dir run -o report.html
#
# ogive must be on the PATH, and the data and --dir on a file system that every node shares.
# The last job writes the result to ogive-search-JOB.out. Add your partition, time and memory here:
#SBATCH --job-name=ogive-search
#SBATCH --cpus-per-task=1
set -euo pipefail

case ${OGIVE_STEP:-submit} in
shard) exec ogive search "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" ;;
finish) exec ogive search "$@" ;;
esac

# A search has up to 13 rounds, each of which needs the results of the one before. An array gets at least one round
# further, and the last job trains whatever is left, so a failed shard or fewer PASSES cost only time.
job=
for _ in $(seq "${PASSES:-13}"); do
	job=$(OGIVE_STEP=shard sbatch --parsable --export=ALL --array="1-${SHARDS:-8}" --output=ogive-shard-%A-%a.out \
		${job:+"--dependency=afterany:$job"} "$0" "$@")
	job=${job%%;*} # without the name of the cluster
done
OGIVE_STEP=finish sbatch --export=ALL --output=ogive-search-%j.out ${job:+"--dependency=afterany:$job"} "$0" "$@"
