#!/usr/bin/env bash
# As run.sh, with a wsol_dist that sees a simulated GPU. It is for tests: tests/simulated/README.md says what it shows.
# Usage: launch/simulated.sh COMMAND...
set -euo pipefail
if (($# == 0)); then
  echo "usage: $0 COMMAND...    for example: $0 mpirun -np 2 wsol_dist --dataset CUB --device cuda" >&2
  exit 2
fi
WSOL_DEVICE=cpu
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
wsol_answer_help "$@"
wsol_activate "$@"
wsol_build programs simulated_wsol_dist
export PATH=$WSOL_BUILD_DIR/simulated:$PATH PYTHONPATH=$WSOL_ROOT/tests/simulated/python${PYTHONPATH:+:$PYTHONPATH}
exec "$@"
