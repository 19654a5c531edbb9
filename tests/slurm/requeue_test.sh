#!/usr/bin/env bash
# When the batch scripts requeue and when they do not. A stand-in for wsol_dist sleeps, so that all cases run at once.
# shellcheck source=tests/slurm/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

mkdir bin
cat >bin/wsol_dist <<'PROGRAM'
#!/usr/bin/env bash
case " $* " in
  *" --fails "*) sleep 1 && exit 2 ;;
  *" --ignores_signals "*) trap '' USR1 ;;
  *" --has_no_handler "*) ;;
  *" --finishes_when_warned "*) trap 'exit 0' USR1 ;;
  *) trap 'exit 75' USR1 ;;
esac
echo "ready $((${SLURM_RESTART_COUNT:-0} + 1)):" "$(printf '[%s]' "$@")"
[[ -z ${SLURM_RESTART_COUNT:-} || " $* " == *" --never_finishes "* ]] || exec sleep 1
while :; do sleep 0.5; done
PROGRAM
chmod +x bin/wsol_dist
PATH=$PWD/bin:$PATH
echo 'SITE_GPU_JOBS=(--ntasks-per-node=1) SITE_MAX_REQUEUES=1 SITE_FLAGS=(--site "a b")' >>"$WSOL_SITE"
with_warning() {
  { cat "$WSOL_SITE" && echo "SITE_WARNING_SECONDS=$1"; } >"site-$1.sh"
  WSOL_SITE=site-$1.sh submit "${@:2}"
}

expect_failure 2 'usage:' submit trian --dataset CUB
expect_failure 2 'always resumes' submit train --dataset CUB --override_cache
expect_failure 2 '--array_size N' submit --array=0-3 sweep --dataset CUB
expect_failure 2 "--array_size is '0'" submit sweep --dataset CUB --array_size 0
expect_failure 1 'invalid partition' submit --partition=none train --dataset CUB

timed=$(with_warning 150 --time=3 train --name 'c d')
endless=$(submit train --never_finishes)
failing=$(submit train --fails)
deaf=$(with_warning 32 train --ignores_signals)
unready=$(submit train --has_no_handler)
finishing=$(submit train --finishes_when_warned)
cancelled=$(submit train --waits)

for job in "$endless" "$deaf" "$unready" "$finishing" "$cancelled"; do
  await has_logged "$job" 'ready 1'
  if [[ $job == "$cancelled" ]]; then scancel "$job"; else warn "$job"; fi
done
await has_logged "$endless" 'ready 2'
warn "$endless"

expect_end "$failing" FAILED 0
has_logged "$failing" 'exit status 2' || fail "a failure's status is lost"
expect_end "$cancelled" CANCELLED 0
expect_end "$finishing" COMPLETED 0
expect_end "$unready" COMPLETED 1
expect_end "$deaf" COMPLETED 1
expect_text "$(log_of "$deaf")" 'not stopped in time'
expect_end "$endless" FAILED 1
expect_text "$(log_of "$endless")" 'SITE_MAX_REQUEUES (1) is reached'
# Nobody but SLURM signalled this one.
expect_end "$timed" COMPLETED 1
expect_text "$(log_of "$timed")" 'warned of the time limit'
expect_text "$(log_of "$timed")" 'ready 2: [train][--site][a b][--name][c d][--resume]'
echo "Requeueing passed"
