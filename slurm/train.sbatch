#!/usr/bin/env bash
# Trains and tests. The same command serves the first start and every later one.
#SBATCH --job-name=wsol-train
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=slurm/common.sh
source "${WSOL_SLURM_DIR:?submit this script with slurm/submit}/common.sh"

run_job wsol_dist train "$@" --resume
