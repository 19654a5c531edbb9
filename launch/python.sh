#!/usr/bin/env bash
# The Python that runs a --method_file: PyTorch on the build's own LibTorch, with timm. It is made on first use.
# Usage: launch/python.sh ARGUMENT...    for example: launch/python.sh -m pip install einops
set -euo pipefail
# shellcheck source=launch/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
WSOL_PREFIX=$(wsol_specification | wsol_environment "$WSOL_DEVICE")
IFS=- read -r _ version build < <(basename "$WSOL_PREFIX"/conda-meta/libtorch-[0-9]*.json .json)
prefix=$(printf '%s\n' dependencies: "  - "{python=3.12,pip,timm,safetensors,"libtorch=$version=$build","pytorch=$version"} |
  wsol_environment "$WSOL_DEVICE-python")
exec "$prefix/bin/python" "$@"
