#!/usr/bin/env bash
# Builds against the PyTorch that PYTHON imports, and writes an archive that runs anywhere beside that PyTorch.
# It needs no GPU. Usage: launch/bundle.sh --python PYTHON --output FILE.tar.xz
set -euo pipefail
export WSOL_DEVICE=cpu # For the compiler and the other libraries. CUDA comes with the PyTorch.
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
wsol_answer_help "$@"
most_mebibytes=56

usage() {
  echo "usage: $0 --python PYTHON --output FILE.tar.xz" >&2
  exit 2
}
python='' output=''
while (($# >= 2)); do
  case $1 in
  --python) python=$(type -P "$2") || wsol_fail "there is no program $2" ;;
  --output) output=$(realpath --canonicalize-missing "$2") ;;
  *) usage ;;
  esac
  shift 2
done
[[ $# == 0 && -n $python && $output == *.tar.xz ]] || usage
python=$(realpath --no-symlinks "$python") # A virtual environment is known by the link's own place.
describe_torch() { "$python" "$WSOL_ROOT/cmake/describe_torch.py" "$1"; }
torch_folder=$(describe_torch folder)
torch_version=$(describe_torch version)
cuda_version=$(describe_torch cuda)

build() {
  local options=(-DWSOL_TORCH_PYTHON="$python") headers
  if [[ -n $cuda_version ]]; then # NVIDIA's runtime wheels lack the compiler's headers, which theirs include.
    headers=$(printf 'dependencies:\n  - %s\n  - %s\n  - %s\n' "cuda-version=${cuda_version%%.*}" \
      cuda-crt-dev_linux-64 cuda-cccl_linux-64 | wsol_environment cuda-headers)/targets/x86_64-linux/include
    options+=(-DWSOL_CUDA_INCLUDES="$headers;$headers/cccl")
  fi
  WSOL_BUILD_DIR=$WSOL_ROOT/build/bundle-$(sha256sum <<<"$python $torch_version" | cut -c 1-10)
  wsol_configure "${options[@]}"
  wsol_build programs training_bench
  # The compiler also sees the environment's LibTorch, and would take from it a header that this PyTorch lacks.
  local foreign
  foreign=$(ninja -C "$WSOL_BUILD_DIR" -t deps | grep -E "${WSOL_PREFIX##*/}/(.*/)?include/(ATen|c10|torch)/" | sort -u) || true
  [[ -z $foreign ]] || wsol_fail "PyTorch $torch_version is not supported, since it lacks these headers:"$'\n'"$foreign"
}

# add_libraries FILE: copies the environment's libraries that FILE needs, and those that they need in turn. PyTorch's
# and the system's are left out.
add_libraries() {
  local name folder
  for name in $(patchelf --print-needed "$1"); do
    [[ ! -e $bundle/lib/$name && $name != lib@(torch|c10)* ]] || continue
    for folder in "$tools/lib" "$WSOL_PREFIX/lib"; do
      [[ -e $folder/$name ]] || continue
      install "$folder/$name" "$bundle/lib/$name"
      add_libraries "$bundle/lib/$name"
      break
    done
  done
}

add_programs() {
  local program
  install -D -t "$bundle/libexec" "$WSOL_BUILD_DIR"/bin/{wsol_dist,wsol_data,training_bench} \
    "$WSOL_PREFIX"/bin/{mpirun,prterun,prted}
  # MPI's plug-ins: PMIx's compression, and UCX's transports for shared memory and InfiniBand.
  install -D -t "$bundle/lib/pmix" "$WSOL_PREFIX"/lib/pmix/*.so
  install -D -t "$bundle/lib/ucx" "$WSOL_PREFIX"/lib/ucx/libuct_{cma,ib,ib_mlx5,rdmacm}.so.0
  for program in "$bundle"/libexec/* "$bundle"/lib/{pmix,ucx}/*; do add_libraries "$program"; done
  find "$bundle"/{lib,libexec} -type f -exec strip --strip-unneeded {} +
  # The build's search path would find this machine's PyTorch before the one that the wrapper has checked.
  # shellcheck disable=SC2016 # The loader expands it.
  patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$bundle"/libexec/{wsol_dist,wsol_data,training_bench}
  for program in "$bundle"/libexec/*; do install -D "$WSOL_ROOT/launch/bundle/program.sh" "$bundle/bin/${program##*/}"; done
  install "$WSOL_ROOT/launch/bundle/demo.sh" "$bundle/bin/wsol_demo"
  install "$WSOL_ROOT/launch/bundle/benchmark.sh" "$bundle/bin/wsol_benchmark"
}

add_data() {
  local shared=$bundle/share/wsol
  mkdir -p "$shared/bench" "$bundle/etc"
  cp -r "$WSOL_PREFIX"/share/{openmpi,prte,pmix} "$bundle/share"
  cp "$WSOL_PREFIX"/etc/{openmpi,prte,pmix}-mca-params.conf "$WSOL_PREFIX"/etc/prte{.conf,-default-hostfile} \
    "$WSOL_PREFIX/ssl/cacert.pem" "$bundle/etc"
  install -D -m 644 -t "$shared/fonts" "$WSOL_PREFIX/fonts/DejaVuSans.ttf"
  cp "$WSOL_ROOT/launch/bundle/fonts.conf" "$bundle/etc"
  cp -r "$WSOL_ROOT"/{docs,slurm,LICENSE,NOTICE,environment.yml,cmake/describe_torch.py} \
    "$WSOL_ROOT"/launch/{demo_steps,mpi_settings}.sh "$shared"
  cp "$WSOL_ROOT"/bench/training/*.py "$shared/bench"
  echo "$torch_version" >"$shared/torch_version"
}

wsol_activate
tools=$(wsol_environment bundle <"$WSOL_ROOT/launch/environment-bundle.yml")
PATH=$PATH:$tools/bin
echo "Bundling for PyTorch $torch_version in $torch_folder" >&2
build

bundle=$WSOL_BUILD_DIR/stage/wsol
rm -rf "$bundle"
add_programs
add_data
mkdir -p "${output%/*}"
trap 'rm -f "$output.part"' EXIT
tar --create --directory "${bundle%/*}" --owner 0 --group 0 wsol |
  xz --x86 --lzma2=preset=4 --threads "$WSOL_JOBS" >"$output.part"
bytes=$(stat --format %s "$output.part")
((bytes <= most_mebibytes << 20)) || wsol_fail "the bundle takes $((bytes >> 20)) MiB, over the limit of $most_mebibytes"
mv "$output.part" "$output"
echo "Wrote $output ($((bytes >> 20)) MiB), for PyTorch $torch_version"
