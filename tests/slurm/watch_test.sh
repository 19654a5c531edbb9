#!/usr/bin/env bash
# A job must notice its grace time however that falls among its own start and the controller's changes of state,
# and when the controller is too busy to answer at first.
# shellcheck source=tests/slurm/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

mkdir bin
cat >bin/wsol_dist <<'PROGRAM'
#!/usr/bin/env bash
trap 'echo saved; exit 75' USR1
echo ready
while :; do sleep 0.5; done
PROGRAM
cat >bin/srun <<SCRIPT
#!/usr/bin/env bash
if [[ \$TIMING == step_starts_late && \$* == *preemption-watch* ]]; then
  until [[ \$(scontrol show job "\$THIS_JOB") =~ PreemptTime=[0-9] ]]; do sleep 0.2; done
fi
exec "$(type -P srun)" "\$@"
SCRIPT
cat >bin/squeue <<SCRIPT
#!/usr/bin/env bash
if [[ \${TIMING:-} == controller_busy && \$(scontrol show job "\$THIS_JOB") =~ PreemptTime=[0-9] ]]; then
  echo asked >>"$PWD/questions"
  ((\$(wc -l <"$PWD/questions") > 2)) || exit 1
fi
[[ \${TIMING:-} == still_signalling ]] || exec "$(type -P squeue)" "\$@"
"$(type -P squeue)" "\$@" | sed 's/^RUNNING /SIGNALING /'
SCRIPT
chmod +x bin/*
PATH=$PWD/bin:$PATH
# shellcheck disable=SC2016 # The job expands it.
echo 'SITE_GPU_JOBS=(--ntasks-per-node=1); export THIS_JOB=${SLURM_JOB_ID:-}' >>"$WSOL_SITE"

is_idle_step_running() { grep --quiet --no-messages --line-regexp --null-data infinity /proc/[0-9]*/cmdline; }

for timing in still_signalling step_starts_late controller_busy; do
  job=$(TIMING=$timing submit --partition=grace train --dataset Any)
  await has_logged "$job" ready
  if [[ $timing != step_starts_late ]]; then await is_idle_step_running; fi
  preempt "$job"
  expect_text "$(log_of "$job")" saved
  scancel "$job"
  await has_ended "$job"
done
echo "The watch passed"
