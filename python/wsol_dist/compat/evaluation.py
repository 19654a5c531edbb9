"""The reference's `evaluation`, with the additions of F-CAM's family. `python -m` runs its command line."""

import argparse
import os
from collections.abc import Iterable, Sequence
from os.path import join as ospj
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._errors import InputError
from .._masks import FOREGROUND, Mask, MaskValues, mask_from_files, read_grey_levels
from ._boxes import Doubles, best_ious, calculate_multiple_iou, compute_bboxes_from_scoremaps, resize_bbox
from ._coverage import Coverage
from .data_loaders import (
    Dataset,
    configure_metadata,
    get_bounding_boxes,
    get_image_ids,
    get_image_sizes,
    get_mask_paths,
)
from .util import as_doubles, check_box_convention, check_scoremap_validity, t2n

__all__ = [
    "BoxEvaluator",
    "CamDataset",
    "LocalizationEvaluator",
    "MaskEvaluator",
    "calculate_multiple_iou",
    "check_box_convention",
    "check_scoremap_validity",
    "compute_bboxes_from_scoremaps",
    "configure_metadata",
    "evaluate_wsol",
    "get_bounding_boxes",
    "get_image_ids",
    "get_image_sizes",
    "get_mask",
    "get_mask_paths",
    "load_mask_image",
    "main",
    "ospj",
    "resize_bbox",
    "t2n",
]

_IMAGENET_MEAN = [0.485, 0.456, 0.406]
_IMAGENET_STDDEV = [0.229, 0.224, 0.225]
_RESIZE_LENGTH = 224


def load_mask_image(file_path: str, resize_size: Sequence[int]) -> NDArray[np.float32]:
    """The grey levels, resized to a width and height."""
    width, height = resize_size
    return read_grey_levels(file_path, height, width).astype(np.float32)


def get_mask(mask_root: str, mask_paths: Iterable[str], ignore_path: str) -> Mask:
    """224x224 values: 1 on any instance, else 255 on the ignore mask, else 0."""
    return mask_from_files(Path(mask_root), list(mask_paths), ignore_path, MaskValues())


class LocalizationEvaluator:
    """Call `accumulate` for each image, then `compute`. The counts are attributes that callers may overwrite."""

    def __init__(
        self,
        metadata: Any,
        dataset_name: str,
        split: str,
        cam_threshold_list: Any,
        iou_threshold_list: Sequence[float],
        mask_root: Any,
        multi_contour_eval: bool,
        args: Any = None,
    ) -> None:
        self.metadata = metadata
        self.dataset_name = dataset_name
        self.split = split
        self.cam_threshold_list = cam_threshold_list
        self.iou_threshold_list = iou_threshold_list
        self.mask_root = mask_root
        self.multi_contour_eval = multi_contour_eval
        self.args = args
        self._coverage = Coverage(split, metadata)
        # What `compute` leaves for F-CAM's family.
        self.best_tau_list: list[float] = []
        self.curve_s: dict[Any, Any] | None = None
        self.top1: list[float] | None = None
        self.top5: list[float] | None = None
        self.curve_top_1_5: dict[str, Any] | None = None

    def accumulate(self, scoremap: NDArray[Any], image_id: str, target: Any = None, preds_ordered: Any = None) -> None:
        raise NotImplementedError

    def compute(self) -> Any:
        raise NotImplementedError


class BoxEvaluator(LocalizationEvaluator):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.image_ids = get_image_ids(self.metadata)
        self.resize_length = _RESIZE_LENGTH
        self.cnt = 0
        self.num_correct, self.num_correct_top1, self.num_correct_top5 = (
            {iou: np.zeros(len(self.cam_threshold_list)) for iou in self.iou_threshold_list} for _ in range(3)
        )
        self.original_bboxes = get_bounding_boxes(self.metadata)
        self.image_sizes = get_image_sizes(self.metadata)
        self.gt_bboxes = self._load_resized_boxes(self.original_bboxes)
        self._lacks_predictions = False

    def _load_resized_boxes(self, original_bboxes: dict[str, Any]) -> dict[str, list[tuple[int, ...]]]:
        grid = (self.resize_length, self.resize_length)
        return {
            image_id: [resize_bbox(box, self.image_sizes[image_id], grid) for box in original_bboxes[image_id]]
            for image_id in self.image_ids
        }

    def _check_size(self, shape: tuple[int, ...], image_id: str) -> None:
        """A caller who has replaced the image's boxes has chosen their grid."""
        grid = (self.resize_length, self.resize_length)
        if shape == grid:
            return
        scaled = [resize_bbox(box, self.image_sizes[image_id], grid) for box in self.original_bboxes[image_id]]
        if np.array_equal(scaled, self.gt_bboxes[image_id]):
            raise InputError(
                f"the map of {image_id} has shape {shape}, but its boxes are scaled to {grid}; resize it, or use "
                "wsol_dist.Evaluator, which takes any size"
            )

    def accumulate(self, scoremap: NDArray[Any], image_id: str, target: Any = None, preds_ordered: Any = None) -> None:
        """With the true label and the predicted ones, the likeliest first, it also counts Top-1 and Top-5 Loc."""
        if (target is None) != (preds_ordered is None):
            raise TypeError("target and preds_ordered go together")
        best = best_ious(scoremap, self.cam_threshold_list, self.multi_contour_eval, self.gt_bboxes[image_id])
        self._check_size(scoremap.shape, image_id)
        if self.cnt == 0:
            self._coverage.clear()
        if not self._coverage.add(scoremap, image_id):
            return
        tallies = [self.num_correct]
        if target is None:
            self._lacks_predictions = True
        else:
            if target == preds_ordered[0]:
                tallies.append(self.num_correct_top1)
            if target in preds_ordered[:5]:
                tallies.append(self.num_correct_top5)
        for iou in self.iou_threshold_list:
            is_correct = best >= iou / 100
            for tally in tallies:
                tally[iou] += is_correct
        self.cnt += 1

    def compute(self) -> list[float]:
        """MaxBoxAcc at each IoU, in percent. `top1` and `top5` stay None unless every image had predictions."""

        def curves(tally: dict[float, Doubles]) -> dict[Any, Doubles]:
            return {iou: tally[iou] * 100.0 / float(self.cnt) for iou in self.iou_threshold_list}

        def peaks(by_iou: dict[Any, Doubles]) -> list[float]:
            return [by_iou[iou].max() for iou in self.iou_threshold_list]

        self._coverage.check(self.image_ids, are_counts_own=self.cnt == len(self._coverage), total=float(self.cnt))
        thresholds = self.cam_threshold_list
        accuracies = curves(self.num_correct)
        self.curve_s = {"x": thresholds, **accuracies}
        self.best_tau_list = [float(thresholds[accuracies[iou].argmax()]) for iou in self.iou_threshold_list]
        self.top1 = self.top5 = self.curve_top_1_5 = None
        if not self._lacks_predictions:
            top1, top5 = curves(self.num_correct_top1), curves(self.num_correct_top5)
            self.top1, self.top5 = peaks(top1), peaks(top5)
            self.curve_top_1_5 = {"x": thresholds, "top1": top1, "top5": top5}
        return peaks(accuracies)


class MaskEvaluator(LocalizationEvaluator):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if self.dataset_name != "OpenImages":
            raise ValueError(
                f"as in the reference, masks are of OpenImages; wsol_dist.Evaluator takes {self.dataset_name}"
            )
        self.image_ids = get_image_ids(self.metadata)
        self._mask_values = MaskValues().over_rule_in(Path(self.metadata.localization).absolute().parents[1])
        self._own_pixels = 0
        self.mask_paths, self.ignore_paths = get_mask_paths(self.metadata)
        self.threshold_list_right_edge = np.append(self.cam_threshold_list, [1.0, 2.0, 3.0])
        self.num_bins = len(self.threshold_list_right_edge) - 1
        self.gt_true_score_hist = np.zeros(self.num_bins)
        self.gt_false_score_hist = np.zeros(self.num_bins)

    def _counted_pixels(self) -> float:
        return self.gt_true_score_hist.sum() + self.gt_false_score_hist.sum()

    def _histograms(self, scores: Doubles, mask: Mask) -> Any:
        edges = self.threshold_list_right_edge
        interval = float(edges[1])
        if 1e-5 <= interval <= 1 and edges[-4] < 1 and np.array_equal(edges[:-3], np.arange(0, 1, interval)):
            return np.reshape(_native.mask_histograms(scores, mask, interval), (2, -1))
        return [np.histogram(scores[mask == kind], edges)[0] for kind in (FOREGROUND, 0)]

    def accumulate(self, scoremap: NDArray[Any], image_id: str, target: Any = None, preds_ordered: Any = None) -> None:
        check_scoremap_validity(scoremap)
        files = (self.mask_paths[image_id], self.ignore_paths[image_id])
        if self._mask_values.are_named:
            mask = mask_from_files(Path(self.mask_root), *files, self._mask_values)
        else:
            mask = get_mask(self.mask_root, *files)
        if scoremap.shape != mask.shape:
            raise InputError(f"the map of {image_id} has shape {scoremap.shape}; expected {mask.shape}")
        if self._own_pixels > 0 and self._counted_pixels() == 0:
            self._own_pixels = 0
            self._coverage.clear()
        if not self._coverage.add(scoremap, image_id):
            return
        foreground, background = self._histograms(as_doubles(scoremap), mask)
        self._own_pixels += foreground.sum() + background.sum()
        self.gt_true_score_hist += foreground
        self.gt_false_score_hist += background

    def compute(self) -> float:
        """PxAP, in percent. `best_tau_list` holds the threshold of the best pixel IoU."""
        hits = np.cumsum(self.gt_true_score_hist[::-1])
        taken = hits + np.cumsum(self.gt_false_score_hist[::-1])
        foreground = hits[-1]
        if foreground <= 0:
            raise RuntimeError("the masks have no foreground pixel, so there is no PxAP")
        self._coverage.check(self.image_ids, are_counts_own=self._counted_pixels() == self._own_pixels)
        with np.errstate(invalid="ignore"):
            precision = hits / taken
        recall = hits / foreground
        self.curve_s = {"x": recall, "y": precision}
        pixel_ious = (hits / (taken + foreground - hits))[::-1]
        self.best_tau_list = [float(self.threshold_list_right_edge[pixel_ious.argmax()])]
        area = 100 * (precision[1:] * np.diff(recall))[taken[1:] != 0].sum()
        print(f"Mask AUC on split {self.split}: {area}")
        return area


EVALUATORS: dict[str, type[BoxEvaluator] | type[MaskEvaluator]] = {
    "CUB": BoxEvaluator,
    "ILSVRC": BoxEvaluator,
    "OpenImages": MaskEvaluator,
}


class CamDataset(Dataset):
    """Gives `(map, id)` from the files `<id>.npy`."""

    def __init__(self, scoremap_path: str, image_ids: Sequence[str]) -> None:
        self.scoremap_path = scoremap_path
        self.image_ids = image_ids

    def __len__(self) -> int:
        return len(self.image_ids)

    def __getitem__(self, index: int) -> tuple[NDArray[Any], str]:
        image_id = self.image_ids[index]
        return np.load(os.path.join(self.scoremap_path, f"{image_id}.npy")), image_id


def evaluate_wsol(
    scoremap_root: str,
    metadata_root: str,
    mask_root: str,
    dataset_name: str,
    split: str,
    multi_contour_eval: bool,
    multi_iou_eval: bool,
    iou_threshold_list: Sequence[int],
    cam_curve_interval: float = 0.001,
) -> float:
    """Prints and returns the score of a folder of maps."""
    print("Loading and evaluating cams.")
    metadata = configure_metadata(ospj(metadata_root, dataset_name, split))
    evaluator = EVALUATORS[dataset_name](
        metadata=metadata,
        dataset_name=dataset_name,
        split=split,
        cam_threshold_list=list(np.arange(0, 1, cam_curve_interval)),
        iou_threshold_list=iou_threshold_list,
        mask_root=ospj(mask_root, "OpenImages"),
        multi_contour_eval=multi_contour_eval,
    )
    maps = CamDataset(scoremap_root, get_image_ids(metadata))
    for index in range(len(maps)):
        stored, image_id = maps[index]
        evaluator.accumulate(t2n(stored), image_id)
    scores: Any = evaluator.compute()
    is_averaged = multi_iou_eval or isinstance(evaluator, MaskEvaluator)
    localization = np.average(scores) if is_averaged else scores[iou_threshold_list.index(50)]
    print(f"localization: {localization}")
    return localization


def str2bool(v: str) -> bool:
    is_true = v.lower() in ("true", "t", "yes", "y", "1")
    if not is_true and v.lower() not in ("false", "f", "no", "n", "0"):
        raise argparse.ArgumentTypeError(f"{v!r} is neither true nor false")
    return is_true


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores a folder of <id>.npy maps, with the reference's defaults.")
    parser.add_argument("--dataset_name", required=True, choices=EVALUATORS)
    parser.add_argument("--split", required=True)
    parser.add_argument("--scoremap_root", default="train_log/scoremaps/")
    parser.add_argument("--metadata_root", default="metadata/")
    parser.add_argument("--mask_root", default="dataset/")
    parser.add_argument("--cam_curve_interval", type=float, default=0.01)
    parser.add_argument("--iou_threshold_list", type=int, nargs="+", default=[30, 50, 70])
    for switch in ("--multi_contour_eval", "--multi_iou_eval"):
        parser.add_argument(switch, type=str2bool, nargs="?", const=True, default=False)
    evaluate_wsol(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
