#!/usr/bin/env bash
# A bundle's wsol_demo: draws two small datasets, trains the tiny network on each with 2 ranks, and writes reports.
# Usage: wsol_demo [FOLDER]   (default: demo)
set -euo pipefail
if [[ ${1:-} == @(-h|--help) ]]; then exec sed -n '2,3s/^# //p' "$0"; fi
programs=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
PATH=$programs:$PATH
mkdir -p "${1:-demo}"
cd "${1:-demo}"

field() { python3 -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$2" <"$1"; }

# shellcheck source=launch/demo_steps.sh
source "$programs/../share/wsol/demo_steps.sh"
