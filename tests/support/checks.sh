# shellcheck shell=bash
# Sourced by the tests that are shell scripts. Moves to a temporary folder, which is removed afterwards.
set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
export checkout
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() { [[ $2 == "$3" ]] || fail "$1 is '$2'; expected '$3'"; }

# expect_text TEXT PART
expect_text() { [[ $1 == *"$2"* ]] || fail "'$2' is missing from: $1"; }

# expect_failure STATUS PART_OF_MESSAGE COMMAND...
expect_failure() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  expect_text "$output" "$2"
  expect_equal "the status of ${*:3}" "$status" "$1"
}

# json FILE KEY: a top-level field. A failure prints the file's name, so that two failures never compare as equal.
json() { cmake -DFILE="$1" -DKEY="$2" -P "$checkout/cmake/PrintJson.cmake" || echo "no $2 in $1"; }
