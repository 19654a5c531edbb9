"""True masks, from files or arrays, on the benchmark's grid."""

import functools
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[tuple[Any, bool]]:
    """The file in Pillow, and whether it is lossy."""
    from PIL import Image

    try:
        content = Path(path).read_bytes()
        with Image.open(io.BytesIO(content)) as file:
            if file.mode.startswith(("RGB", "LA")) and ";16" in str(file.tile):
                raise ValueError("Pillow drops the low bits of 16-bit colours; save it with one channel")
            file.draft("L", file.size)  # A JPEG then gives its own grey.
            file.load()
            yield file, file.format in ("JPEG", "MPO") or (file.format == "WEBP" and b"VP8L" not in content)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read the mask {os.fspath(path)}: {error}") from error


def _grey_levels(file: Any, height: int, width: int) -> NDArray[Any]:
    """The 8 bits that OpenCV would read."""
    from PIL import ImageOps

    image: Any = ImageOps.exif_transpose(file) if "exif" in file.info else file
    if image.mode.startswith("I"):
        return resize_nearest(np.asarray(image), height, width) >> 8
    if file.format == "PNG" and image.mode in ("P", "RGB", "RGBA"):
        colours = resize_nearest(np.asarray(image.convert("RGBA")), height, width)
        return (colours[..., :3] @ np.array([9797, 19234, 3737])) >> 15  # libpng's weights, rounded down.
    return resize_nearest(np.asarray(image if image.mode == "L" else image.convert("L")), height, width)


def read_grey_levels(path: str | os.PathLike[str], height: int, width: int) -> NDArray[Any]:
    with _opened(path) as (file, _):
        return _grey_levels(file, height, width)


def _read_pixels(path: Path) -> tuple[NDArray[np.int32], Mask, bool]:
    """The members of MaskPixels, in mask_rule.hpp."""
    with _opened(path) as (file, is_lossy):
        is_deep = file.mode.startswith(("I", "F"))
        greys = _blank() if is_deep else _grey_levels(file, MAP_SIDE, MAP_SIDE)
        if is_deep or file.mode == "P":
            values = np.rint(resize_nearest(np.asarray(file)))
        elif file.mode in ("1", "L"):
            values = greys
        else:
            red, green, blue = resize_nearest(np.asarray(file.convert("RGB"))).astype(int).transpose(2, 0, 1)
            values = np.where((red == green) & (red == blue), red, red + 256 * green + 65536 * blue)
    return np.ascontiguousarray(values, np.int32), np.ascontiguousarray(greys, np.uint8), is_lossy


def _blank() -> Mask:
    return np.zeros((MAP_SIDE, MAP_SIDE), np.uint8)


@dataclass(frozen=True)
class MaskValues:
    """The pixel values that `mask_foreground` and `mask_ignore` name, sorted."""

    foreground: tuple[int, ...] = ()
    ignore: tuple[int, ...] = ()

    @staticmethod
    def given(foreground: Sequence[int], ignore: Sequence[int]) -> "MaskValues":
        return MaskValues(*map(tuple, _native.make_mask_rule(foreground, ignore)))

    def over_rule_in(self, dataset_folder: Path) -> "MaskValues":
        """These, with what they leave out taken from the rule that is stored with the lists."""
        return MaskValues(*map(tuple, _native.dataset_mask_rule(dataset_folder, (self.foreground, self.ignore))))

    @property
    def are_named(self) -> bool:
        return bool(self.foreground or self.ignore)

    def record(self) -> dict[str, str]:
        """As a result names them among its inputs."""
        named = {"mask_foreground": self.foreground, "mask_ignore": self.ignore}
        return {name: " ".join(map(str, values)) for name, values in named.items() if values}


def mask_from_files(folder: Path, instances: Sequence[str], ignore: str, values: MaskValues) -> Mask:
    """An empty name stands for a mask without a set pixel."""
    mask = _blank()
    for name in filter(None, instances):
        if doubt := _native.paint_instance(*_read_pixels(folder / name), (values.foreground, values.ignore), mask):
            raise InputError(
                f"{folder / name} {doubt}. Say which values are the object with mask_foreground, and which are not "
                "scored with mask_ignore, as keywords of Evaluator or in mask_rule.ini beside the dataset's splits. "
                "For soft edges pass mask_foreground=range(128, 256)"
            )
    if ignore:
        _native.paint_ignored(*_read_pixels(folder / ignore), mask)
    return mask


def mask_from_array(array: NDArray[Any], image_id: str, values: MaskValues) -> Mask:
    """Unless values are named, they are 0, FOREGROUND and IGNORED, which the native code checks."""
    grid = resize_nearest(to_grid(array, f"the mask of {image_id}"))
    if values.are_named:
        ignored = np.isin(grid, values.ignore)
        foreground = np.isin(grid, values.foreground) if values.foreground else (grid != 0) & ~ignored
        return np.ascontiguousarray(foreground + ignored * np.uint8(IGNORED), np.uint8)
    if grid.dtype not in (np.uint8, np.bool_) and not np.isin(grid, (0, FOREGROUND, IGNORED)).all():
        raise InputError(f"the mask of {image_id} has values other than 0, 1 and 255; name them with mask_foreground")
    return np.ascontiguousarray(grid, np.uint8)


def class_mask_from_array(array: NDArray[Any], what: str) -> Mask:
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "iu" or array.min() < 0 or array.max() > IGNORED:
        raise InputError(
            f"{what} is no class mask: expected height x width of whole numbers, with 0 for background, a label plus "
            "1 for a class, and 255 for what is ignored"
        )
    return np.ascontiguousarray(array, np.uint8)


def class_mask_from_file(path: Path, size: Sequence[int]) -> Mask:
    with _opened(path) as (file, _):
        if file.format != "PNG" or file.size != tuple(size):
            raise InputError(f"{path} must be a PNG file of its image's size, {size[0]}x{size[1]}")
        return class_mask_from_array(np.asarray(file), str(path))


def mask_checksum(mask: Mask) -> int:
    return _native.checksum(mask.reshape(-1), 0)
