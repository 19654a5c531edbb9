#!/usr/bin/env bash
# Follows a walkthrough in the current folder, as its reader would. Usage: follow.sh PAGE [COMMAND_AFTER_EACH_BLOCK...]
#
# A `sh` block is run. A `python` or `ini` block is saved under the name in its first line, which is a comment. Other
# blocks are output, or are for the reader alone.
set -euo pipefail
page=$1
language='' block=''
while IFS= read -r line <&3; do
  if [[ $line != '```'* ]]; then
    block+=$line$'\n'
    continue
  fi
  case $language in
  sh)
    bash -euo pipefail -c "$block"
    "${@:2}"
    ;;
  python | ini)
    first_line=${block%%$'\n'*}
    printf '%s' "$block" >"${first_line#'# '}"
    ;;
  esac
  language=${line#'```'} block=''
done 3<"$page"
