#!/usr/bin/env bash
# Sets up and builds if needed, draws two small datasets, trains the tiny network on each with 2 ranks, and prints the
# scores beside the centre baseline's and the paths of the runs' reports.
# Usage: launch/demo.sh [FOLDER]   (default: demo in the checkout)
set -euo pipefail
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
wsol_activate
wsol_build programs
mkdir -p "${1:-$WSOL_ROOT/demo}"
cd "${1:-$WSOL_ROOT/demo}"

field() { cmake -DFILE="$1" -DKEY="$2" -P "$WSOL_ROOT/cmake/PrintJson.cmake"; }

wsol_data demo
summary=$(printf '%-13s%-13s%8s%8s' Dataset Metric CAM Centre)
for dataset in Shapes ShapesMasks; do
  wsol_data pack --dataset $dataset
  # On the CPU, because a machine seldom has two GPUs to spare.
  mpirun -np 2 wsol_dist --dataset $dataset --architecture tiny --epochs 5 --lr_decay_frequency 5 --device cpu \
    --experiment_name $dataset --override_cache
  wsol_dist evaluate --dataset $dataset --baseline center --output $dataset-center.json >/dev/null
  result=train_log/$dataset/result.json
  summary+=$(LC_ALL=C printf '\n%-13s%-13s%8.1f%8.1f' $dataset "$(field $result metric)" \
    "$(field $result localization)" "$(field $dataset-center.json localization)")
done
printf '\n%s\n\n' "$summary"
wsol_dist report train_log/ShapesMasks
wsol_dist report train_log/Shapes
