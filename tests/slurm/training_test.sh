#!/usr/bin/env bash
# Packs, trains and evaluates on two nodes. A job that is warned, and later preempted, must end as one left alone does.
# shellcheck source=tests/slurm/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

wsol_data demo --train_images 96 --val_images 8 --test_images 40 --image_side 64
sizes=(--dataset Shapes --resize_size 72 --crop_size 64)
expect_end "$(submit --nodes=2 pack "${sizes[@]}" --images_per_shard 16)" COMPLETED 0
rm -r dataset # Only the shards are left to read.

train() {
  submit --nodes=2 train "${sizes[@]}" --architecture tiny --epochs 12 --batch_size 10 --device cpu \
    --experiment_name "$1"
}
epochs_done() { grep -cs '"train"' train_log/interrupted/metrics.jsonl || true; }
is_past_epoch() { [[ $(epochs_done) -gt $1 ]]; }

interrupted=$(train interrupted)
await is_past_epoch 0
warn "$interrupted"
await has_logged "$interrupted" requeueing
expect_text "$(log_of "$interrupted")" '4 ranks on node[1-2]'
expect_text "$(log_of "$interrupted")" 'Stopped by a signal'

await is_past_epoch "$(epochs_done)"
scancel --signal=STOP "$interrupted" # Or it might finish while the scheduler makes up its mind.
sbatch --quiet --partition=urgent --nodes=2 --exclusive --wrap=true
await has_logged "$interrupted" 'DUE TO PREEMPTION'
[[ ! -e train_log/interrupted/result.json ]] || fail "the job was over before it was preempted"

alone=$(train alone)
expect_end "$alone" COMPLETED 0
expect_end "$interrupted" COMPLETED 2
cmp train_log/{alone,interrupted}/metrics.jsonl
expect_equal "the resumed run's counts" "$(json train_log/interrupted/result.json counts)" \
  "$(json train_log/alone/result.json counts)"
# What follows a safetensors file's header, which holds the run's name.
tensors() { tail -c "+$((9 + $(od -An -tu8 -N8 "$1")))" "$1"; }
for run in alone interrupted; do tensors train_log/$run/last_checkpoint.safetensors >$run.tensors; done
cmp {alone,interrupted}.tensors

expect_end "$(submit --nodes=2 evaluate --dataset Shapes --device cpu --output again.json \
  --checkpoint train_log/interrupted/last_checkpoint.safetensors)" COMPLETED 0
expect_equal "the evaluation's counts" "$(json again.json counts)" "$(json train_log/alone/result.json counts)"

printf '#!/usr/bin/env bash\nhostname --short\nsleep 1\n' >print_host
placement=$(sbatch --parsable --nodes=2 --ntasks-per-node=2 --cpus-per-task=2 --wrap="exec bash -c \
  'source \"$checkout/slurm/common.sh\"; run_job bash print_host'")
expect_end "$placement" COMPLETED 0
expect_equal "the ranks' hosts" "$(log_of "$placement" | grep -x 'node.' | sort | xargs)" 'node1 node1 node2 node2'
echo "Training passed"
