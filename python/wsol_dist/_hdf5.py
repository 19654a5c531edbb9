"""The outcomes that the `wsol_dist` program writes. The native code calls this, and checks what it returns."""

from pathlib import Path
from typing import Any

import numpy as np

from ._errors import InputError
from ._native import ImageOutcome

_NEWEST_VERSION = 2
_COLUMNS = ("id", "label", "predicted_label", "label_rank", "quality", "evidence_length", "evidence")
_LATER_COLUMNS = {"error_kind": -1, "object_area": 0, "pointing": -1, "energy": 0}  # With what version 1 stands for.


def _ragged_rows(file: Any, name: str, count: int) -> list[list[int]]:
    if name not in file:
        return [[]] * count
    return [row.tolist() for row in np.split(file[name][()], np.cumsum(file[f"{name}_length"][()])[:-1])]


def read_outcomes(path: Path, images: int) -> list[ImageOutcome]:
    try:
        import h5py
    except ImportError:
        raise InputError(f"reading {path} needs h5py; pip install h5py, or use the wsol_dist program") from None
    try:
        with h5py.File(path, "r", locking=False) as file:
            if (version := file.attrs["format_version"]) > _NEWEST_VERSION:
                raise InputError(f"{path} has format version {version}, which is newer than this wsol_dist; upgrade it")
            if any(len(file[name]) != images for name in _COLUMNS):
                return []
            *columns, lengths, evidence = (file[name][()] for name in _COLUMNS)
            columns += [file[name][()] if name in file else [blank] * images for name, blank in _LATER_COLUMNS.items()]
            columns.append([row[:length].tolist() for row, length in zip(evidence, lengths, strict=True)])
            columns += [_ragged_rows(file, name, images) for name in ("corloc", "seeds")]
    except (OSError, KeyError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    return [ImageOutcome(image_id.decode(), *others) for image_id, *others in zip(*columns, strict=False)]
