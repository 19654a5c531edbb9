# shellcheck shell=bash
# Sourced by the launch scripts: creates the pinned environment, puts it on PATH and builds the programs.
#
#   WSOL_CACHE_DIR       where environments and the compiler cache live (default: .cache in the checkout)
#   WSOL_DEVICE          cpu or cuda (default: cuda when this machine has a GPU)
#   WSOL_JOBS            parallel compilations (default: the number of cores, at most 16)
#   WSOL_PYTHON          the Python that runs a --method_file (default: launch/python.sh)
#   WSOL_MICROMAMBA_URL  a mirror of micromamba's release, for machines with no micromamba, mamba or conda

WSOL_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
WSOL_CACHE_DIR=$(realpath --canonicalize-missing --no-symlinks "${WSOL_CACHE_DIR:-$WSOL_ROOT/.cache}")
WSOL_JOBS=${WSOL_JOBS:-$(($(nproc) < 16 ? $(nproc) : 16))}
wsol_has_gpu() { [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]; }
WSOL_DEVICE=${WSOL_DEVICE:-$(wsol_has_gpu && echo cuda || echo cpu)}
WSOL_BUILD_DIR=$WSOL_ROOT/build/launch-$WSOL_DEVICE
# shellcheck source=launch/mpi_settings.sh
source "$WSOL_ROOT/launch/mpi_settings.sh"

wsol_fail() {
  echo "error: $*" >&2
  exit 1
}

# wsol_answer_help ARGUMENT...: if the first asks for help, prints the comment at the top of the script and exits.
wsol_answer_help() {
  [[ ${1:-} == @(-h|--help) ]] || return 0
  sed -n '1d; /^#/!q; s/^# \?//p' "$0"
  exit
}

# Prints the path of a program that can create conda environments, downloading micromamba if there is none.
wsol_package_manager() {
  local name
  for name in micromamba mamba conda; do
    type -P "$name" && return
  done
  local program=$WSOL_CACHE_DIR/bin/micromamba
  local part=$program.$HOSTNAME.$BASHPID
  local release=${WSOL_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0}
  if [[ ! -x $program ]]; then
    mkdir -p "${program%/*}"
    local digest
    { curl -fsSL -o "$part" "$release/micromamba-linux-64" &&
      digest=$(curl -fsSL "$release/micromamba-linux-64.sha256"); } ||
      wsol_fail "cannot download micromamba from $release; put micromamba, mamba or conda on PATH"
    if [[ $(sha256sum <"$part") != "${digest:0:64}  -" ]]; then
      rm "$part"
      wsol_fail "the micromamba downloaded from $release does not match its checksum"
    fi
    chmod +x "$part"
    mv "$part" "$program"
  fi
  echo "$program"
}

# wsol_environment NAME < SPECIFICATION: creates the environment unless it is complete, and prints its folder.
# The folder's name holds the specification's digest, so that a changed pin never alters the libraries of a running job.
wsol_environment() (
  specification=$(cat)
  prefix=$WSOL_CACHE_DIR/$1-$(grep '^ *- ' <<<"$specification" | sha256sum | cut -c 1-10)
  if [[ ! -e $prefix/.complete ]]; then
    [[ $prefix != *[[:space:]:,]* ]] ||
      wsol_fail "conda's compilers cannot live in '$WSOL_CACHE_DIR';" \
        "set WSOL_CACHE_DIR to a folder with no space, colon or comma in its path"
    { mkdir -p "$WSOL_CACHE_DIR" && touch "$prefix.lock"; } 2>/dev/null ||
      wsol_fail "cannot write in $WSOL_CACHE_DIR; set WSOL_CACHE_DIR to a folder of yours"
    exec 9>"$prefix.lock"
    flock 9 || true # Some cluster file systems have no locks; a single caller needs none.
    if [[ ! -e $prefix/.complete ]]; then
      manager=$(wsol_package_manager) || exit
      echo "Creating the $1 environment in $prefix (once)" >&2
      rm -rf "$prefix"
      mapfile -t packages < <(sed -n '/^dependencies:/,$ s/^ *- //p' <<<"$specification")
      # Our own micromamba keeps its gigabytes of packages beside the environments, away from the home quota.
      if [[ $manager == "$WSOL_CACHE_DIR"/* ]]; then export MAMBA_ROOT_PREFIX=$WSOL_CACHE_DIR/mamba; fi
      # A login node has no GPU driver, which CUDA's packages ask for.
      if [[ $1 == cuda || $1 == cuda-python ]]; then export CONDA_OVERRIDE_CUDA=12.9; fi
      "$manager" create --yes --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" \
        >"$prefix.log" 2>&1 </dev/null 9>&- ||
        wsol_fail "$(tail -n 30 "$prefix.log")"$'\n'"cannot create the $1 environment. If this node has no network," \
          "first run 'WSOL_DEVICE=$WSOL_DEVICE launch/run.sh true' on one that has"
      touch "$prefix/.complete"
    fi
  fi
  echo "$prefix"
)

# Prints the specification of WSOL_DEVICE's environment.
wsol_specification() {
  if [[ $WSOL_DEVICE == cpu ]]; then
    cat "$WSOL_ROOT/environment.yml"
  else
    grep -v -e '^#' -e libtorch= "$WSOL_ROOT/environment.yml"
    sed '1,/^dependencies:/d' "$WSOL_ROOT/launch/environment-cuda.yml"
  fi
}

# Prints a digest of the installed versions of environment.yml's packages. The compiler finds their headers with no option
# that ccache could see, so it must be told which environments may share objects. Code that uses LibTorch names its path.
wsol_library_digest() {
  local name
  sed -n '/^dependencies:/,$ s/^ *- \([^=]*\)=.*/\1/p' "$WSOL_ROOT/environment.yml" | grep -vx libtorch |
    while read -r name; do printf '%s\n' "$WSOL_PREFIX/conda-meta/$name"-[0-9]*.json; done |
    sed 's|.*/||; s/-[^-]*$//' | sha256sum | cut -c 1-10
}

# wsol_activate [COMMAND...]: puts the environment and the programs on PATH, and sets Open MPI up for COMMAND.
wsol_activate() {
  [[ $WSOL_DEVICE == @(cpu|cuda) ]] || wsol_fail "WSOL_DEVICE is '$WSOL_DEVICE'; expected cpu or cuda"
  WSOL_PREFIX=$(wsol_specification | wsol_environment "$WSOL_DEVICE") || exit
  export PATH=$WSOL_BUILD_DIR/bin:$WSOL_PREFIX/bin:$PATH
  export WSOL_PYTHON=${WSOL_PYTHON:-$WSOL_ROOT/launch/python.sh}
  export CCACHE_DIR=${CCACHE_DIR:-$WSOL_CACHE_DIR/ccache} CCACHE_BASEDIR=$WSOL_ROOT
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  CCACHE_NAMESPACE=$(wsol_library_digest)
  export CCACHE_NAMESPACE CCACHE_DEPEND=1
  wsol_set_up_mpi "$@"
}

# wsol_configure [CMAKE OPTION...]: configures the build folder, unless that was done for this environment.
# shellcheck disable=SC2120 # bundle.sh passes options.
wsol_configure() {
  [[ $(cat "$WSOL_BUILD_DIR/.environment" 2>/dev/null) != "$WSOL_PREFIX" ]] || return 0
  echo "Building in $WSOL_BUILD_DIR" >&2
  mkdir -p "$WSOL_BUILD_DIR"
  wsol_specification >"$WSOL_BUILD_DIR/environment.yml" # Installed with the programs.
  local options=(-DCMAKE_PREFIX_PATH="$WSOL_PREFIX" -DCMAKE_CXX_COMPILER="$WSOL_PREFIX/bin/g++"
    -DCMAKE_C_COMPILER="$WSOL_PREFIX/bin/gcc")
  if [[ $WSOL_DEVICE == cuda ]]; then
    # Named, so that a toolkit that the cluster has is not mixed in.
    options+=(-DCMAKE_CUDA_COMPILER="$WSOL_PREFIX/bin/nvcc" -DCMAKE_CUDA_HOST_COMPILER="$WSOL_PREFIX/bin/g++")
  fi
  cmake --fresh -S "$WSOL_ROOT" -B "$WSOL_BUILD_DIR" --preset developer "${options[@]}" "$@" \
    >"$WSOL_BUILD_DIR/configure.log" 2>&1 || wsol_fail "CMake failed: $(tail -n 40 "$WSOL_BUILD_DIR/configure.log")"
  echo "$WSOL_PREFIX" >"$WSOL_BUILD_DIR/.environment"
}

# wsol_build TARGET...: builds, quietly if all is up to date. Of many callers at once, one builds and the others wait.
wsol_build() (
  set -o pipefail
  mkdir -p "$WSOL_BUILD_DIR"
  exec 9>"$WSOL_BUILD_DIR/.lock"
  flock 9 || true
  wsol_configure
  ninja -C "$WSOL_BUILD_DIR" -j "$WSOL_JOBS" "$@" |
    sed -u '/^ninja: \(Entering directory\|no work to do\)/d; /Re-checking globbed directories\|Reading the commit/d' >&2
)
