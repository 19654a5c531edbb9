from typing import Any

import numpy as np
import pytest
from support import DRAWN, EXPECTED, IDS, LOGITS, RAW, expected_counts, result_of

import wsol_dist
from wsol_dist.compat import evaluation

BOX_LISTS = evaluation.configure_metadata(EXPECTED / "metadata/Boxes/test")
BOXES = list(evaluation.get_bounding_boxes(BOX_LISTS).values())
SIZES = list(evaluation.get_image_sizes(BOX_LISTS).values())
LABELS = np.arange(16) % 3


def test_boxes_give_the_result_of_the_lists() -> None:
    truth: dict[str, Any] = {"boxes": BOXES, "image_sizes": SIZES, "labels": LABELS, "ids": IDS}
    result = wsol_dist.score(RAW, **truth, logits=LOGITS, normalize="minmax", bootstrap_resamples=50)
    listed = result_of("Boxes", RAW, LOGITS, normalize="minmax")
    assert result.counts == expected_counts("Boxes", "raw")
    for member in ("scores", "interval", "classes", "classification", "fingerprint", "notes"):
        assert getattr(result, member) == getattr(listed, member)


def test_fractional_corners_are_scaled_first_and_truncated_then() -> None:
    square = np.pad(np.ones((99, 99)), (50, 75))
    result = wsol_dist.score([square] * 70, boxes=[[25.25, 25.25, 74.75, 74.75]] * 70, image_sizes=[(112, 112)] * 70)
    assert (result.images, result.outcomes[69].quality) == (70, 100)


def test_rows_of_zeros_are_padding() -> None:
    square = np.pad(np.ones((99, 99)), (50, 75))
    boxes = [[[50, 50, 149, 149], [0, 0, 0, 0]]]
    assert [wsol_dist.score([scores], boxes=boxes).localization for scores in (square, square * 0)] == [100, 0]


def test_masks_give_the_result_of_the_files() -> None:
    instances, ignores = evaluation.get_mask_paths(evaluation.configure_metadata(EXPECTED / "metadata/Masks/test"))
    masks = np.stack(
        [evaluation.get_mask(str(EXPECTED / "dataset/Masks"), instances[one], ignores[one]) for one in IDS[:6]]
    )
    for given in (masks, masks.astype(int), masks.repeat(2, axis=1), list(masks[:, np.newaxis])):
        assert wsol_dist.score(DRAWN[:6], masks=given).counts == expected_counts("Masks")
    renamed = wsol_dist.score(DRAWN[:6], masks=masks.astype(int) + 5, mask_foreground=6, mask_ignore=260)
    assert renamed.counts == expected_counts("Masks")
    assert wsol_dist.score(masks == 1, masks=masks == 1).localization == 100


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ({}, "exactly one"),
        ({"boxes": [[0, 0, 9, 9]] * 2}, "1 maps but 2 boxes"),
        ({"boxes": [[]]}, "image 0"),
        ({"boxes": [[30, 0, 9, 9]]}, "image 0 has the boxes"),
        ({"boxes": [[0, 0, 400, 9]], "image_sizes": [(300, 400)]}, "within its width and height"),
        ({"boxes": [[0, 0, 9, 9]], "logits": LOGITS[:1]}, "need labels"),
        ({"boxes": [[0, 0, 9, 9]], "labels": [1], "logits": LOGITS[:1]}, "2 for each image"),
        ({"boxes": [[0.2, 0.2, 0.7, 0.7]], "image_sizes": [(500, 375)]}, "within a pixel"),
        ({"boxes": [[[0, 0, 9, 9], [0, 0, 1, 1]]]}, "within a pixel"),
        ({"boxes": np.zeros((1, 3, 4))}, "only boxes of zeros"),
        ({"masks": [np.eye(5) * 255]}, "mask_foreground=255"),
        ({"masks": [np.eye(5) / 2]}, "mask of image 0 has values other"),
        ({"masks": [np.eye(5, dtype=np.uint8) + 1]}, "mask of image 0 has values other"),
        ({"masks": [np.ones((5, 5), bool)]}, "no background pixel"),
    ],
)
def test_refuses_bad_truth(truth: dict[str, Any], message: str) -> None:
    with pytest.raises(wsol_dist.InputError, match=message):
        wsol_dist.score(DRAWN[:1], **truth)


def test_does_not_guess_what_boxes_are_relative_to() -> None:
    with pytest.raises(wsol_dist.InputError, match="image_sizes"):
        wsol_dist.score(RAW[:1], boxes=[[0, 0, 9, 9]], normalize="minmax")
