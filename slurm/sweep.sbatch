#!/usr/bin/env bash
# Runs a sweep: as a task of a job array its share of the trials, and otherwise all that is left and the final test.
#SBATCH --job-name=wsol-sweep
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=slurm/common.sh
source "${WSOL_SLURM_DIR:?submit this script with slurm/submit}/common.sh"

run_job wsol_dist sweep "$@" ${SLURM_ARRAY_TASK_ID:+--array_index "$SLURM_ARRAY_TASK_ID"}
