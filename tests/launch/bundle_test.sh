#!/usr/bin/env bash
# A bundle, unpacked elsewhere, with no network and with the environment that built it out of sight. Needs root.
# Usage: bundle_test.sh BUNDLE.tar.xz PYTORCH_BIN    where PYTORCH_BIN holds the python3 that it was built for
set -euo pipefail
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../launch/setup.sh"
archive=$(realpath "$1")
wsol_activate
# shellcheck source=tests/support/checks.sh
source "$WSOL_ROOT/tests/support/checks.sh"
mkdir -p "a folder" other/torch
tar -xf "$archive" -C "a folder"
path="$scratch/a folder/wsol/bin:$2:/usr/bin:/bin"

isolated() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare --mount --net bash -ec 'ip link set lo up; mount -t tmpfs none "$1"; exec env -i HOME="$PWD" PATH="$2" "${@:3}"' \
    isolated "$WSOL_PREFIX" "$path" "$@" 2>&1
}

isolated mpirun -np 2 wsol_dist check | tail -n 30
cp "$WSOL_ROOT/tests/method_file/awkward.py" .
isolated mpirun -np 2 wsol_dist check --method_file awkward.py | tail -n 1
isolated wsol_demo | tail -n 7
isolated wsol_dist figure demo/train_log/Shapes --output figure.pdf | tail -n 1
grep --quiet DejaVuSans figure.pdf || fail "the figure is not in the bundle's font"
# Compiling takes minutes, so those rows run here with the compiler turned off.
isolated TORCHDYNAMO_DISABLE=1 wsol_benchmark --batch_size 2 --steps 1 | tee benchmark.txt
expect_text "$(<benchmark.txt)" deit_small-tscam-compiled

printf '__version__ = "2.0.1"\ncuda = None\n' >other/torch/version.py
touch other/torch/__init__.py
expect_failure 2 "has 2.0.1" isolated PYTHONPATH="$scratch/other" mpirun -np 2 wsol_dist check
