#!/usr/bin/env bash
# Has a release's programs write one of each of their files, from generated data, with settings other than the defaults.
# Usage: make_fixtures.sh PROGRAM_FOLDER OUTPUT_FOLDER
#
# 0.1/ was written by commit fbf6ffd. A release's folder is never written again: it stands for what users have.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
output=$(realpath --canonicalize-missing "$2")
export OMP_NUM_THREADS=1

# The files record absolute paths, which should say nothing of the machine.
work=/tmp/wsol
mkdir "$work" "$output"
trap 'rm -rf "$work"' EXIT
cd "$work"

wsol_data demo --train_images 12 --val_images 4 --test_images 6 --classes 2 --image_side 32
sizes=(--resize_size 72 --crop_size 64)
for dataset in Shapes ShapesMasks; do
  wsol_data pack --dataset $dataset --images_per_shard 4
done
wsol_data pack --dataset Shapes --images_per_shard 4 "${sizes[@]}" --storage resized --shard_root shards_resized
wsol_dist evaluate --dataset ShapesMasks --baseline center --shard_root shards_truth --output results/masks.json

training=(--dataset Shapes --architecture tiny --batch_size 4 "${sizes[@]}" --device cpu --precision fp32 --workers 1)
wsol_dist "${training[@]}" --epochs 3 --lr 0.002 --experiment_name finished

# The same run, stopped within its second epoch. Where the signal lands is chance.
stopped=train_log/stopped
until grep -qs 'after epoch 1 and [12] more steps' $stopped/log.log; do
  rm -rf $stopped
  wsol_dist "${training[@]}" --epochs 3 --lr 0.002 --experiment_name stopped --checkpoint_every_steps 1 &
  until grep -qs 'Epoch 1/3  val' $stopped/log.log; do kill -0 $!; done
  sleep "0.0$((RANDOM % 4))"
  kill -USR1 $! || true
  wait $! || true
done

echo 'lr = loguniform 1e-3 0.05' >rates.space
wsol_dist sweep "${training[@]}" --epochs 1 --space rates.space --trials 2 --experiment_name sweep

checkpoint=(--dataset Shapes --checkpoint train_log/finished/last_checkpoint.safetensors --device cpu)
wsol_dist evaluate "${checkpoint[@]}" --output results/boxes.json
for maps in maps maps.h5; do # Of two images, since a map takes 400 kB.
  wsol_dist evaluate "${checkpoint[@]}" --split val --num_val_sample_per_class 1 --save_scoremaps $maps \
    --output results/val_sample.json
done

find . -name .lock -delete
cp -r . "$output"
