"""The functions on boxes of the reference's `evaluation`."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._errors import Error
from .util import as_doubles, check_box_convention, check_scoremap_validity

Doubles: TypeAlias = NDArray[np.float64]


def calculate_multiple_iou(box_a: NDArray[Any], box_b: NDArray[Any]) -> Doubles:
    """The IoU of each row of `box_a` with each of `box_b`, as x0, y0, x1, y1 with both corners inside."""
    check_box_convention(box_a, "x0y0x1y1")
    check_box_convention(box_b, "x0y0x1y1")
    a, b = box_a[:, np.newaxis], box_b[np.newaxis]

    def area(near: NDArray[Any], far: NDArray[Any]) -> NDArray[Any]:
        sides = np.maximum(far - near + 1, 0)
        return sides[..., 0] * sides[..., 1]

    shared = area(np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:]))
    return shared / (area(a[..., :2], a[..., 2:]) + area(b[..., :2], b[..., 2:]) - shared)


def resize_bbox(box: Sequence[float], image_size: Sequence[float], resize_size: Sequence[float]) -> tuple[int, ...]:
    """Both sizes are width and height. The corners are truncated."""
    x0, y0, x1, y1 = map(float, box)
    if not (0 <= x0 <= x1 and 0 <= y0 <= y1):
        raise RuntimeError(f"the box {tuple(box)} is not x0y0x1y1")
    width, height = map(float, image_size)
    to_width, to_height = map(float, resize_size)
    return (
        int(x0 * to_width / width),
        int(y0 * to_height / height),
        int(x1 * to_width / width),
        int(y1 * to_height / height),
    )


def _as_thresholds(given: Iterable[Any], scores: Doubles) -> Doubles:
    """Doubles that cut the map where these would."""
    if isinstance(given, np.ndarray) and given.dtype == np.float64:
        return np.ascontiguousarray(given)
    items = given if isinstance(given, list) else list(given)
    thresholds = np.empty(len(items))
    if _native.read_floats(items, thresholds):
        return thresholds
    # The reference multiplies in each threshold's own precision, which for float32 can give another cut.
    check_scoremap_validity(scores)
    peak = np.uint8(scores.max() * 255)
    cuts = np.array([int(threshold * peak) for threshold in items])
    return np.where(cuts < 0, -1, cuts + 0.5) / max(int(peak), 1)


def compute_bboxes_from_scoremaps(
    scoremap: NDArray[Any], scoremap_threshold_list: Iterable[Any], multi_contour_eval: bool = False
) -> tuple[list[NDArray[np.int64]], list[int]]:
    """For each threshold, an n x 4 array of boxes in the order of OpenCV's contours, and then each n.

    The map may have any size. Without `multi_contour_eval` only the largest contour counts, and where there is no
    contour the one box is of zeros.
    """
    scores = as_doubles(scoremap)
    thresholds = _as_thresholds(scoremap_threshold_list, scores)
    try:
        return _native.boxes_at_thresholds(scores, thresholds, bool(multi_contour_eval))
    except Error:
        check_scoremap_validity(scores)
        raise


def best_ious(scoremap: Any, threshold_list: Iterable[Any], all_contours: bool, truth: Any) -> Doubles:
    """At each threshold, the best IoU of any of those boxes with any true box."""
    scores = as_doubles(scoremap)
    thresholds = _as_thresholds(threshold_list, scores)
    best = np.empty_like(thresholds)
    try:
        _native.find_best_ious(scores, thresholds, bool(all_contours), truth, best)
    except Error:
        check_scoremap_validity(scores)
        raise
    return best
