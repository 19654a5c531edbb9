#!/usr/bin/env bash
# Sets up, builds and runs the tests. Arguments go to ctest, for example: launch/test.sh -R metrics
set -euo pipefail
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
wsol_answer_help "$@"
wsol_activate
wsol_build all
if [[ -n ${WSOL_TEST_DATA:-} ]]; then WSOL_TEST_DATA=$(realpath "$WSOL_TEST_DATA"); fi
# Tests share the cores, so a thread or a rank that waits must not spin.
export OMP_WAIT_POLICY=passive OMPI_MCA_mpi_yield_when_idle=1
exec ctest --test-dir "$WSOL_BUILD_DIR" --parallel "$WSOL_JOBS" --output-on-failure "$@"
