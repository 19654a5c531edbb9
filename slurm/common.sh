# shellcheck shell=bash
# Sourced by slurm/submit and the batch scripts: reads the site's settings, and runs a program as a job.

WSOL_SLURM_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=slurm/site.sh
source "$WSOL_SLURM_DIR/site.sh"
if [[ -n ${WSOL_SITE:-} ]]; then
  WSOL_SITE=$(realpath --canonicalize-existing "$WSOL_SITE") || exit 2
  # shellcheck source=/dev/null
  source "$WSOL_SITE"
fi

use_programs() {
  [[ $SITE_PROGRAMS == checkout ]] || return 0
  # shellcheck source=launch/setup.sh
  source "$WSOL_SLURM_DIR/../launch/setup.sh"
  wsol_activate sbatch
}

say() { echo "$(date '+%F %T') job $SLURM_JOB_ID: $*"; }

requeue() {
  if ((${SLURM_RESTART_COUNT:-0} >= SITE_MAX_REQUEUES)); then
    say "unfinished, but SITE_MAX_REQUEUES ($SITE_MAX_REQUEUES) is reached; submit the same command to continue"
    exit 75
  fi
  say "requeueing"
  scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}" ||
    say "cannot requeue; submit the same command to continue"
  exit 75
}

# run_job PROGRAM COMMAND [FLAG...]: runs it on the job's ranks and exits with its status. SIGUSR1, which SLURM sends to
# this shell alone, is passed on, and the job is requeued if that leaves it unfinished. SIGTERM is not caught: it comes
# from scancel, which must not requeue, or from preemption, after which SLURM requeues.
run_job() {
  local launcher='' timer='' warned='' status
  trap 'warned=yes' USR1
  use_programs
  say "start $((${SLURM_RESTART_COUNT:-0} + 1)) of $1 $2, $SLURM_NTASKS ranks on $SLURM_JOB_NODELIST"
  if [[ ${SITE_LAUNCHER[0]} == *srun ]]; then
    export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} # Some releases of srun do not inherit it.
  else
    # mpirun starts one daemon a node through srun, which would confine it and all its ranks to one task's cores.
    unset SLURM_CPUS_PER_TASK SLURM_TRES_PER_TASK
  fi
  [[ -z $warned ]] || requeue
  "${SITE_LAUNCHER[@]}" -n "$SLURM_NTASKS" "$1" "$2" ${SITE_FLAGS[@]+"${SITE_FLAGS[@]}"} "${@:3}" &
  launcher=$!

  # Packing and the final test do not stop on a signal, and a job that reaches its limit is lost to the queue.
  trap 'say "not stopped in time; the last save stands"; requeue' ALRM
  while :; do
    if [[ -n $warned && -z $timer ]]; then
      say "warned of the time limit; stopping"
      kill -USR1 "$launcher" 2>/dev/null || true
      (sleep $((SITE_WARNING_SECONDS > 31 ? SITE_WARNING_SECONDS - 30 : 1)) && kill -ALRM $$) &>/dev/null &
      timer=$!
    fi
    wait "$launcher" && status=0 || status=$?
    kill -0 "$launcher" 2>/dev/null || break # A signal ends `wait` early.
  done
  wait "$launcher" && status=0 || status=$?
  [[ -z $timer ]] || kill "$timer" 2>/dev/null || true

  # A program dies of the signal if it has no handler: wsol_data, and any program in its first moments.
  if [[ -n $warned ]] && ((status == 75 || status == 128 + $(kill -l USR1))); then requeue; fi
  say "exit status $status"
  exit "$status"
}
