from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import MAP_SIDE, check_lengths, to_arrays, to_ids, to_logits, to_numpy
from ._errors import InputError
from ._images import Truth, fingerprint, image_input, to_class_maps
from ._masks import FOREGROUND, IGNORED, class_mask_from_array, mask_from_array
from ._options import Keywords, Options, source_of
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BATCH = 64  # Maps are converted this many at a time, so that no copy of them all is made.
_OVERHANG = 1.1  # People draw boxes that overhang a little. More than this means that the size is wrong or swapped.


def _checked_boxes(boxes: Any, size: Any, image_id: str) -> NDArray[np.float64]:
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
    return corners


def _with_boxes(truth: Truth, boxes: Any, size: Any, image_id: str) -> Truth:
    if not isinstance(boxes, Mapping):
        if len(truth.labels) > 1:
            raise InputError(f"{image_id} has several classes; give its boxes as a dictionary by label")
        boxes = {truth.labels[0]: boxes}
    if not boxes:
        raise InputError(f"{image_id} has no box; leave out an image that has no object")
    by_label = {int(label): _checked_boxes(some, size, image_id) for label, some in boxes.items()}
    corners = np.concatenate(list(by_label.values()))
    sides = to_numpy(size).astype(np.float64)
    return replace(
        truth,
        labels=sorted({*truth.labels, *by_label}),
        box_labels=[label for label, some in by_label.items() for _ in some],
        boxes=(corners * MAP_SIDE / np.tile(sides, 2)).astype(int).tolist(),
        exact_boxes=corners.tolist(),
        size=np.rint(sides).astype(int).tolist(),
    )


def _to_labels(labels: Any) -> list[int]:
    values = to_numpy(labels)
    if values.ndim != 1 or values.dtype.kind not in "iu":
        raise InputError(f"labels are {values.dtype} of shape {values.shape}; expected a whole number for each image")
    return values.tolist()


def _size_of_unscaled(maps: Any, truth: Truth, image_id: str) -> Sequence[int]:
    if truth.class_mask is not None:
        return truth.class_mask.shape[::-1]
    if any(
        one.squeeze().shape != (MAP_SIDE, MAP_SIDE) for one in (maps.values() if isinstance(maps, dict) else [maps])
    ):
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
    class_masks: Any = None,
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

    For images with several classes, each entry of `maps` and of `boxes` is a dictionary by label, and the keys of the
    maps are the image's labels. `class_masks` stand beside `boxes` or in place of `masks`: arrays of the image's size
    in which 0 is background, label c is c + 1, and 255 is ignored.
    """
    if (boxes is None and class_masks is None) == (masks is None):
        raise InputError("pass exactly one of boxes and masks, or class_masks with or without boxes")
    is_by_label = isinstance(maps, (list, tuple)) and any(isinstance(one, Mapping) for one in maps)
    if is_by_label and (
        labels is not None or masks is not None or not all(isinstance(one, Mapping) and one for one in maps)
    ):
        raise InputError("with maps by label, each image needs a dictionary of some; leave out labels and masks")
    if (logits is not None or class_masks is not None) and labels is None and not is_by_label:
        raise InputError("logits need labels to be compared with, and so do class_masks")
    count = len(maps)
    check_lengths(
        count,
        "maps",
        boxes=boxes,
        image_sizes=image_sizes,
        masks=masks,
        class_masks=class_masks,
        labels=labels,
        logits=logits,
        ids=ids,
    )
    if count == 0:
        raise InputError("there are no maps")
    names = [f"image {index}" for index in range(count)] if ids is None else to_ids(ids)
    classes = [[0]] * count if labels is None else [[label] for label in _to_labels(labels)]
    if is_by_label:
        classes = [sorted(map(int, one)) for one in maps]
    chosen = Options(**options)
    evaluator = chosen.start(has_masks=boxes is None)
    has_several_classes = is_by_label or class_masks is not None

    truths: list[Truth] = []
    checksums: list[int] = []
    has_foreground = False
    class_count = max(map(max, classes)) + 1
    widths = chosen.logit_widths(class_count)
    for first in range(0, count, _BATCH):
        part = slice(first, first + _BATCH)
        some_masks = [] if masks is None else to_arrays(masks[part])
        images = []
        for image, own_maps in enumerate(to_class_maps(maps[part]), first):
            name, truth = names[image], Truth(classes[image])
            if masks is not None:
                mask = mask_from_array(some_masks[image - first], name, chosen.mask_values)
                has_foreground = has_foreground or bool((mask == FOREGROUND).any())
                truth = replace(truth, mask=mask)
            if class_masks is not None:
                mask = class_mask_from_array(to_numpy(class_masks[image]), f"that of {name}")
                class_count = max(class_count, int(mask.max(where=mask != IGNORED, initial=0)))
                truth = replace(truth, class_mask=mask)
            if boxes is not None:
                size = _size_of_unscaled(own_maps, truth, name) if image_sizes is None else image_sizes[image]
                truth = _with_boxes(truth, boxes[image], size, name)
            images.append(image_input(name, own_maps, truth))
            checksums.append(truth.checksum())
            truths.append(replace(truth, mask=None, class_mask=None))
        some_logits = None if logits is None else to_logits(logits[part], names[part], widths)
        evaluator.add(images, some_logits, has_several_classes, chosen.threads)
    if masks is not None and not has_foreground:
        raise InputError("the masks have no foreground pixel; 255 means ignored, unless you pass mask_foreground=255")

    digest = fingerprint(names, truths, checksums, class_masks is not None)
    class_count = max(class_count, *widths)
    source = source_of(evaluator)
    subject = _native.Subject(dataset, split, names, class_count, False, digest, source, has_several_classes)
    return chosen.finish(evaluator, subject, {"read_from": "memory"}, boxes is None)
