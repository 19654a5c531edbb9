"""What the reference leaves unchecked: that each image counts once, and that its map can be scored."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError

_SAMPLES = np.arange(224)
_ROUNDING = 5  # Of 255. Another batch or device changes a network's output by less.


class Coverage:
    """The images that one evaluator was given. Its counts are the caller's to reset, or to sum over ranks."""

    def __init__(self, split: str, metadata: Any) -> None:
        names = (str(split), os.path.basename(os.path.dirname(metadata.localization)))
        self._is_test = any("test" in name.lower() for name in names)  # The reference samples val.
        self.clear()

    def clear(self) -> None:
        self._sketches: dict[str, NDArray[np.uint8]] = {}
        self._faint: list[str] = []

    def __len__(self) -> int:
        return len(self._sketches)

    def add(self, scores: NDArray[np.float64], image_id: str) -> bool:
        """False for an image that has come before with this map, as a sampler's padding does."""
        height, width = scores.shape
        sketch = (scores[_SAMPLES * height // 224, _SAMPLES * 89 % 224 * width // 224] * 255).astype(np.uint8)
        if (earlier := self._sketches.get(image_id)) is not None:
            if np.abs(earlier.astype(int) - sketch).max() > _ROUNDING:
                raise InputError(f"{image_id} came twice, with different maps; make a new evaluator for each pass")
            return False
        self._sketches[image_id] = sketch
        if not sketch.any() and 0 < scores.max() < 1 / 255:
            self._faint.append(image_id)
        return True

    def check(self, image_ids: Sequence[str], *, are_counts_own: bool, total: float | None = None) -> None:
        """Of counts that the caller has summed over ranks, only their `total` of images can be checked."""
        if 100 * len(self._faint) > len(self):
            raise InputError(
                f"{len(self._faint)} maps, such as that of {self._faint[0]}, stay below 1/255 and quantise to nothing; "
                "pass each through normalize_scoremap"
            )
        if not self._is_test:
            return
        if are_counts_own and (missing := [one for one in image_ids if one not in self._sketches]):
            raise InputError(
                f"the maps of {len(missing)} of the {len(image_ids)} test images are missing, such as {missing[0]}; "
                "to score only some, set the evaluator's image_ids to those"
            )
        if not are_counts_own and total is not None and (total == 0 or total % len(image_ids) != 0):
            raise InputError(
                f"the counts are of {total:g} images, but the test split has {len(image_ids)}; if a sampler pads the "
                "ranks' shares, use wsol_dist.Evaluator, which counts each image once"
            )
