# shellcheck shell=bash
# Sourced by slurm/submit and the batch scripts: reads the site's settings, and runs a program as a job.

WSOL_SLURM_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=slurm/enclosing_job.sh
source "$WSOL_SLURM_DIR/enclosing_job.sh"
# shellcheck source=slurm/site.sh
source "$WSOL_SLURM_DIR/site.sh"
if [[ -n ${WSOL_SITE:-} ]]; then
  WSOL_SITE=$(realpath --canonicalize-existing "$WSOL_SITE") || exit 2
  # shellcheck source=/dev/null
  source "$WSOL_SITE"
fi

use_programs() {
  case $SITE_PROGRAMS in
    checkout)
      # shellcheck source=launch/setup.sh
      source "$WSOL_SLURM_DIR/../launch/setup.sh"
      wsol_activate sbatch
      ;;
    path) ;;
    *) PATH=$SITE_PROGRAMS:$PATH ;;
  esac
}

say() { echo "$(date '+%F %T') job $SLURM_JOB_ID: $*"; }

this_job() { echo "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"; }

# job_fields NAME,...: prints what the controller knows of this job, with times in seconds.
job_fields() { SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$(this_job)" --Format="$1" 2>/dev/null; }

# Prints the number of ranks that the job asked for. Which options set SLURM_NTASKS differs between SLURM's releases.
# SLURM_TASKS_PER_NODE is the last resort, because for a job that has whole nodes it may count every core.
rank_count() {
  local count=${SLURM_NTASKS:-$(job_fields NumTasks | tr -d ' ')} entry
  if [[ ! $count =~ ^[1-9][0-9]*$ ]]; then
    count=0
    for entry in ${SLURM_TASKS_PER_NODE//,/ }; do # As in 4(x2),3.
      [[ $entry =~ ^([0-9]+)(\(x([0-9]+)\))?$ ]]
      count=$((count + BASH_REMATCH[1] * ${BASH_REMATCH[3]:-1}))
    done
  fi
  echo "$count"
}

# Prints the seconds that a preempted job has left of its grace time, and fails for any other job. The status is 2 if
# the controller does not answer.
grace_left() {
  local state start preemption end
  read -r state start preemption end < <(job_fields State,StartTime,PreemptTime,EndTime) || return 2
  # A running job shows as SIGNALING until its nodes have answered the signals that begin the grace time.
  [[ $state == RUNNING || $state == SIGNALING ]] || return 1
  [[ $preemption =~ ^[0-9]+$ ]] && ((preemption >= start)) && echo $((end - $(date +%s)))
}

# Prints a line once it runs, and ends when SLURM sends SIGTERM to the job's steps, as it does when a grace time begins.
# Neither this shell nor the ranks that mpirun starts on this node are in a step, so this one stands in for them.
run_idle_step() (
  step=(--jobid="$SLURM_JOB_ID" --nodelist="$SLURMD_NODENAME" --job-name=preemption-watch)
  forget_enclosing_job
  srun "${step[@]}" --overlap --nodes=1 --ntasks=1 --cpus-per-task=1 --mem=0 --gres=none --mpi=none \
    "$BASH" -c "trap '' USR1 USR2; echo running; exec sleep infinity"
)

# A busy controller lets squeue time out, so this asks until it has an answer or the job's shell has ended.
is_being_preempted() {
  until grace_left; do
    (($? == 2)) && kill -0 $$ || return 1
    sleep 3
  done
}

# Sends SIGUSR1 to the job's shell when a grace time begins. It asks the controller when the idle step ends, and also
# when it starts, since a SIGTERM before that reached nobody.
watch_for_preemption() {
  { run_idle_step </dev/null || true; echo ended; } | while read -r; do
    if is_being_preempted; then kill -USR1 $$; fi
  done
}

requeue() {
  # A preemption is no fault of the job's, so it is requeued however often that happens.
  if ((${SLURM_RESTART_COUNT:-0} >= SITE_MAX_REQUEUES)) && ! grace_left >/dev/null; then
    say "unfinished, but SITE_MAX_REQUEUES ($SITE_MAX_REQUEUES) is reached; submit the same command to continue"
    exit 75
  fi
  say "requeueing"
  scontrol requeue "$(this_job)" || say "cannot requeue; submit the same command to continue"
  exit 75
}

# prepare_launcher RANKS
prepare_launcher() {
  if [[ ${SITE_LAUNCHER[0]} == *srun ]]; then
    export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} # Some releases of srun do not inherit it.
    # A task that sees only its own GPU cannot open its peers' memory for NCCL. So the step asks for the job's GPUs as a
    # whole. --gpu-bind=none would do too, but in SLURM 22.05 it also shows the GPUs of other jobs.
    if [[ -n ${SLURM_GPUS_PER_TASK:-} ]]; then export SLURM_GPUS=$(($1 * ${SLURM_GPUS_PER_TASK##*:})); fi
    unset SLURM_GPUS_PER_TASK SLURM_TRES_PER_TASK SLURM_NTASKS_PER_GPU SLURM_NTASKS_PER_TRES SLURM_GPU_BIND SLURM_TRES_BIND
    return
  fi
  # mpirun fills each node with as many ranks as this says, which for whole nodes may be every core.
  if [[ -z ${SLURM_NTASKS:-} ]] && (($1 == SLURM_JOB_NUM_NODES)); then export SLURM_TASKS_PER_NODE="1(x$1)"; fi
  # mpirun starts one daemon on each other node through srun, which would confine it and all its ranks to one task's
  # cores and GPUs, or look for the whole job's GPUs on those nodes. So that step asks for just the GPUs that they have.
  if [[ -n ${SLURM_GPUS_PER_TASK:-} ]]; then
    local ranks_here=${SLURM_TASKS_PER_NODE%%[!0-9]*}
    export SLURM_GPUS=$((($1 - ranks_here) * ${SLURM_GPUS_PER_TASK##*:}))
  elif [[ -n ${SLURM_GPUS:-} ]]; then
    export SLURM_GPUS=$((${SLURM_GPUS##*:} - ${SLURM_GPUS_ON_NODE:-0}))
  fi
  unset SLURM_CPUS_PER_TASK SLURM_TRES_PER_TASK SLURM_GPUS_PER_TASK SLURM_NTASKS_PER_GPU SLURM_NTASKS_PER_TRES
  if [[ $WSOL_SLURM_DIR != *[[:space:]]* ]]; then # Open MPI splits these at spaces.
    export PRTE_MCA_prte_launch_agent="$WSOL_SLURM_DIR/block_sigterm ${PRTE_MCA_prte_launch_agent:-prted}"
    export OMPI_MCA_orte_launch_agent="$WSOL_SLURM_DIR/block_sigterm ${OMPI_MCA_orte_launch_agent:-orted}"
  fi
}

# stop_ranks LAUNCHER: asks the ranks to save, and has SIGALRM sent shortly before the job's end. Sets `timer`.
stop_ranks() {
  local seconds
  if seconds=$(grace_left); then
    say "preempted, with $seconds s of grace; stopping"
    seconds=$((seconds - 5))
  else
    say "warned of the time limit; stopping"
    seconds=$((SITE_WARNING_SECONDS - 30))
  fi
  kill -USR1 "$1" 2>/dev/null || true
  (sleep $((seconds > 1 ? seconds : 1)) && kill -ALRM $$) &>/dev/null &
  timer=$!
}

# run_job PROGRAM COMMAND [FLAG...]: runs it on the job's ranks and exits with its status. SIGUSR1, which SLURM sends to
# this shell alone, is passed on, and the job is requeued if that leaves it unfinished. The start of a preemption's grace
# time does the same. SIGTERM to this shell is not caught: it comes from scancel, which must not requeue, or from the end
# of a preemption, after which SLURM requeues.
run_job() {
  local launcher='' timer='' warned='' ranks status
  trap 'warned=yes' USR1
  use_programs
  ranks=$(rank_count)
  say "start $((${SLURM_RESTART_COUNT:-0} + 1)) of $1 $2, $ranks ranks on $SLURM_JOB_NODELIST"
  prepare_launcher "$ranks"
  [[ -z $warned ]] || requeue
  "${SITE_LAUNCHER[@]}" -n "$ranks" "$1" "$2" ${SITE_FLAGS[@]+"${SITE_FLAGS[@]}"} "${@:3}" &
  launcher=$!
  watch_for_preemption &>/dev/null &

  # Packing and the final test do not stop on a signal, and a job that reaches its limit is lost to the queue.
  trap 'say "not stopped in time; the last save stands"; requeue' ALRM
  while :; do
    if [[ -n $warned && -z $timer ]]; then stop_ranks "$launcher"; fi
    wait "$launcher" && status=0 || status=$?
    kill -0 "$launcher" 2>/dev/null || break # A signal ends `wait` early.
  done
  wait "$launcher" && status=0 || status=$?
  [[ -z $timer ]] || kill "$timer" 2>/dev/null || true

  # A program dies of the signal if it has no handler: wsol_data, and any program in its first moments.
  if [[ -n $warned ]] && ((status == 75 || status == 128 + $(kill -l USR1))); then requeue; fi
  # After a preemption's SIGTERM any failure may be its doing, and the ranks may end before this shell is told.
  if ((status != 0)) && grace_left >/dev/null; then requeue; fi
  say "exit status $status"
  exit "$status"
}
