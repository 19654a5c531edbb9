"""A split's lists, as plain data that can be pickled."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import _native
from ._errors import InputError
from ._fetch import fetch_lists
from ._masks import Mask, MaskValues, mask_from_files


@dataclass(frozen=True)
class Split:
    dataset: str
    name: str
    ids: list[str]
    labels: list[int]
    boxes: list[Sequence[Sequence[int]]]  # Scaled to the map. Empty for masks.
    mask_paths: list[list[str]]  # For each image its ignore mask, then its instances. Empty for boxes.
    class_count: int
    is_official: bool
    named_classes: int = 0  # In class_names.txt, which may have more than these lists' labels show.

    @property
    def has_masks(self) -> bool:
        return not self.boxes

    def select(self, ids: Iterable[str]) -> "Split":
        """Those images, in list order."""
        wanted = set(ids)
        if unknown := wanted.difference(self.ids):
            raise self.unknown(min(unknown))
        if not wanted:
            raise InputError("image_ids is empty")
        kept = [image for image, image_id in enumerate(self.ids) if image_id in wanted]
        return replace(
            self,
            ids=[self.ids[image] for image in kept],
            labels=[self.labels[image] for image in kept],
            boxes=[] if self.has_masks else [self.boxes[image] for image in kept],
            mask_paths=[self.mask_paths[image] for image in kept] if self.has_masks else [],
            is_official=self.is_official and len(kept) == len(self.ids),
        )

    def unknown(self, image_id: str) -> InputError:
        return InputError(f"{image_id} is not an image of {self.dataset} {self.name}, whose ids are like {self.ids[0]}")

    def read_mask(self, image: int, mask_root: Path, values: MaskValues) -> Mask:
        ignore, *instances = self.mask_paths[image]
        try:
            folder = _native.dataset_folder(mask_root, self.dataset)
            return mask_from_files(folder, instances, ignore, values)
        except InputError as error:
            raise InputError(f"{self.ids[image]}: {error}") from error


def read_split(metadata_root: Path, dataset: str, name: str) -> Split:
    return Split(name=name, **_native.read_split(metadata_root, dataset, name))


def find_metadata_root(given: str | os.PathLike[str] | None, dataset: str, split: str) -> Path:
    """By default `metadata`, as for the programs, unless that lacks the lists and they can be fetched."""
    root = Path("metadata" if given is None else given).absolute()
    official = _native.official_lists(dataset)
    if given is None and official and not (_native.dataset_folder(root, official[0]) / split).exists():
        return fetch_lists(dataset, split)
    return root
