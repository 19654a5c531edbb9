#!/usr/bin/env bash
# Unpacks CPack's archive somewhere new, runs the main job from it, and builds another project against it.
# Usage: install_test.sh BUILD_FOLDER MPIRUN [THE OTHER PROJECT'S CMAKE OPTION...]
# shellcheck source=tests/support/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/checks.sh"
build=$1 mpirun=$2

cpack --config "$build/CPackConfig.cmake" -B packed
prefix="$PWD/a prefix"
mkdir "$prefix" work
tar -xzf packed/wsol-*.tar.gz -C "$prefix" --strip-components=1
cmake --install "$build" --prefix installed >/dev/null
expect_equal "the archive's list of files" "$(cd "$prefix" && find . | sort)" "$(cd installed && find . | sort)"

PATH=$prefix/bin:$PATH
cd work
expect_equal "the version" "$(wsol_dist --version)" "$("$build/bin/wsol_dist" --version)"
wsol_data demo --train_images 16 --val_images 4 --test_images 40 --image_side 64
"$mpirun" -np 2 wsol_dist --dataset Shapes --architecture tiny --epochs 1 --resize_size 72 --crop_size 64 --device cpu \
  --experiment_name run
expect_equal "the images tested" "$(json train_log/run/result.json images)" 40
commit=$(wsol_dist --version | awk '$1 == "commit" { print $2 }')
[[ -n $commit ]] || fail "--version names no commit"
expect_text "$(json train_log/run/result.json versions)" "$commit"
expect_failure 2 'usage:' "$prefix/share/wsol/slurm/submit"

cmake -S "$checkout/tests/install/consumer" -B ../consumer -Dwsol_ROOT="$prefix" "${@:3}" >/dev/null
! grep Torch_DIR ../consumer/CMakeCache.txt || fail "the package looks for LibTorch"
cmake --build ../consumer
[[ $(ldd ../consumer/score_maps) != *libtorch* ]] || fail "the evaluator needs LibTorch"
"$mpirun" -np 2 ../consumer/score_maps Shapes theirs.json
wsol_dist evaluate --dataset Shapes --baseline center --output ours.json
expect_equal "the other project's counts" "$(json theirs.json counts)" "$(json ours.json counts)"

# The loader looks in the prefix, which is what lets the archive work where the build's libraries are absent.
for program in wsol_dist wsol_data; do
  expect_text "$(LD_DEBUG=libs LD_TRACE_LOADED_OBJECTS=1 $program 2>&1)" "trying file=$prefix/bin/../lib/libc.so.6"
  [[ $(LD_DEBUG=libs LD_TRACE_LOADED_OBJECTS=1 "$build/bin/$program" 2>&1) != *"trying file=libc.so.6"* ]] ||
    fail "$program would load libraries from the current folder"
done
