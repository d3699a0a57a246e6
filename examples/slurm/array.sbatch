#!/bin/bash
# 100,000 scans in 20 shards. From the checkout: sbatch examples/slurm/array.sbatch /shared/scans
#SBATCH --job-name=motorforge
#SBATCH --array=0-19
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=00:30:00
set -euo pipefail

.venv/bin/motorforge generate "$1" --count "${2:-100000}" \
  --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --workers "$SLURM_CPUS_PER_TASK"
