# shellcheck shell=bash
# Sourced by the launch scripts: creates the pinned environment, puts it on PATH and builds the programs.
#
#   WSOL_CACHE_DIR  where environments and the compiler cache live (default: .cache in the checkout)
#   WSOL_DEVICE     cpu or cuda (default: cuda when this machine has a GPU)
#   WSOL_JOBS       parallel compilations (default: the number of cores, at most 16)

WSOL_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
WSOL_CACHE_DIR=${WSOL_CACHE_DIR:-$WSOL_ROOT/.cache}
WSOL_JOBS=${WSOL_JOBS:-$(($(nproc) < 16 ? $(nproc) : 16))}
if [[ -z ${WSOL_DEVICE:-} ]]; then
  if nvidia-smi --list-gpus &>/dev/null; then WSOL_DEVICE=cuda; else WSOL_DEVICE=cpu; fi
fi
WSOL_BUILD_DIR=$WSOL_ROOT/build/launch-$WSOL_DEVICE

wsol_fail() {
  echo "error: $*" >&2
  exit 1
}

# Prints the path of a program that can create conda environments, downloading micromamba if there is none.
wsol_package_manager() {
  local name
  for name in micromamba mamba conda; do
    type -P "$name" && return
  done
  local program=$WSOL_CACHE_DIR/bin/micromamba
  local release=${WSOL_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0}
  if [[ ! -x $program ]]; then
    mkdir -p "${program%/*}"
    local digest
    { curl -fsSL -o "$program.part" "$release/micromamba-linux-64" &&
      digest=$(curl -fsSL "$release/micromamba-linux-64.sha256"); } ||
      wsol_fail "cannot download micromamba from $release; put micromamba, mamba or conda on PATH"
    sha256sum --check --status <<<"${digest:0:64}  $program.part" ||
      wsol_fail "the micromamba downloaded from $release does not match its checksum"
    chmod +x "$program.part"
    mv "$program.part" "$program"
  fi
  echo "$program"
}

# wsol_environment NAME < SPECIFICATION: creates the environment unless it is complete, and prints its folder.
# The folder's name holds the specification's digest, so that a changed pin never alters the libraries of a running job.
wsol_environment() (
  specification=$(cat)
  prefix=$WSOL_CACHE_DIR/$1-$(grep '^ *- ' <<<"$specification" | sha256sum | cut -c 1-10)
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p "$WSOL_CACHE_DIR"
    exec 9>"$prefix.lock"
    flock 9 || true # Some cluster file systems have no locks; a single caller needs none.
    if [[ ! -e $prefix/.complete ]]; then
      manager=$(wsol_package_manager) || exit
      echo "Creating the $1 environment in $prefix (once)" >&2
      rm -rf "$prefix"
      mapfile -t packages < <(sed -n '/^dependencies:/,$ s/^ *- //p' <<<"$specification")
      "$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" \
        >"$prefix.log" 2>&1 || wsol_fail "cannot create the $1 environment: $(tail -n 30 "$prefix.log")"
      touch "$prefix/.complete"
    fi
  fi
  echo "$prefix"
)

wsol_activate() {
  case $WSOL_DEVICE in
    cpu) WSOL_PREFIX=$(wsol_environment cpu <"$WSOL_ROOT/environment.yml") ;;
    cuda)
      WSOL_PREFIX=$({ grep -v libtorch= "$WSOL_ROOT/environment.yml" && sed -n '/^dependencies:/,$p' \
        "$WSOL_ROOT/launch/environment-cuda.yml"; } | CONDA_OVERRIDE_CUDA=13.0 wsol_environment cuda)
      ;;
    *) wsol_fail "WSOL_DEVICE is '$WSOL_DEVICE'; expected cpu or cuda" ;;
  esac
  export PATH=$WSOL_BUILD_DIR/bin:$WSOL_PREFIX/bin:$PATH
  export CCACHE_DIR=${CCACHE_DIR:-$WSOL_CACHE_DIR/ccache} CCACHE_BASEDIR=$WSOL_ROOT
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

  if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
  # Open MPI otherwise gives each rank one core, which starves its loader threads.
  export PRTE_MCA_hwloc_default_binding_policy=${PRTE_MCA_hwloc_default_binding_policy:-none}
  # Outside a batch job all ranks share this machine, unless the caller names hosts.
  if [[ -z ${SLURM_JOB_ID:-}${PBS_JOBID:-}${LSB_JOBID:-} && " $* " != *\ -@(H|host|-host|hostfile|-hostfile)\ * ]]; then
    export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_btl=${OMPI_MCA_btl:-self,sm}
    export PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe}
  fi
}

# wsol_build TARGET...: configures when the environment is new to the build folder, and builds quietly if up to date.
wsol_build() (
  mkdir -p "$WSOL_BUILD_DIR"
  exec 9>"$WSOL_BUILD_DIR/.lock"
  flock 9 || true
  if [[ $(cat "$WSOL_BUILD_DIR/.environment" 2>/dev/null) != "$WSOL_PREFIX" ]]; then
    echo "Building in $WSOL_BUILD_DIR" >&2
    cmake --fresh -S "$WSOL_ROOT" -B "$WSOL_BUILD_DIR" --preset developer -DCMAKE_PREFIX_PATH="$WSOL_PREFIX" \
      -DCMAKE_CXX_COMPILER="$WSOL_PREFIX/bin/g++" -DCMAKE_C_COMPILER="$WSOL_PREFIX/bin/gcc" \
      >"$WSOL_BUILD_DIR/configure.log" 2>&1 || wsol_fail "CMake failed: $(tail -n 40 "$WSOL_BUILD_DIR/configure.log")"
    echo "$WSOL_PREFIX" >"$WSOL_BUILD_DIR/.environment"
  fi
  ninja -C "$WSOL_BUILD_DIR" -j "$WSOL_JOBS" "$@" |
    sed -u '/^ninja: \(Entering directory\|no work to do\)/d; /Re-checking globbed directories\|Reading the commit/d' >&2
)
