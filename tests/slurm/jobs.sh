# shellcheck shell=bash
# Sourced by the SLURM tests, which run inside slurm/local_cluster.sh: the site's settings, and ways to watch a job.
# shellcheck source=tests/support/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/checks.sh"
# A job may still be writing to the scratch folder, so that is left for the cluster to remove once all have ended.
trap '(($? == 0)) || tail -n 40 "$scratch"/*.out' EXIT

export WSOL_SITE=$scratch/site.sh
cat >"$WSOL_SITE" <<'SITE'
SITE_GPU_JOBS=(--ntasks-per-node=2 --cpus-per-task=2)
SITE_PACK_JOBS=(--ntasks-per-node=1)
SITE_PROGRAMS=path
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Both nodes' ranks share a few cores.
export OMP_NUM_THREADS=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm,tcp UCX_MEM_EVENTS=no
SITE

# A stand-in for a program must run for a second before it exits. On several nodes, Open MPI 5.0.11's mpirun
# sometimes hangs if ranks end as soon as they start. The real programs wait for each other in MPI_Init.

submit() { "$checkout/slurm/submit" "$@"; }
log_of() { tr -d '\0' 2>/dev/null <"slurm-$1.out"; } # mpirun ends some messages with a null byte.
has_logged() { [[ $(log_of "$1") == *"$2"* ]]; }
has_ended() { [[ -z $(squeue --noheader --jobs="$1") ]]; }
warn() { scancel --batch --signal=USR1 "$1"; }

# await COMMAND...: waits until it succeeds, for as long as there is a job that could bring that about.
await() {
  local deadline=$((SECONDS + 400)) queue
  until "$@"; do
    ((SECONDS < deadline)) || fail "waited in vain for $*: $(squeue)"
    if queue=$(squeue --noheader) && [[ -z $queue ]]; then
      "$@" || fail "every job ended before $*" # The last one may have done it just now.
    fi
    sleep 0.2
  done
}

# expect_end JOB STATE RESTARTS
expect_end() {
  await has_ended "$1"
  local record
  record=$(scontrol show job "$1")
  expect_text "$record" "JobState=$2"
  expect_text "$record" "Restarts=$3"
}

has_restarted() { [[ $(scontrol show job "$1") == *Restarts=1* ]]; }

# preempt JOB: for a job of the partition "grace", and waits until it has put itself back in the queue.
preempt() {
  sbatch --quiet --partition=urgent --nodes=2 --exclusive --wrap=true
  await has_restarted "$1"
  expect_text "$(log_of "$1")" requeueing
}
