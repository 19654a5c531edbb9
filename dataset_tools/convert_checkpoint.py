#!/usr/bin/env python3
"""Converts weights between PyTorch's files and wsol_dist's safetensors, by the output's name. Runs no pickled code.

  the reference's checkpoint   last_checkpoint.pth.tar out.safetensors --wsol_method adl --large_feature_map TRUE
  torchvision's weights        resnet50.pth resnet50.safetensors --pretrained
  back to the reference        last_checkpoint.safetensors last_checkpoint.pth.tar

Needs PyTorch 2.6 or later and the safetensors package.
"""

import argparse
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

FORMAT_VERSION = 1
MOMENTUM_PREFIX = "momentum."
STEP_COUNTER = "num_batches_tracked"
LAST_LAYERS = ("fc.bias", "SPG_A4.bias", "SPG_A_4.bias", "classifier_A.4.bias")


class ConversionError(Exception):
    """A fault in the input or the flags, which the message names."""


def publish(path: Path, write: Callable[[Path], None]) -> None:
    temporary = path.with_name(f"{path.name}.{os.getpid()}.unpublished")
    try:
        write(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def read_pytorch(path: Path) -> tuple[dict[str, torch.Tensor], str | None]:
    """Returns the tensors, and the architecture if the file states it."""
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError) as error:
        raise ConversionError(f"{path} is damaged, or holds more than tensors and plain values") from error
    state = content.get("state_dict", content) if isinstance(content, dict) else None
    if not state or not all(isinstance(value, torch.Tensor) for value in state.values()):
        raise ConversionError(f"{path} holds no state_dict")
    tensors = {
        name.removeprefix("module."): value.contiguous().clone()
        for name, value in state.items()
        if not name.endswith(STEP_COUNTER)
    }
    return tensors, content.get("architecture")


def describe(tensors: dict[str, torch.Tensor], architecture: str | None, options: argparse.Namespace) -> dict[str, str]:
    """The checkpoint's metadata. What the tensors cannot tell must be given: a guess would give a wrong score."""
    settings = {
        "architecture": options.architecture or architecture,
        "wsol_method": options.wsol_method,
        "large_feature_map": options.large_feature_map,
    }
    if options.wsol_method == "acol":
        settings["acol_threshold"] = options.acol_threshold
    missing = [f"--{name}" for name, value in settings.items() if value is None]
    if missing:
        raise ConversionError(
            f"{options.input} does not record {' or '.join(missing)}; give the values it was trained with"
        )
    last_layer = next((tensors[name] for name in LAST_LAYERS if name in tensors), None)
    if last_layer is None:
        raise ConversionError(
            f"{options.input} has none of {', '.join(LAST_LAYERS)}; for bare weights use --pretrained"
        )
    return {
        "format_version": str(FORMAT_VERSION),
        "class_count": str(len(last_layer)),
        "settings": "".join(f"{name} = {value}\n" for name, value in settings.items()),
    }


def to_safetensors(options: argparse.Namespace) -> None:
    tensors, architecture = read_pytorch(options.input)
    metadata = None if options.pretrained else describe(tensors, architecture, options)
    publish(options.output, lambda path: safetensors.torch.save_file(tensors, path, metadata))


def to_pytorch(options: argparse.Namespace) -> None:
    try:
        with safetensors.safe_open(options.input, "pt") as file:
            metadata = file.metadata() or {}
        state = safetensors.torch.load_file(options.input)
    except safetensors.SafetensorError as error:
        raise ConversionError(f"{options.input} is damaged or not a safetensors file: {error}") from error
    if int(metadata.get("format_version", FORMAT_VERSION)) > FORMAT_VERSION:
        raise ConversionError(f"{options.input} is from a later wsol_dist; use that version's converter")
    state = {name: value for name, value in state.items() if not name.startswith(MOMENTUM_PREFIX)}
    for name in [name for name in state if name.endswith("running_mean")]:
        state.setdefault(name.removesuffix("running_mean") + STEP_COUNTER, torch.tensor(0))
    content: dict[str, Any] = state
    if not options.pretrained:
        if "settings" not in metadata:
            raise ConversionError(f"{options.input} is not a checkpoint; for bare weights use --pretrained")
        lines = (line.partition("=") for line in metadata["settings"].splitlines())
        settings = {name.strip(): value.strip() for name, _, value in lines}
        epoch = int(metadata.get("epochs_done", 0))
        content = {"architecture": settings["architecture"], "epoch": epoch, "state_dict": state}
    publish(options.output, lambda path: torch.save(content, path))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path, help="NAME.safetensors, or any other name for PyTorch's format")
    parser.add_argument("--pretrained", action="store_true", help="bare weights, as --pretrained_path takes them")
    parser.add_argument("--architecture", choices=["vgg16", "inception_v3", "resnet50", "tiny"])
    parser.add_argument("--wsol_method", choices=["cam", "has", "acol", "spg", "adl", "cutmix"])
    parser.add_argument("--large_feature_map", type=str.upper, choices=["TRUE", "FALSE"])
    parser.add_argument("--acol_threshold", type=float, help="acol erases in evaluation too (the reference's is 0.7)")
    options = parser.parse_args()
    try:
        if options.output.exists() and options.output.samefile(options.input):
            raise ConversionError("the output would overwrite the input")
        (to_safetensors if options.output.suffix == ".safetensors" else to_pytorch)(options)
    except (ConversionError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"Wrote {options.output}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
