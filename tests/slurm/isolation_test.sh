#!/usr/bin/env bash
# Clusters that run at once have the same process ids, so they must not share the folder in which mpirun keeps its files.
# shellcheck source=tests/slurm/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

cat >print_mpi_folder <<'SCRIPT'
#!/usr/bin/env bash
set -euo pipefail
source "$WSOL_SITE"
sbatch --quiet --wait --output=folder.out --wrap='mpirun -n 1 printenv PMIX_SERVER_TMPDIR'
dirname "$(grep '^/' folder.out)"
SCRIPT
chmod +x print_mpi_folder

ours=$(./print_mpi_folder)
theirs=$("$checkout/slurm/local_cluster.sh" ./print_mpi_folder)
[[ $ours != "$theirs" ]] || fail "both clusters keep mpirun's files in $ours"
[[ -d $ours ]] || fail "the other cluster removed $ours"
[[ ! -e $theirs ]] || fail "the other cluster left $theirs behind"
echo "Isolation passed"
