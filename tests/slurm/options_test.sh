#!/usr/bin/env bash
# Each way of asking for ranks, memory and GPUs, over the default site's, and from inside another job. A stand-in for
# wsol_dist prints what each rank was given.
# shellcheck source=tests/slurm/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

# Laid out as an installation or a bundle is, whose scripts must find its programs without PATH.
mkdir -p moved/bin moved/share/wsol
cp -r "$checkout/slurm" moved/share/wsol
cat >moved/bin/wsol_dist <<'PROGRAM'
#!/usr/bin/env bash
echo "rank on $(hostname) with GPUs ${CUDA_VISIBLE_DEVICES:-none}: $* ${GREETING:-}"
sleep 1
PROGRAM
chmod +x moved/bin/wsol_dist
submit() { "$scratch/moved/share/wsol/slurm/submit" "$@"; }
sed -i '/^SITE_PROGRAMS=/d' "$WSOL_SITE"
echo 'SITE_GPU_JOBS=(--ntasks-per-node=4 --gres=gpu:4 -c 2 --mem-per-cpu 1G)' >>"$WSOL_SITE"

# expect_ranks JOB ON_NODE1 ON_NODE2 [PART_OF_ITS_RECORD]: the first two are RANKS:GPUS, as in 2:0,1.
expect_ranks() {
  expect_end "$1" COMPLETED 0
  local found
  found=$(log_of "$1" | sed -n 's/^rank on \(node.\) with GPUs \([^:]*\):.*/\1 \2/p' | sort | uniq -c |
    awk '{ print $1 ":" $3 }' | xargs)
  expect_equal "job $1's ranks" "$found" "$(echo "$2 $3" | xargs)"
  expect_text "$(scontrol show job "$1")" "${4:-}"
}
# ask ON_NODE1 ON_NODE2 PART_OF_THE_RECORD OPTION...
ask() { expect_ranks "$(submit "${@:4}" evaluate --dataset Any)" "$1" "$2" "$3"; }

all=0,1,2,3
ask 4:$all '' MinMemoryCPU=1G
ask 4:$all 4:$all MinMemoryNode=20G --nodes=2 --mem=20G
ask 4:$all 4:$all CpusPerTres=gres:gpu:3 --nodes=2 --cpus-per-gpu=3 --mem-per-gpu=2G
ask 4:$all 2:$all NumNodes=2 --ntasks=6
ask 5:$all 5:$all '' -N2 -n10
ask 4:$all 2:0,1 '' --gpus=6
ask 2:0,1 2:0,1 '' --nodes=2 --gpus-per-node=2 --ntasks-per-gpu=1
ask 2:0,1 2:0,1 '' --nodes=2 --ntasks-per-node=2 --gpus-per-task=1

# Ranks and GPUs follow each other, and other resources join the GPUs.
ask 2:0,1 2:0,1 '' --nodes=2 --gpus-per-node=2
ask 3:0,1,2 '' scratch:5 --gres=scratch:5,gpu:3
ask 2:0,1 '' '' --ntasks-per-node=2
ask 4:$all '' scratch:100 --gres=scratch:100

exporting=$(GREETING=earlier submit --export=GREETING=hello evaluate --dataset Any)
expect_ranks "$exporting" 4:$all ''
expect_text "$(log_of "$exporting")" 'Any hello'
for option in --export=NONE --signal=TERM@60 --wrap=true --gpus-per-task=2 --gpus-per-socket=2; do
  expect_failure 2 "${option%=*}" submit $option train --dataset Any
done

# Under srun too, each rank must see its peers' GPUs.
echo 'SITE_LAUNCHER=(srun --mpi=none)' >>"$WSOL_SITE"
ask 4:$all 2:0,1 '' --gpus=6
ask 2:0,1 2:0,1 '' --nodes=2 --ntasks-per-node=2 --gpus-per-task=1
ask 2:0,1 2:0,1 '' --nodes=2 --gpus-per-node=2 --ntasks-per-gpu=1 --cpus-per-task=1
sed -i '$d' "$WSOL_SITE"

# With no option for tasks SLURM_NTASKS is unset, and SLURM_TASKS_PER_NODE counts the cores of whole nodes.
echo 'SITE_GPU_JOBS=(--oversubscribe --gres=gpu:4)' >>"$WSOL_SITE"
ask 1:$all 1:$all '' --nodes=2 --exclusive
# shellcheck disable=SC2016 # The inner shell expands it.
expect_equal "the ranks when the controller does not answer" "$(SLURM_JOB_ID=9999 SLURM_TASKS_PER_NODE='4(x2),3' \
  bash -c 'source "$checkout/slurm/common.sh"; rank_count')" 11

# The inner job asks for none of what the outer one has, so SLURM would replace none of its variables.
echo 'SITE_GPU_JOBS=()' >>"$WSOL_SITE"
outer=$(sbatch --parsable --array=3 --ntasks=3 --mem=1G --gres=gpu:1 --output=outer.out --wrap="SLURM_RESTART_COUNT=4 \
  srun --ntasks=1 moved/share/wsol/slurm/submit --nodes=2 --mem-per-cpu=1G sweep --dataset Any >inner")
expect_end "$outer" COMPLETED 0
expect_ranks "$(<inner)" 1:none 1:none
expect_text "$(log_of "$(<inner)")" 'start 1 of wsol_dist sweep, 2 ranks'
! has_logged "$(<inner)" array_index || fail "the job took the array index of the one that submitted it"
echo "Options passed"
