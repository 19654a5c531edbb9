#!/usr/bin/env bash
# A bundle's wsol_benchmark: times training beside plain PyTorch. Usage: wsol_benchmark [--device cuda] [--help]
set -euo pipefail
programs=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
PATH=$programs:$PATH
exec python3 "$programs/../share/wsol/bench/compare.py" --program "$programs/training_bench" "$@"
