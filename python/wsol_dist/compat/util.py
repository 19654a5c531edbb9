"""The reference's `util`."""

import json
import os
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import to_numpy


def t2n(t: Any) -> NDArray[np.float64]:
    """A copy of a tensor, as float64."""
    return to_numpy(t).astype(np.float64)


def as_doubles(scoremap: Any) -> NDArray[np.float64]:
    """A map as the native code takes it, with its values not yet checked."""
    if not isinstance(scoremap, np.ndarray):
        raise TypeError(f"a score map must be a NumPy array, not {type(scoremap)}")
    if scoremap.dtype.kind != "f" or scoremap.itemsize not in (4, 8):
        raise TypeError(f"a score map must be of float64 or float32, not {scoremap.dtype}")
    if scoremap.ndim != 2 or scoremap.size == 0:
        raise ValueError(f"a score map must be height x width, not of shape {scoremap.shape}")
    return np.ascontiguousarray(scoremap, np.float64)


def check_scoremap_validity(scoremap: Any) -> None:
    """Raises TypeError unless it is an array of floats, and ValueError unless it has two axes and is within [0, 1]."""
    scores = as_doubles(scoremap)
    if _native.are_scores(scores):
        return
    if np.isnan(scores).any():
        raise ValueError("a score map must not have a NaN")
    raise ValueError(f"a score map must be within [0, 1], not from {scores.min()} to {scores.max()}")


def check_box_convention(boxes: NDArray[Any], convention: str) -> None:
    """Raises RuntimeError unless these are one or more boxes as `x0y0x1y1` or `xywh`."""
    if boxes.ndim not in (1, 2) or boxes.shape[-1] != 4:
        raise RuntimeError(f"boxes must have shape (4,) or (n, 4), not {boxes.shape}")
    if (boxes < 0).any():
        raise RuntimeError("a box must have no negative coordinate")
    if convention not in ("x0y0x1y1", "xywh"):
        raise ValueError(f"the convention is {convention!r}; expected x0y0x1y1 or xywh")
    if convention == "x0y0x1y1" and (boxes[..., 2:] < boxes[..., :2]).any():
        raise RuntimeError("a box ends before it starts, so it is not x0y0x1y1")


def string_contains_any(string: str, substring_list: Iterable[str]) -> bool:
    return any(part in string for part in substring_list)


class Logger:
    """Takes the place of standard output, and copies it to a file."""

    def __init__(self, outfile: str) -> None:
        self.terminal = sys.stdout
        self.log = open(outfile, "w")  # noqa: SIM115  # It stays open for as long as the process prints.
        sys.stdout = self

    def write(self, message: str) -> None:
        for stream in (self.terminal, self.log):
            stream.write(message)

    def flush(self) -> None:
        for stream in (self.terminal, self.log):
            stream.flush()


class Reporter:
    """Collects an epoch's figures for a JSON file that is named after it."""

    def __init__(self, reporter_log_root: str, epoch: int) -> None:
        self.log_file = os.path.join(reporter_log_root, str(epoch))
        self.epoch = epoch
        self.report_dict: dict[str, Any] = {"summary": True, "step": epoch}

    def add(self, key: str, val: Any) -> None:
        self.report_dict[key] = val

    def write(self) -> None:
        """An earlier file is kept, and this one's name then ends in underscores."""
        path = self.log_file
        while os.path.isfile(path):
            path += "_"
        with open(path, "w") as file:
            json.dump(self.report_dict, file)
