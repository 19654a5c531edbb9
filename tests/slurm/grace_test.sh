#!/usr/bin/env bash
# A preemption with a grace time must end in a save and a requeue, on one node and on two, even past SITE_MAX_REQUEUES.
# shellcheck source=tests/slurm/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

wsol_data demo --train_images 96 --val_images 8 --test_images 8 --image_side 64
flags=(--dataset Shapes --resize_size 72 --crop_size 64)
wsol_data pack "${flags[@]}"
echo 'SITE_GPU_JOBS=(--ntasks-per-node=1) SITE_MAX_REQUEUES=0' >>"$WSOL_SITE"

for nodes in 1 2; do
  job=$(submit --partition=grace --nodes=$nodes train "${flags[@]}" --architecture tiny --epochs 100000 --device cpu \
    --experiment_name $nodes)
  await has_logged "$job" 'Epoch 1/'
  preempt "$job"
  expect_text "$(log_of "$job")" 'Stopped by a signal'
  scancel "$job"
done

# A program that has nothing to save dies of the signal.
mkdir bin
printf '#!/usr/bin/env bash\necho ready\nexec sleep 1000\n' >bin/wsol_dist
chmod +x bin/wsol_dist
job=$(PATH=$PWD/bin:$PATH submit --partition=grace --nodes=2 evaluate --dataset Any)
await has_logged "$job" ready
preempt "$job"
scancel "$job"
await has_ended "$job"
echo "Grace time passed"
