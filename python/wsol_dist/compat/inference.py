"""The reference's `inference`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._errors import InputError
from .evaluation import EVALUATORS, BoxEvaluator, MaskEvaluator, configure_metadata, ospj
from .util import t2n

__all__ = ["BoxEvaluator", "CAMComputer", "MaskEvaluator", "configure_metadata", "normalize_scoremap", "ospj", "t2n"]

_IMAGENET_MEAN = [0.485, 0.456, 0.406]
_IMAGENET_STDDEV = [0.229, 0.224, 0.225]
_RESIZE_LENGTH = 224


def normalize_scoremap(cam: NDArray[Any]) -> NDArray[Any]:
    """Brings a map into [0, 1], in place. For one that is constant or has a NaN it returns new zeros."""
    lowest, highest = cam.min(), cam.max()
    if not lowest < highest:
        return np.zeros_like(cam)
    cam -= lowest
    cam /= highest - lowest
    return cam


class CAMComputer:
    """Scores `model(images, targets, return_cam=True)` over a loader. Maps of val and test go in `log_folder`."""

    def __init__(
        self,
        model: Any,
        loader: Iterable[Any],
        metadata_root: str,
        mask_root: str | None,
        iou_threshold_list: Sequence[int],
        dataset_name: str,
        split: str,
        multi_contour_eval: bool,
        cam_curve_interval: float = 0.001,
        log_folder: str | None = None,
    ) -> None:
        model.eval()
        self.model = model
        self.loader = loader
        self.split = split
        self.log_folder = log_folder
        self.evaluator = EVALUATORS[dataset_name](
            metadata=configure_metadata(metadata_root),
            dataset_name=dataset_name,
            split=split,
            cam_threshold_list=list(np.arange(0, 1, cam_curve_interval)),
            iou_threshold_list=iou_threshold_list,
            mask_root=mask_root,
            multi_contour_eval=multi_contour_eval,
        )

    def compute_and_evaluate_cams(self) -> Any:
        import torch

        print("Computing and evaluating cams.")
        for images, targets, image_ids in self.loader:
            cams = self.model(images.cuda() if torch.cuda.is_available() else images, targets, return_cam=True)
            # The reference gives OpenCV the images' height for a width, and their width for a height.
            width, height = images.shape[2:]
            for cam, image_id in zip(t2n(cams), image_ids, strict=True):
                if not np.isfinite(cam).all():
                    raise InputError(f"the model's map of {image_id} is not finite; has its training diverged?")
                resized = np.empty((height, width))
                _native.resize_cubically(np.ascontiguousarray(cam), resized)
                scoremap = normalize_scoremap(resized)
                self._save(scoremap, image_id)
                self.evaluator.accumulate(scoremap, image_id)
        return self.evaluator.compute()

    def _save(self, scoremap: NDArray[Any], image_id: str) -> None:
        if self.log_folder is not None and self.split in ("val", "test"):
            path = Path(self.log_folder, "scoremaps", image_id)
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, scoremap)
