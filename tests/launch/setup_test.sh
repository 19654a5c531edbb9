#!/usr/bin/env bash
# The launch scripts, around a project that builds at once and a package manager that only records its calls.
# Usage: setup_test.sh CMAKE
# shellcheck source=tests/support/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/checks.sh"

mkdir tools release "a project" elsewhere
ln -s "$1" tools/cmake
for tool in bash cat chmod curl cut dirname env flock grep mkdir mv ninja nproc realpath rm sed sh sha256sum sleep tail \
  touch true; do
  ln -s "$(type -P $tool)" tools/
done
cp -r "$checkout"/{launch,environment.yml,CMakePresets.json} "a project"
cat >"a project/CMakeLists.txt" <<'PROJECT'
cmake_minimum_required(VERSION 3.25)
project(stand_in NONE)
add_custom_command(OUTPUT built COMMAND sh ${PROJECT_SOURCE_DIR}/build.sh DEPENDS build.sh VERBATIM)
add_custom_target(programs DEPENDS built)
PROJECT
echo "echo >>$PWD/builds; sleep 0.3; touch built" >"a project/build.sh"
cat >manager <<MANAGER
#!/usr/bin/env bash
echo "\${0##*/} \$*" >>$PWD/calls
mkdir -p "\$4/bin"
sleep 0.3
[[ -z \${UNSOLVABLE:-} ]] || { echo "nothing provides it"; exit 1; }
MANAGER
chmod +x manager
cp manager release/micromamba-linux-64

# run [NAME=VALUE]... -- COMMAND...: launch/run.sh with no other variable, and only the tools above.
run() {
  local variables=()
  while [[ $1 != -- ]]; do variables+=("$1") && shift; done
  env -i PATH="$scratch/tools" WSOL_CACHE_DIR="$scratch/cache" WSOL_MICROMAMBA_URL="file://$scratch/release" \
    "${variables[@]}" "$scratch/a project/launch/run.sh" "${@:2}"
}
forget() { rm -rf cache calls builds "a project/build"; }

expect_failure 2 'usage:' run --
for script in run demo test bundle gpu_check simulated; do
  expect_text "$(WSOL_CACHE_DIR=$scratch/cache "a project/launch/$script.sh" --help)" "launch/$script.sh"
done
[[ ! -e cache ]] || fail "--help set an environment up"
expect_failure 1 'expected cpu or cuda' run WSOL_DEVICE=gpu -- true
expect_failure 1 'set WSOL_CACHE_DIR to a folder with no space' run WSOL_CACHE_DIR= -- true
expect_failure 1 'cannot write in' run WSOL_CACHE_DIR="$scratch/manager/cache" -- true

# With no package manager, micromamba is downloaded, and runs only if it matches its checksum.
expect_failure 1 'cannot download micromamba' run -- true
for wrong in '' "$(sha256sum </dev/null)"; do
  echo "$wrong" >release/micromamba-linux-64.sha256
  expect_failure 1 'does not match its checksum' run -- true
done
[[ ! -e calls ]] || fail "an unchecked download was run"
sha256sum <manager | cut -c 1-64 >release/micromamba-linux-64.sha256
expect_failure 1 'nothing provides it' run UNSOLVABLE=1 -- true
rm calls
run -- true # The half-made environment is not taken for a whole one.
expect_text "$(cat calls)" 'micromamba create'

# A second call is silent, and leaves the folder, arguments, input and status to the command.
# shellcheck disable=SC2016 # The inner shell expands it.
expect_equal "the output" "$(cd elsewhere && echo input | run -- bash -c 'pwd; cat; echo "$0"' 'a  b' 2>&1)" \
  "$PWD/elsewhere"$'\ninput\na  b'
expect_failure 7 '' run -- bash -c 'exit 7'
expect_equal "the number of set-ups and builds" "$(wc -l <calls) $(wc -l <builds)" '1 1'

# Compiled objects are shared between environments only while their libraries are of the same versions.
cache_with() { # cache_with PACKAGE...
  local records
  records=$(echo cache/cpu-*/)conda-meta
  rm -rf "$records" && mkdir "$records"
  (cd "$records" && touch "${@/%/.json}")
  run -- env | grep '^CCACHE_NAMESPACE='
}
first_cache=$(cache_with fmt-12.1.0-a_0 libtorch-2.10.0-cpu_0)
expect_equal "the cache with another LibTorch" "$(cache_with fmt-12.1.0-b_1 libtorch-2.11.0-cuda_0)" "$first_cache"
[[ $(cache_with fmt-12.2.0-a_0 libtorch-2.10.0-cpu_0) != "$first_cache" ]] || fail "another fmt has the same cache"

# MPI is confined to this machine only where no other is meant.
transports() { run "$@" 2>&1 | grep '^OMPI_MCA_btl=' || true; }
expect_equal "the transports" "$(transports -- env)" OMPI_MCA_btl=self,sm
expect_equal "the transports in a job" "$(transports SLURM_JOB_ID=1 -- env)" ''
printf '#!/bin/sh\nenv\n' | tee tools/mpirun >tools/sbatch
chmod +x tools/{mpirun,sbatch}
expect_equal "the transports with hosts" "$(transports -- mpirun --hostfile=hosts)" ''
expect_equal "the transports that a job inherits" "$(transports -- sbatch job.sh)" ''
expect_equal "those from a shell of run.sh" "$(transports -- env SLURM_JOB_ID=1 "a project/launch/run.sh" env)" ''
expect_equal "the user's own transports" "$(transports OMPI_MCA_btl=self -- env)" OMPI_MCA_btl=self

cp "a project/build.sh" build.sh
echo 'exit 1' >"a project/build.sh"
expect_failure 1 'FAILED' run -- touch ran
[[ ! -e ran ]] || fail "a command ran after a failed build"
cp build.sh "a project/build.sh"

for name in conda mamba micromamba; do
  forget
  cp manager tools/$name
  callers=()
  for _ in 1 2 3 4 5 6; do
    run SLURM_JOB_ID=1 -- true 2>/dev/null &
    callers+=($!)
  done
  for caller in "${callers[@]}"; do wait "$caller"; done
  expect_equal "the calls for six ranks" "$(cut -d ' ' -f 1 calls) $(wc -l <builds)" "$name 1"
  expect_text "$(cat calls)" '--channel conda-forge libtorch=2.10.0=cpu'
done

# A GPU, or asking, chooses the CUDA environment.
expect_cuda() {
  forget
  run "$@" -- true
  [[ $(cat calls) == *\ libtorch=2.10.0=cuda* && $(cat calls) != *=cpu* ]] || fail "not CUDA's packages: $(cat calls)"
}
expect_cuda WSOL_DEVICE=cuda
printf '#!/bin/sh\necho "GPU 0: a card"\n' >tools/nvidia-smi
chmod +x tools/nvidia-smi
expect_cuda
