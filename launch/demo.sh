#!/usr/bin/env bash
# Sets up and builds if needed, draws two small datasets, trains the tiny network on each with 2 ranks, and prints the
# scores beside the centre baseline's and the paths of the runs' reports.
# Usage: launch/demo.sh [FOLDER]   (default: demo in the checkout)
set -euo pipefail
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
wsol_answer_help "$@"
wsol_activate
wsol_build programs
mkdir -p "${1:-$WSOL_ROOT/demo}"
cd "${1:-$WSOL_ROOT/demo}"

field() { cmake -DFILE="$1" -DKEY="$2" -P "$WSOL_ROOT/cmake/PrintJson.cmake"; }

# shellcheck source=launch/demo_steps.sh
source "$WSOL_ROOT/launch/demo_steps.sh"
