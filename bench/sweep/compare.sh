#!/usr/bin/env bash
# How well a sweep uses two idle cores, and what 10,000 trials cost it in bookkeeping.
# Usage: launch/run.sh bench/sweep/compare.sh
set -euo pipefail
export LC_ALL=C
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

seconds() {
  local start=$EPOCHREALTIME
  "$@" >output 2>&1 || { cat output >&2 && exit 1; }
  awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.1f", end - start }'
}
sweep=(wsol_dist sweep --dataset Shapes --architecture tiny --device cpu --workers 1)

wsol_data demo >/dev/null
wsol_data pack --dataset Shapes >/dev/null

echo 'epochs = grid 12 2 7 3 9 1 5 2 6 1 3 2' >uneven.space
uneven() { taskset -c "$1" mpirun -np "$2" "${sweep[@]}" --space uneven.space --experiment_name "$3"; }
# Cores that share a cache or a host slow each other. Two sweeps that never communicate show by how much.
side_by_side() {
  uneven 0 1 left &
  uneven 1 1 right && wait $!
}
for round in 1 2 3; do
  one=$(seconds uneven 0 1 one)
  two=$(seconds uneven 0,1 2 two)
  apart=$(seconds side_by_side)
  rm -r train_log
  awk -v one="$one" -v two="$two" -v apart="$apart" -v round="$round" 'BEGIN {
    printf "12 uneven trials, round %d: 1 group on 1 core %s s, 2 groups on 2 cores %s s: %.2fx (the cores allow %.2fx)\n",
      round, one, two, one / two, 2 * one / apart }'
done

# An array task plans every trial and looks for its record, but trains only its own, which here is trial 0.
echo 'epochs = grid 1' >single.space
printf 'epochs = grid 1\nseed = grid %s\nlr = grid %s\n' "$(seq -s ' ' 100)" "$(seq -s ' ' 0.001 0.001 0.1)" >large.space
single=$(seconds "${sweep[@]}" --space single.space --experiment_name single --array_size 1)
listed=$(seconds "${sweep[@]}" --space large.space --dry_run)
large=$(seconds "${sweep[@]}" --space large.space --experiment_name large --array_size 10000)
shown=$(seconds wsol_dist status train_log/large)
grep --quiet '9999 waiting, 1 done' output
echo "10,000 trials: listed in $listed s, and their status shown in $shown s"
echo "One of them as an array task takes $large s, and the same trial in a sweep of its own $single s"
