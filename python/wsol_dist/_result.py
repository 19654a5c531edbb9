import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _native
from ._errors import InputError
from ._members import Members


def available_cores() -> int:
    """This process's share of the cores that it may use, if a launcher says that others run beside it."""
    neighbours = os.environ.get("LOCAL_WORLD_SIZE") or os.environ.get("OMPI_COMM_WORLD_LOCAL_SIZE") or "1"
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores // int(neighbours))


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**63:
        raise InputError(f"seed is {seed}; expected a number from 0")


class Result:
    """Every score of one evaluation. Its attributes are the members of `result.json`, and it prints as a table."""

    format_version: int
    dataset: str
    split: str
    images: int
    pairs: int | None
    class_count: int
    official: bool
    metric: str
    localization: float
    interval: Members | None
    classification: float | None
    scores: dict[str, Members]
    at_thresholds: list[Members]
    errors: Members | None
    by_size: list[Members]
    segmentation: Members | None
    notes: list[str]
    rule: Members
    fingerprint: str
    image_fingerprint: str | None
    inputs: dict[str, str]
    source: dict[str, str]
    settings: dict[str, str]
    provenance: Members | None
    versions: dict[str, str]
    quality_threshold: float
    largest_contour_threshold: float | None
    classes: list[Members]
    counts: dict[str, list[int]]

    def __init__(self, native: _native.Result, input_files: Mapping[str, Path] | None = None) -> None:
        """Not for callers, who get results from `Evaluator.compute`, `score` and `load`."""
        self._native = native
        self._input_files = dict(input_files or {})
        members = json.loads(native.json(), object_hook=Members)
        del members["outcomes"]
        vars(self).update(members)

    @property
    def outcomes(self) -> list[Members]:
        """For each image and each of its classes, as in the result's CSV file. What was not scored is None."""
        return [
            Members(
                id=image.id,
                label=image.label,
                predicted_label=image.predicted_label if image.predicted_label >= 0 else None,
                label_rank=image.label_rank or None,
                quality=image.quality,
                error=image.error,
                size=image.size,
                **dict(zip(("pointing", "pointing_exact", "energy"), image.games or [None] * 3, strict=True)),
            )
            for image in self._native.outcomes
        ]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the result for `wsol_dist compare` and `report`. Replaces only an earlier result of its own kind."""
        self._native.save(path, self._input_files)

    def __str__(self) -> str:
        return self._native.table()

    def __repr__(self) -> str:
        return f"<Result of {self.dataset} {self.split}: {self.metric} {self.localization:.2f}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._native.json(), self._native.packed_outcomes(), self._input_files)


def _restore(members: str, outcomes: bytes, input_files: Mapping[str, Path]) -> Result:
    return Result(_native.restore_result(members, outcomes), input_files)


def load(path: str | os.PathLike[str]) -> Result:
    """Reads a result file or a run folder. One that the `wsol_dist` program wrote needs h5py, for its outcomes."""
    return Result(_native.read_result(path))


@dataclass(frozen=True)
class Comparison:
    """The second side's mean headline score minus the first's. It prints as a table."""

    difference: float
    interval: Members
    interval_over_images: Members
    is_significant: bool
    intervals: dict[str, Members]  # As `interval`, for each of the `scores` that both sides were asked for.
    _table: str = field(repr=False)

    def __str__(self) -> str:
        return self._table


ResultOrPath = Result | str | os.PathLike[str]


def _natives_of(side: ResultOrPath | Sequence[ResultOrPath]) -> list[_native.Result]:
    members = [side] if isinstance(side, (Result, str, os.PathLike)) else side
    return [(one if isinstance(one, Result) else load(one))._native for one in members]


def compare(
    a: ResultOrPath | Sequence[ResultOrPath],
    b: ResultOrPath | Sequence[ResultOrPath],
    *,
    bootstrap_resamples: int = 1000,
    seed: int = 0,
) -> Comparison:
    """Scores both on the same resamples of the images, which gives the 95% interval of their difference.

    A side may be a list with a result for each training seed. `interval` then covers the spread over seeds too.
    """
    check_seed(seed)
    first, second = _natives_of(a), _natives_of(b)
    found = _native.compare(first, second, bootstrap_resamples, seed, available_cores())

    def members(interval: _native.Interval) -> Members:
        return Members(low=interval.low, high=interval.high, resamples=interval.resamples, seed=seed)

    intervals = {name: members(interval) for name, interval in found.of_extras}
    table = _native.format_comparison(first, second, found)
    return Comparison(
        found.difference, members(found.interval), members(found.over_images), found.is_significant, intervals, table
    )
