#!/usr/bin/env bash
# Has a release's programs write one of each of their files with their default settings, and archives them. Only the
# data, the network and the number of trials are made small.
# Usage: make_default_fixtures.sh PROGRAM_FOLDER OUTPUT.tar.xz [PYTHON_WITH_THAT_RELEASE]
#
# defaults/COMMIT.tar.xz was written by that commit, and is never written again: it stands for what users have.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
output=$(realpath --canonicalize-missing "$2")
python=${3:-}
export OMP_NUM_THREADS=1

# The files record absolute paths, which should say nothing of the machine.
work=/tmp/wsol
mkdir "$work"
trap 'rm -rf "$work"' EXIT
cd "$work"

# stop_at LOG COMMAND...: signals the command to save and stop once the log shows its second epoch.
stop_at() {
  "${@:2}" &
  until grep -qs 'Epoch 2/' "$1"; do
    kill -0 $!
    sleep 0.01
  done
  kill -USR1 $!
  local status=0
  wait $! || status=$?
  ((status == 75))
}

wsol_data demo --train_images 12 --val_images 10 --test_images 2 --classes 2 --image_side 32

# A dataset of one's own: class folders, a VOC file for each image, and val and test held out.
cp -r dataset/Shapes/train dataset/Mine
for class in 0 1; do
  for image in dataset/Shapes/val/"$class"/*; do cp "$image" "dataset/Mine/$class/more_${image##*/}"; done
done
mkdir voc
for image in dataset/Mine/*/*; do
  name=${image##*/}
  echo '<annotation><object><name>shape</name><bndbox><xmin>2</xmin><ymin>2</ymin><xmax>14</xmax><ymax>14</ymax>' \
    '</bndbox></object></annotation>' >"voc/${name%.*}.xml"
done
wsol_data lists --dataset Mine --boxes voc

shapes=(--dataset Shapes --architecture tiny)
wsol_dist "${shapes[@]}"
stop_at train_log/stopped/log.log wsol_dist "${shapes[@]}" --seed 1 --experiment_name stopped
wsol_dist --dataset ShapesMasks --architecture tiny --wsol_method fsl

wsol_dist sweep "${shapes[@]}" --trials 2 --experiment_name sweep
stop_at train_log/stopped_sweep/trials/00000/log.log \
  wsol_dist sweep "${shapes[@]}" --wsol_method adl --trials 2 --experiment_name stopped_sweep

checkpoint=(--checkpoint train_log/Shapes_tiny_cam/last_checkpoint.safetensors)
wsol_dist evaluate --dataset Shapes "${checkpoint[@]}" --split val --output results/val.json
for maps in maps maps.h5; do
  wsol_dist evaluate --dataset Shapes "${checkpoint[@]}" --save_scoremaps $maps --output results/test.json
done
wsol_dist evaluate --dataset ShapesMasks --baseline center --output results/masks.json

# The rest came after the first release.
if [[ $(wsol_dist --help) == *predict* ]]; then
  wsol_dist sweep "${shapes[@]}" --trials 2 --experiment_name sweep --repeats 2
  wsol_dist predict "${checkpoint[@]}" --dataset Shapes --output predicted.json --save_scoremaps predicted_maps

  # Shards are of version 2 only with corners that have fractions, or with mask values.
  for root in dataset metadata; do
    mkdir $root/{Fractions,Trimaps}
    cp -r $root/Shapes/test $root/Fractions
    cp -r $root/ShapesMasks/test $root/Trimaps
  done
  sed -Ei 's/,([0-9]+),([0-9]+),/,\1.75,\2.5,/' metadata/Fractions/test/localization.txt

  "$python" - <<'PYTHON'
import pathlib

import numpy
import PIL.Image
import wsol_dist

evaluator = wsol_dist.Evaluator("Shapes", "test")
evaluator.update([numpy.load(f"maps/{image}.npy") for image in evaluator.image_ids], evaluator.image_ids)
evaluator.compute().save("results/python.json")

for path in pathlib.Path("dataset/Trimaps").rglob("*_mask*.png"):
    trimap = numpy.where(numpy.asarray(PIL.Image.open(path).convert("L")) > 0, 1, 2).astype(numpy.uint8)
    trimap[:4] = 3
    PIL.Image.fromarray(trimap).save(path)
PYTHON
  wsol_dist evaluate --dataset Fractions "${checkpoint[@]}" --output results/fractions.json
  wsol_dist evaluate --dataset Trimaps --baseline center --mask_foreground 1 --mask_ignore 3 --output results/trimaps.json
fi

mkdir help
for command in wsol_dist\ {train,evaluate,sweep,compare,report,predict,figure,status,check} \
  wsol_data\ {fetch,lists,pack,verify,info,demo}; do
  $command --help >"help/${command/ /.}.txt" 2>/dev/null || rm "help/${command/ /.}.txt"
done

find . -name .lock -delete
XZ_OPT=-9 tar --create --xz --sort=name --owner=0 --group=0 --numeric-owner --file "$output" -- *
