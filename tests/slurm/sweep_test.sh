#!/usr/bin/env bash
# A sweep as a job array on two nodes, one task of which is warned and requeued, must end as it does as one job.
# shellcheck source=tests/slurm/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

wsol_data demo --train_images 96 --val_images 16 --test_images 40 --image_side 64
echo 'lr = loguniform 0.002 0.05' >rates.space
sweep() {
  submit --nodes=2 --ntasks-per-node=1 sweep --dataset Shapes --resize_size 72 --crop_size 64 --architecture tiny \
    --epochs 8 --batch_size 12 --device cpu --space rates.space --trials 4 --ranks_per_trial 2 --experiment_name "$@"
}

# Nothing is packed yet, so both tasks start on that at once.
jobs=$(sweep array --array_size 2)
array=${jobs%$'\n'*} closing=${jobs#*$'\n'}
await has_logged "${array}_1" 'Running 2 of 4 trials'
warn "${array}_1"
expect_end "${array}_0" COMPLETED 0
expect_end "$(sweep whole)" COMPLETED 0
expect_end "${array}_1" COMPLETED 1
expect_text "$(log_of "${array}_1")" 'Stopped by a signal'
expect_end "$closing" COMPLETED 0
! has_logged "$closing" Running || fail "the array left trials to the closing job"

cmp train_log/{array,whole}/trials.csv
expect_equal "the winner's counts" "$(json train_log/array/result.json counts)" \
  "$(json train_log/whole/result.json counts)"
echo "The sweep passed"
