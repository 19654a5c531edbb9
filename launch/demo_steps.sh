# shellcheck shell=bash
# The demo itself, in the current folder. Whoever sources this has put the programs on PATH, and has defined
# `field FILE KEY`, which prints a member of a JSON file.
wsol_data demo
summary=$(printf '%-13s%-13s%8s%8s' Dataset Metric CAM Centre)
for dataset in Shapes ShapesMasks; do
  wsol_data pack --dataset $dataset
  # On the CPU, because a machine seldom has two GPUs to spare.
  mpirun -np 2 wsol_dist --dataset $dataset --architecture tiny --epochs 5 --lr_decay_frequency 5 --device cpu \
    --experiment_name $dataset --override_cache
  wsol_dist evaluate --dataset $dataset --baseline center --output $dataset-center.json >/dev/null
  result=train_log/$dataset/result.json
  summary+=$(LC_ALL=C printf '\n%-13s%-13s%8.1f%8.1f' $dataset "$(field $result metric)" \
    "$(field $result localization)" "$(field $dataset-center.json localization)")
done
printf '\n%s\n\n' "$summary"
wsol_dist report train_log/ShapesMasks
wsol_dist report train_log/Shapes
