#!/usr/bin/env bash
# Runs `wsol_dist check` and the test suite on this machine's GPUs, and times training beside PyTorch.
# Usage: launch/gpu_check.sh [REFERENCE]
# With REFERENCE, a checkout of github.com/clovaai/wsolevaluation, the baseline is that code and not a plain rewrite.
set -euo pipefail
export WSOL_DEVICE=cuda
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
wsol_answer_help "$@"
baseline=()
if (($# > 0)); then
  [[ -e $1/wsol/method ]] || wsol_fail "usage: $0 [REFERENCE], a checkout of github.com/clovaai/wsolevaluation"
  baseline=(--reference "$(realpath "$1")")
fi

wsol_activate
WSOL_TEST_PYTHON=$(wsol_environment python <"$WSOL_ROOT/launch/environment-python.yml")/bin/python
export WSOL_TEST_PYTHON
# The baseline runs on PyTorch's own wheels, which have CUDA. Once they are there, pip needs no network.
pytorch=$WSOL_CACHE_DIR/pytorch-cuda
[[ -e $pytorch/bin/pip ]] || "$WSOL_TEST_PYTHON" -m venv "$pytorch"
"$pytorch/bin/pip" install --quiet --disable-pip-version-check torch==2.10.0 torchvision==0.25.0 \
  'opencv-python-headless==4.13.*' munch
wsol_build all
wsol_has_gpu || wsol_fail "all is set up and built, but nvidia-smi lists no GPU; run this again on a GPU node"
nvidia-smi --list-gpus

export WSOL_SHARE_GPU=1 # Two ranks must work on a machine with one GPU.

failed=()
check() {
  echo "== $1"
  "${@:2}" || failed+=("$1")
}
field() { cmake -DFILE="train_log/$1/result.json" -DKEY="$2" -P "$WSOL_ROOT/cmake/PrintJson.cmake"; }

learns_on() {
  mpirun -np "$1" wsol_dist --dataset Shapes --architecture tiny --epochs 5 --lr_decay_frequency 5 --device cuda \
    --experiment_name "ranks_$1" --override_cache &&
    awk -v model="$(field "ranks_$1" localization)" -v centre="$(field centre localization)" \
      'BEGIN { exit !(model >= centre + 15) }'
}

mkdir -p "$WSOL_BUILD_DIR/gpu_check"
cd "$WSOL_BUILD_DIR/gpu_check"
[[ -e metadata/Shapes ]] || wsol_data demo
wsol_dist evaluate --dataset Shapes --baseline center --output train_log/centre/result.json
check "wsol_dist check on one rank" wsol_dist check --device cuda
check "wsol_dist check on two ranks" mpirun -np 2 wsol_dist check --device cuda
check "One rank beats the centre baseline by 15 points" learns_on 1
check "Two ranks over NCCL do too" learns_on 2
check "The test suite" "$WSOL_ROOT/launch/test.sh" --parallel 1
check "Training beside PyTorch" "$pytorch/bin/python" "$WSOL_ROOT/bench/training/compare.py" \
  --program "$WSOL_BUILD_DIR/bin/training_bench" "${baseline[@]}" --device cuda \
  --cases resnet50-cam{,-tf32,-bf16} {resnet50-cam,deit_small-tscam}{-tf32,-bf16}-compiled data_wait

((${#failed[@]} == 0)) || wsol_fail "these checks failed:$(printf '\n  %s' "${failed[@]}")"
echo "The GPU checks passed"
