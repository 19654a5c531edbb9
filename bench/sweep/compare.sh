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

# Only trial 0 is trained. The others are given records, as if an earlier job had finished them.
echo 'epochs = grid 1' >single.space
printf 'epochs = grid 1\nseed = grid %s\nlr = grid %s\n' "$(seq -s ' ' 100)" "$(seq -s ' ' 0.001 0.001 0.1)" >large.space
single=$(seconds "${sweep[@]}" --space single.space --experiment_name single)
listed=$(seconds "${sweep[@]}" --space large.space --dry_run)
seconds "${sweep[@]}" --space large.space --experiment_name large --array_size 10000 >/dev/null
seq -f 'train_log/large/trials/%05.0f' 9999 | xargs mkdir
for trial in $(seq -f '%05.0f' 9999); do printf 'localization = 0 0\nloss = 1\n' >"train_log/large/trials/$trial/trial.ini"; done
large=$(seconds "${sweep[@]}" --space large.space --experiment_name large)
(($(grep -c finished train_log/large/trials.csv) == 10000))
echo "10,000 trials: listed in $listed s; planned, scanned, summarised and the winner tested in $large s"
echo "For comparison, a whole sweep of one one-epoch trial takes $single s"
