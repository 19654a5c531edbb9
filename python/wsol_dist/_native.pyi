import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | os.PathLike[str]
_Boxes: TypeAlias = Sequence[Sequence[int]]
_Rule: TypeAlias = tuple[Sequence[int], Sequence[int]]
_Bytes: TypeAlias = NDArray[np.uint8]
_Doubles: TypeAlias = NDArray[np.float64]

_ExactBoxes: TypeAlias = Sequence[Sequence[float]]
# A label, its Sample::Role, its map, the significant bits that this was given in, and its boxes, scaled and as listed.
_ClassInput: TypeAlias = tuple[int, int, NDArray[Any], int, _Boxes, _ExactBoxes]
# An id, its classes, its width and height, and its mask or its class mask.
_ImageInput: TypeAlias = tuple[str, Sequence[_ClassInput], Sequence[int], _Bytes | None, _Bytes | None]

version: str

class ImageOutcome:
    id: str
    label: int
    predicted_label: int
    label_rank: int
    quality: float
    error: str | None
    size: str | None
    games: tuple[bool, bool, float] | None
    def __init__(self, id: str, /, *columns: float | Sequence[int]) -> None: ...

class Result:
    settings: dict[str, str]
    inputs: dict[str, str]
    versions: dict[str, str]
    notes: list[str]
    outcomes: list[ImageOutcome]
    def json(self) -> str: ...
    def packed_outcomes(self) -> bytes: ...
    def table(self) -> str: ...
    def save(self, path: _Path, inputs: Mapping[str, _Path], /) -> None: ...

class Interval:
    low: float
    high: float
    resamples: int

class Comparison:
    difference: float
    interval: Interval
    over_images: Interval
    of_extras: list[tuple[str, Interval]]
    is_significant: bool

class Subject:
    def __init__(
        self,
        dataset: str,
        split: str,
        ids: Sequence[str],
        class_count: int,
        is_official: bool,
        fingerprint: int,
        source: Mapping[str, str],
        has_several_classes: bool,
        /,
    ) -> None: ...

class ScoreOptions:
    def __init__(
        self, fixed_threshold: float | None, thresholds_from: Result | None, resamples: int, seed: int, threads: int
    ) -> None: ...

class Evaluator:
    def __init__(
        self,
        has_masks: bool,
        interval: float,
        all_contours: bool,
        averages_ious: bool,
        ious: Sequence[int],
        normalize: str,
        ivr_percentile: float,
        scores: Sequence[str],
        /,
    ) -> None: ...
    def __len__(self) -> int: ...
    def emptied(self) -> Evaluator: ...
    def description(self) -> dict[str, str]: ...
    def add(
        self, images: Sequence[_ImageInput], logits: _Doubles | None, has_several_classes: bool, threads: int
    ) -> None: ...
    def merge(self, other: Evaluator, /) -> None: ...
    def check(self, options: ScoreOptions, /) -> None: ...
    def compute(self, subject: Subject, options: ScoreOptions, /) -> Result: ...

def checksum(values: NDArray[np.uint8], seed: int, /) -> int: ...
def read_result(path: _Path, /) -> Result: ...
def file_of_thresholds(path: _Path, /) -> Path: ...
def read_scores(path: _Path, /) -> Result: ...
def restore_result(json: str, outcomes: bytes, /) -> Result: ...
def check_display_name(keyword: str, text: str, /) -> None: ...
def compare(a: Sequence[Result], b: Sequence[Result], resamples: int, seed: int, threads: int, /) -> Comparison: ...
def format_comparison(a: Sequence[Result], b: Sequence[Result], comparison: Comparison, /) -> str: ...
def read_split(metadata_root: _Path, dataset: str, split: str, /) -> dict[str, Any]: ...
def dataset_folder(root: _Path, dataset: str, /) -> Path: ...
def fingerprint(
    ids: Sequence[str],
    rows: Sequence[tuple[Sequence[int], Sequence[int], _Boxes]],
    mask_checksums: Sequence[int],
    has_class_masks: bool,
    /,
) -> int: ...
def class_mask_checksum(values: _Bytes, /) -> int: ...
def make_mask_rule(foreground: Sequence[int], ignored: Sequence[int], /) -> tuple[list[int], list[int]]: ...
def dataset_mask_rule(dataset_folder: _Path, given: _Rule, /) -> tuple[list[int], list[int]]: ...
def paint_instance(
    values: NDArray[np.int32],
    greys: _Bytes,
    is_lossy: bool,
    rule: _Rule,
    mask: _Bytes,
    /,
) -> str | None: ...
def paint_ignored(values: NDArray[np.int32], greys: _Bytes, is_lossy: bool, mask: _Bytes, /) -> None: ...
def official_lists(dataset: str, /) -> tuple[str, list[tuple[str, str, str]]] | None: ...
def nearest_sources(length: int, resized_length: int, /) -> list[int]: ...
def read_floats(items: list[Any], values: _Doubles, /) -> bool: ...
def are_scores(scores: _Doubles, /) -> bool: ...
def boxes_at_thresholds(
    scores: _Doubles, thresholds: _Doubles, all_contours: bool, /
) -> tuple[list[NDArray[np.int64]], list[int]]: ...
def find_best_ious(
    scores: _Doubles, thresholds: _Doubles, all_contours: bool, truth: _Boxes, best: _Doubles, /
) -> None: ...
def mask_histograms(scores: _Doubles, mask: NDArray[np.uint8], interval: float, /) -> list[int]: ...
def resize_cubically(values: _Doubles, resized: _Doubles, /) -> None: ...
