#!/usr/bin/env bash
# Scores a checkpoint or stored maps. There is nothing to save, so it gets no warning and may use all its time.
#SBATCH --job-name=wsol-evaluate
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=slurm/common.sh
source "${WSOL_SLURM_DIR:?submit this script with slurm/submit}/common.sh"

run_job wsol_dist evaluate "$@"
