#!/usr/bin/env bash
# Runs each test here on a two-node SLURM of its own, all at once since they mostly wait. Usage: run.sh PROGRAM_FOLDER
set -euo pipefail
PATH=$(realpath "$1"):$PATH
cd "$(dirname "${BASH_SOURCE[0]}")"

tests=()
for test in ./*_test.sh; do
  ../../slurm/local_cluster.sh "$test" &
  tests+=($!)
done
status=0
for test in "${tests[@]}"; do wait "$test" || status=1; done
exit $status
