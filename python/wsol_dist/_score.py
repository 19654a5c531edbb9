from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._arrays import MAP_SIDE, check_lengths, to_arrays, to_ids, to_logits, to_maps, to_numpy
from ._errors import InputError
from ._masks import FOREGROUND, mask_checksum, mask_from_array
from ._options import Keywords, Options, source_of
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BATCH = 64  # Maps are converted this many at a time, so that no copy of them all is made.
_OVERHANG = 1.1  # People draw boxes that overhang a little. More than this means that the size is wrong or swapped.


def _scale_boxes(boxes: Any, size: Any, image_id: str) -> list[list[int]]:
    corners = to_numpy(boxes).astype(np.float64)
    if corners.size == 0 or corners.ndim not in (1, 2) or corners.shape[-1] != 4:
        raise InputError(f"the boxes of {image_id} have shape {corners.shape}; expected one or more of x0, y0, x1, y1")
    corners = corners.reshape(-1, 4)
    corners = corners[corners.any(axis=1)]  # Rows of zeros pad a batch. A blank map's box would match them.
    if len(corners) == 0:
        raise InputError(f"{image_id} has only boxes of zeros; leave out an image that has no object")
    sides = to_numpy(size).astype(np.float64)
    if sides.shape != (2,) or not (np.isfinite(sides) & (sides >= 1)).all():
        raise InputError(f"the size of {image_id} is {size!r}; expected its width and height")
    near, far = corners[:, :2], corners[:, 2:]
    if not ((near >= 0) & (near <= far) & (far <= sides * _OVERHANG)).all():
        raise InputError(
            f"{image_id} has the boxes {corners.tolist()}; expected x0, y0, x1, y1 within its width and height, "
            f"{sides[0]:g} and {sides[1]:g}"
        )
    if (corners.max(axis=1) <= _OVERHANG).any():
        raise InputError(
            f"{image_id} has the boxes {corners.tolist()}, of which one lies within a pixel; corners are in pixels, "
            "so multiply fractions by the image's width and height"
        )
    return (corners * MAP_SIDE / np.tile(sides, 2)).astype(int).tolist()


def _to_labels(labels: Any) -> list[int]:
    values = to_numpy(labels)
    if values.ndim != 1 or values.dtype.kind not in "iu":
        raise InputError(f"labels are {values.dtype} of shape {values.shape}; expected a whole number for each image")
    return values.tolist()


def _size_of_unscaled(score_map: Any, image_id: str) -> tuple[int, int]:
    if score_map.shape != (MAP_SIDE, MAP_SIDE):
        raise InputError(
            f"the map of {image_id} is not 224x224, so image_sizes must say what its boxes are relative to"
        )
    return MAP_SIDE, MAP_SIDE


def score(
    maps: Any,
    *,
    boxes: Any = None,
    image_sizes: Any = None,
    masks: Any = None,
    labels: Any = None,
    logits: Any = None,
    ids: Sequence[str] | None = None,
    dataset: str = "custom",
    split: str = "test",
    **options: Unpack[Keywords],
) -> Result:
    """Scores maps against truth that is in memory, with no lists. Each argument has an entry for each map.

    `boxes` holds one or more `(x0, y0, x1, y1)` for each image, in the pixels of its `(width, height)` in
    `image_sizes`, which may be left out for maps of 224x224. Or `masks` holds arrays of any size: 0 or False is
    background, 1 or True foreground, and 255 ignored. `labels` give scores by class, and with `logits` Top-1 and Top-5
    Loc. `ids`, `dataset` and `split` name things in the result. Other keywords are the flags of `wsol_dist evaluate`.
    """
    if (boxes is None) == (masks is None):
        raise InputError("pass exactly one of boxes and masks")
    if logits is not None and labels is None:
        raise InputError("logits need labels to be compared with")
    count = len(maps)
    check_lengths(
        count, "maps", boxes=boxes, image_sizes=image_sizes, masks=masks, labels=labels, logits=logits, ids=ids
    )
    if count == 0:
        raise InputError("there are no maps")
    names = [f"image {index}" for index in range(count)] if ids is None else to_ids(ids)
    classes = [0] * count if labels is None else _to_labels(labels)
    chosen = Options(**options)
    evaluator = chosen.start(has_masks=masks is not None)

    all_boxes: list[list[list[int]]] = []
    checksums: list[int] = []
    has_foreground = False
    class_count = max(classes) + 1
    widths = chosen.logit_widths(class_count)
    for first in range(0, count, _BATCH):
        part = slice(first, first + _BATCH)
        some_names = names[part]
        some_maps = to_maps(maps[part], some_names)
        some_boxes, some_masks = [], []
        if masks is None:
            sizes = map(_size_of_unscaled, some_maps, some_names) if image_sizes is None else image_sizes[part]
            some_boxes = list(map(_scale_boxes, boxes[part], sizes, some_names))
        else:
            named_masks = zip(to_arrays(masks[part]), some_names, strict=True)
            some_masks = [mask_from_array(mask, name, chosen.mask_values) for mask, name in named_masks]
        some_logits = None if logits is None else to_logits(logits[part], some_names, widths)
        evaluator.add(some_names, classes[part], some_maps, some_boxes, some_masks, some_logits, chosen.threads)
        all_boxes += some_boxes
        checksums += map(mask_checksum, some_masks)
        has_foreground = has_foreground or any((mask == FOREGROUND).any() for mask in some_masks)
    if masks is not None and not has_foreground:
        raise InputError("the masks have no foreground pixel; 255 means ignored, unless you pass mask_foreground=255")

    fingerprint = _native.fingerprint(names, classes, all_boxes, checksums)
    subject = _native.Subject(dataset, split, names, class_count, False, fingerprint, source_of(evaluator))
    return chosen.finish(evaluator, subject, {"read_from": "memory"}, masks is not None)
