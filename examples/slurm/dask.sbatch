#!/bin/bash
# 100,000 scans on a Dask cluster inside one job. From the checkout: sbatch examples/slurm/dask.sbatch /shared/scans
# A Dask scheduler runs code for whoever reaches its port, so use this on a network that you trust.
#SBATCH --job-name=motorforge
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00
set -euo pipefail
export OMP_NUM_THREADS=1
trap 'kill $(jobs -p)' EXIT

address=tcp://$(hostname):8786
.venv/bin/dask scheduler --host "$address" --no-dashboard &
srun .venv/bin/dask worker "$address" --nthreads 1 --no-dashboard &
.venv/bin/motorforge generate "$1" --count "${2:-100000}" --scheduler "$address"
