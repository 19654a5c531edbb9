"""The keywords that `Evaluator` and `score` share."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypedDict

from . import _native
from ._errors import InputError
from ._masks import MaskValues
from ._result import Result, available_cores, check_seed

Normalization = Literal["minmax", "max", "pas", "ivr"]


class Keywords(TypedDict, total=False):
    """Each means what the flag of `wsol_dist evaluate` with its name does, but `class_count`: the width of logits."""

    normalize: Normalization | None
    ivr_percentile: float
    cam_curve_interval: float
    box_v2_metric: bool
    multi_contour_eval: bool
    multi_iou_eval: bool
    iou_threshold_list: Sequence[int]
    mask_foreground: int | Sequence[int]
    mask_ignore: int | Sequence[int]
    scores: str | Sequence[str]
    fixed_threshold: float | None
    thresholds_from: Result | str | os.PathLike[str] | None
    bootstrap_resamples: int
    seed: int
    workers: int
    class_count: int | None
    name: str
    architecture: str
    wsol_method: str


def _whole_numbers(name: str, given: Any) -> tuple[int, ...]:
    numbers = tuple(given) if hasattr(given, "__iter__") else (given,)
    if any(isinstance(number, str) or number != int(number) for number in numbers):
        raise InputError(f"{name} is {given!r}; expected whole numbers")
    return tuple(map(int, numbers))


def _flag_text(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return " ".join(map(str, value)) if isinstance(value, tuple) else "" if value is None else str(value)


@dataclass
class Options:
    normalize: Normalization | None = None
    ivr_percentile: float = 0.45
    cam_curve_interval: float = 0.001
    box_v2_metric: bool = True
    multi_contour_eval: bool = True
    multi_iou_eval: bool = True
    iou_threshold_list: Sequence[int] = (30, 50, 70)
    mask_foreground: int | Sequence[int] = ()
    mask_ignore: int | Sequence[int] = ()
    scores: str | Sequence[str] = ()
    fixed_threshold: float | None = None
    thresholds_from: Result | str | os.PathLike[str] | None = None
    bootstrap_resamples: int = 1000
    seed: int = 0
    workers: int = 0
    name: str = ""
    architecture: str = ""
    wsol_method: str = ""
    class_count: int | None = None

    def __post_init__(self) -> None:
        check_seed(self.seed)
        _native.check_display_name("name", self.name)
        _native.check_display_name("architecture", self.architecture)
        self.iou_threshold_list = _whole_numbers("iou_threshold_list", self.iou_threshold_list)
        self.mask_foreground = _whole_numbers("mask_foreground", self.mask_foreground)
        self.mask_ignore = _whole_numbers("mask_ignore", self.mask_ignore)
        self.scores = tuple(self.scores.replace(",", " ").split() if isinstance(self.scores, str) else self.scores)
        self.mask_values = MaskValues.given(self.mask_foreground, self.mask_ignore)
        self.input_files: dict[str, Path] = {}
        self.threshold_origin: Result | None = None
        if isinstance(self.thresholds_from, Result):
            self.threshold_origin = self.thresholds_from
        elif self.thresholds_from is not None:
            path = Path(self.thresholds_from).absolute()
            self.input_files["thresholds_from"] = _native.file_of_thresholds(path)
            self.threshold_origin = Result(_native.read_scores(self.input_files["thresholds_from"]))

    @property
    def threads(self) -> int:
        return self.workers if self.workers > 0 else available_cores()

    def logit_widths(self, labelled: int, named: int = 0) -> set[int]:
        """For labels of so many classes, in a dataset that names so many."""
        if self.class_count is None:
            return {labelled, max(labelled, named)}
        if self.class_count < labelled:
            raise InputError(f"class_count is {self.class_count}, but the labels reach {labelled - 1}")
        return {self.class_count}

    def start(self, has_masks: bool) -> _native.Evaluator:
        """An empty evaluator. Raises now whatever these options would make `finish` raise."""
        evaluator = _native.Evaluator(
            has_masks,
            self.cam_curve_interval,
            bool(self.box_v2_metric and self.multi_contour_eval),
            bool(self.box_v2_metric and self.multi_iou_eval),
            self.iou_threshold_list,
            self.normalize or "",
            self.ivr_percentile,
            self.scores,
        )
        evaluator.check(self._score_options())
        return evaluator

    def finish(
        self, evaluator: _native.Evaluator, subject: _native.Subject, inputs: dict[str, str], has_masks: bool
    ) -> Result:
        result = evaluator.compute(subject, self._score_options())
        flags = {field.name: _flag_text(getattr(self, field.name)) for field in fields(self)}
        del flags["class_count"]
        flags["thresholds_from"] = _flag_text(self.input_files.get("thresholds_from"))
        result.settings = flags
        result.inputs = inputs | (self.mask_values.record() if has_masks else {})
        result.versions = {"wsol_dist": _native.version}
        return Result(result, self.input_files)

    def _score_options(self) -> _native.ScoreOptions:
        origin = self.threshold_origin._native if self.threshold_origin else None
        return _native.ScoreOptions(self.fixed_threshold, origin, self.bootstrap_resamples, self.seed, self.threads)


def source_of(evaluator: _native.Evaluator) -> dict[str, str]:
    return {"python": "maps in memory", **evaluator.description()}
