#!/usr/bin/env bash
# Sets up and builds if needed, then runs COMMAND in the caller's directory with the programs and mpirun on PATH.
# Usage: launch/run.sh COMMAND...    for example: launch/run.sh bash
set -euo pipefail
if (($# == 0)); then
  echo "usage: $0 COMMAND...    for example: $0 mpirun -np 2 wsol_dist --dataset CUB" >&2
  exit 2
fi
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
wsol_answer_help "$@"
wsol_activate "$@"
wsol_build programs
exec "$@"
