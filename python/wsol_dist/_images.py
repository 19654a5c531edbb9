"""An image's maps and truth, as the native evaluator takes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import to_arrays, to_grid, to_numpy
from ._errors import InputError
from ._masks import Mask, mask_checksum

_SCORED, _WITHOUT_TRUTH, _RIVAL = range(3)  # Sample::Role.


@dataclass(frozen=True)
class Truth:
    """Of one image. Its three lists of boxes have an entry for each box."""

    labels: Sequence[int]
    box_labels: Sequence[int] = ()
    boxes: Sequence[Sequence[int]] = ()  # Scaled to the map.
    exact_boxes: Sequence[Sequence[float]] = ()
    size: Sequence[int] = (0, 0)  # Width and height.
    mask: Mask | None = None
    class_mask: Mask | None = None

    def checksum(self) -> int:
        if self.class_mask is not None:
            return _native.class_mask_checksum(self.class_mask)
        return 0 if self.mask is None else mask_checksum(self.mask)


def to_class_maps(batch: Any) -> Sequence[Any] | NDArray[Any]:
    """For each image one array, or a dictionary of them by label."""
    if isinstance(batch, (list, tuple)):
        return [
            {int(label): to_numpy(one) for label, one in maps.items()} if isinstance(maps, Mapping) else to_numpy(maps)
            for maps in batch
        ]
    return to_arrays(batch)


def image_input(image_id: str, maps: Any, truth: Truth) -> _native._ImageInput:
    """`maps` is an entry of `to_class_maps`."""
    if not isinstance(maps, Mapping):
        if len(truth.labels) > 1:
            raise InputError(f"{image_id} has the classes {list(truth.labels)}; give a dictionary of maps by label")
        maps = {truth.labels[0]: maps}
    if missing := set(truth.labels) - set(maps):
        raise InputError(f"{image_id} has no map of its class {min(missing)}")
    classes: list[_native._ClassInput] = []
    for label, values in maps.items():
        grid = to_grid(values, f"the map of {image_id}")
        is_narrow = grid.dtype.char in "ef"
        bits = int(np.finfo(grid.dtype if is_narrow else np.float64).nmant) + 1
        is_own = [of == label for of in truth.box_labels]
        boxes, exact_boxes = list(compress(truth.boxes, is_own)), list(compress(truth.exact_boxes, is_own))
        role = _RIVAL if label not in truth.labels else _WITHOUT_TRUTH if truth.boxes and not boxes else _SCORED
        contiguous = np.ascontiguousarray(grid, np.float32 if is_narrow else np.float64)
        classes.append((label, role, contiguous, bits, boxes, exact_boxes))
    return image_id, classes, truth.size, truth.mask, truth.class_mask


def fingerprint(ids: Sequence[str], truths: Sequence[Truth], checksums: Sequence[int], has_class_masks: bool) -> int:
    """As the programs take it of their lists. Masks count by their `checksums`, which boxes alone do not need."""
    rows = [(truth.labels, truth.box_labels, truth.boxes) for truth in truths]
    return _native.fingerprint(ids, rows, checksums or [0] * len(ids), has_class_masks)
