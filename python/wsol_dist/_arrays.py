"""Arrays and tensors as callers have them, to what the native code takes. PyTorch is never imported."""

import os
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

MAP_SIDE = 224


def to_numpy(values: Any) -> NDArray[Any]:
    """Without a copy where that is possible."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        if values.is_floating_point() and values.element_size() < 4:
            values = values.float()  # NumPy has no bfloat16 or float8, and float32 holds them exactly.
        return values.resolve_neg().numpy()
    if isinstance(values, (list, tuple)) and values and hasattr(values[0], "detach"):
        return np.asarray([to_numpy(value) for value in values])
    return np.asarray(values)


def to_ids(ids: Any) -> list[str]:
    names = [ids] if isinstance(ids, (str, os.PathLike)) else ids
    try:
        return [os.fsdecode(name) for name in names]
    except TypeError:
        raise InputError(f"ids must be strings, as in image_ids.txt, but are {ids!r:.80}") from None


def to_grid(values: NDArray[Any], what: str) -> NDArray[Any]:
    """One map or mask, without further axes of length 1."""
    grid = values if values.ndim == 2 else values.squeeze()
    if grid.ndim != 2 or grid.size == 0:
        raise InputError(f"{what} has shape {values.shape}; expected height x width, for the image's own class")
    if grid.dtype.kind not in "buif":
        raise InputError(f"{what} is of type {grid.dtype}; expected real numbers")
    return grid


def to_arrays(batch: Any) -> Sequence[NDArray[Any]] | NDArray[Any]:
    """A batch is one array, which leaves its device at once, or a list of arrays of any sizes."""
    return [to_numpy(one) for one in batch] if isinstance(batch, (list, tuple)) else to_numpy(batch)


def to_logits(logits: Any, ids: Sequence[str], class_counts: Collection[int]) -> NDArray[np.float64]:
    """Their width must be one of `class_counts`."""
    values = to_numpy(logits)
    if values.ndim != 2 or values.shape[1] not in class_counts or values.dtype.kind != "f":
        raise InputError(
            f"the logits of {ids[0]} and its batch are {values.dtype} of shape {values.shape}; "
            f"expected floats, {max(class_counts)} for each image, with column i for label i. Drop any other column, "
            "such as a background class. If the labels leave out the last classes, pass class_count"
        )
    return np.ascontiguousarray(values, np.float64)


def check_lengths(count: int, of: str, **columns: Any) -> None:
    for name, column in columns.items():
        if column is not None and len(column) != count:
            raise InputError(f"there are {count} {of} but {len(column)} {name}; each image needs one")
