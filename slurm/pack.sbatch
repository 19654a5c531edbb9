#!/usr/bin/env bash
# Packs a dataset into shards. A requeued job keeps those that were finished.
#SBATCH --job-name=wsol-pack
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=slurm/common.sh
source "${WSOL_SLURM_DIR:?submit this script with slurm/submit}/common.sh"

run_job wsol_data pack "$@"
