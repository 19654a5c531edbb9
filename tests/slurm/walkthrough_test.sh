#!/usr/bin/env bash
# The walkthrough of the paper's column, on two nodes, with drawn images under the name CUB.
# shellcheck source=tests/slurm/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"
# shellcheck source=tests/walkthroughs/shrink.sh
source "$checkout/tests/walkthroughs/shrink.sh"

wsol_data demo --train_images 24 --val_images 20 --test_images 12 --image_side 64
for root in dataset metadata; do mv $root/Shapes $root/CUB; done
cat >shrunk/wsol_data <<SCRIPT
#!/usr/bin/env bash
[[ \$1 == fetch ]] || exec "$(type -P wsol_data)" "\$@"
SCRIPT
cat >await_jobs <<'SCRIPT'
#!/usr/bin/env bash
# A reader waits for the jobs of one step before the next.
while [[ -n $(squeue --noheader) ]]; do sleep 0.5; done
SCRIPT
chmod +x shrunk/wsol_data await_jobs
ln -s "$checkout/slurm" slurm
echo 'SITE_GPU_JOBS=(--ntasks-per-node=1 --cpus-per-task=2)' >>"$WSOL_SITE"

"$checkout/tests/walkthroughs/follow.sh" "$checkout/docs/walkthroughs/paper-column.md" timeout 900 ./await_jobs
for method in CAM HaS ACoL SPG ADL CutMix Few-shot; do expect_text "$(<column.md)" "| $method | "; done
expect_text "$(<column.md)" "(2 seeds)"
expect_text "$(<preset.md)" "(4 seeds)"
[[ -s column.tex && -s maps.pdf && -s curves.pdf ]] || fail "a table or a figure is missing"
echo "The walkthrough passed"
