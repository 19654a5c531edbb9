"""The outcomes that the `wsol_dist` program writes. The native code calls this, and checks what it returns."""

from pathlib import Path

from ._errors import InputError
from ._native import ImageOutcome

_NEWEST_VERSION = 1
_COLUMNS = ("id", "label", "predicted_label", "label_rank", "quality", "evidence_length", "evidence")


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
            rows = zip(*(file[name][()] for name in _COLUMNS), strict=True)
    except (OSError, KeyError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    return [
        ImageOutcome(image_id.decode(), label, predicted, rank, quality, evidence[:length].tolist())
        for image_id, label, predicted, rank, quality, length, evidence in rows
    ]
