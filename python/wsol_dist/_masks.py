"""True masks, from files or arrays, on the benchmark's grid."""

import functools
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import MAP_SIDE, to_grid
from ._errors import InputError

Mask: TypeAlias = NDArray[np.uint8]
FOREGROUND = 1
IGNORED = 255


@functools.lru_cache(maxsize=256)
def _nearest_sources(length: int, resized_length: int) -> NDArray[np.intp]:
    return np.array(_native.nearest_sources(length, resized_length), np.intp)


def resize_nearest(values: NDArray[Any], height: int = MAP_SIDE, width: int = MAP_SIDE) -> NDArray[Any]:
    """As OpenCV does it, which is not as Pillow does."""
    if values.shape[:2] == (height, width):
        return values
    rows = values.take(_nearest_sources(values.shape[0], height), axis=0)
    return rows.take(_nearest_sources(values.shape[1], width), axis=1)


def _stored_values(image: Any, height: int, width: int) -> NDArray[Any]:
    """A palette's indices, grey levels at full depth, or for a colour R + 256 G + 65536 B."""
    if image.mode == "P" or image.mode.startswith("I"):
        return resize_nearest(np.asarray(image), height, width)
    red, green, blue = resize_nearest(np.asarray(image.convert("RGB")), height, width).astype(int).transpose(2, 0, 1)
    return np.where((red == green) & (red == blue), red, red + 256 * green + 65536 * blue)


def _grey_levels(image: Any, is_png: bool, height: int, width: int) -> NDArray[Any]:
    """The 8 bits that OpenCV would read."""
    if image.mode.startswith("I"):
        return resize_nearest(np.asarray(image), height, width) >> 8
    if is_png and image.mode in ("P", "RGB", "RGBA"):
        colours = resize_nearest(np.asarray(image.convert("RGBA")), height, width)
        return (colours[..., :3] @ np.array([9797, 19234, 3737])) >> 15  # libpng's weights, rounded down.
    return resize_nearest(np.asarray(image if image.mode == "L" else image.convert("L")), height, width)


def read_mask_file(
    path: str | os.PathLike[str], height: int = MAP_SIDE, width: int = MAP_SIDE, *, as_stored: bool = False
) -> NDArray[Any]:
    """Grey levels, or with `as_stored` the values that MaskValues names, resized."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as file:
            if not as_stored:
                file.draft("L", file.size)  # A JPEG then gives its own grey.
            file.load()
            image = ImageOps.exif_transpose(file) if "exif" in file.info else file
            if as_stored:
                return _stored_values(image, height, width)
            return _grey_levels(image, file.format == "PNG", height, width)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read the mask {os.fspath(path)}: {error}") from error


@dataclass(frozen=True)
class MaskValues:
    """The pixel values that `mask_foreground` and `mask_ignore` name."""

    foreground: tuple[int, ...] = ()
    ignore: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if shared := set(self.foreground) & set(self.ignore):
            raise InputError(f"{min(shared)} is in both mask_foreground and mask_ignore")

    @property
    def are_named(self) -> bool:
        return bool(self.foreground or self.ignore)

    def regions(self, values: NDArray[Any]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The foreground, and what is ignored."""
        ignored = np.isin(values, self.ignore) if self.ignore else np.zeros(values.shape, bool)
        return np.isin(values, self.foreground) if self.foreground else (values != 0) & ~ignored, ignored


def _paint(foreground: NDArray[np.bool_], ignored: NDArray[np.bool_]) -> Mask:
    return foreground.astype(np.uint8) + (ignored & ~foreground) * np.uint8(IGNORED)


def mask_from_files(
    folder: Path, instances: Sequence[str], ignore: str, values: MaskValues, *, warns: bool = False
) -> Mask:
    """An empty name stands for a mask without a set pixel. `warns` is of instances that are not binary."""
    foreground, ignored = np.zeros((2, MAP_SIDE, MAP_SIDE), bool)
    for name in filter(None, instances):
        stored = read_mask_file(folder / name, as_stored=values.are_named)
        own_foreground, own_ignored = values.regions(stored)
        if warns and not values.are_named and (own_foreground & (stored != stored.max())).any():
            warnings.warn(
                f"masks in {folder} have several values above 0, and all count as foreground; if some mean something "
                "else, pass mask_foreground and mask_ignore",
                stacklevel=1,
            )
        foreground |= own_foreground
        ignored |= own_ignored
    if ignore:
        ignored |= read_mask_file(folder / ignore) != 0
    return _paint(foreground, ignored)


def mask_from_array(array: NDArray[Any], image_id: str, values: MaskValues) -> Mask:
    """Unless values are named, they are 0, FOREGROUND and IGNORED, which the native code checks."""
    grid = resize_nearest(to_grid(array, f"the mask of {image_id}"))
    if values.are_named:
        return np.ascontiguousarray(_paint(*values.regions(grid)))
    if grid.dtype not in (np.uint8, np.bool_) and not np.isin(grid, (0, FOREGROUND, IGNORED)).all():
        raise InputError(f"the mask of {image_id} has values other than 0, 1 and 255; name them with mask_foreground")
    return np.ascontiguousarray(grid, np.uint8)


def mask_checksum(mask: Mask) -> int:
    return _native.checksum(mask.reshape(-1), 0)
