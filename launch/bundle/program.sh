#!/usr/bin/env bash
# Stands in a bundle's bin/ for each program in its libexec/, and starts that with the bundle's MPI and the PyTorch of
# the python3 on PATH.
set -euo pipefail
script=$(realpath "${BASH_SOURCE[0]}")
program=${script##*/}
root=${script%/bin/*}

fail() {
  echo "error: $*" >&2
  exit 2
}

use_pytorch() {
  local wanted facts folder version
  wanted=$(<"$root/share/wsol/torch_version")
  facts=$(python3 "$root/share/wsol/describe_torch.py" folder version 2>/dev/null) ||
    fail "this bundle needs a python3 on PATH that has PyTorch $wanted; load its module or activate its environment"
  { read -r folder && read -r version; } <<<"$facts"
  [[ $version == "$wanted" ]] ||
    fail "this bundle was built for PyTorch $wanted, but $(type -P python3) has $version." \
      "Use that version, or build a bundle for this one with launch/bundle.sh"
  export LD_LIBRARY_PATH=$folder/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# shellcheck source=launch/mpi_settings.sh
source "$root/share/wsol/mpi_settings.sh"
# Ranks keep the settings that their mpirun chose.
[[ $program == prted || -v PMIX_RANK ]] || wsol_set_up_mpi "$@"
export PATH=$root/bin:$PATH OPAL_PREFIX=$root PRTE_PREFIX=$root PMIX_PREFIX=$root OMPI_PRTERUN=$root/libexec/prterun
export SSL_CERT_FILE=${SSL_CERT_FILE:-$root/etc/cacert.pem} FONTCONFIG_FILE=$root/etc/fonts.conf
# mpirun looks too, so that a mismatch is reported once, and not by every rank.
[[ $program == @(wsol_data|prted) ]] || use_pytorch
exec "$root/libexec/$program" "$@"
