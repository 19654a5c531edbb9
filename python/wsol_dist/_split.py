"""A split's lists, as plain data that can be pickled."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import _native
from ._errors import InputError
from ._fetch import fetch_lists
from ._images import Truth, fingerprint
from ._masks import MaskValues, class_mask_from_file, mask_from_files

_COLUMNS = [
    "ids",
    "labels",
    "boxes",
    "mask_paths",
    "exact_boxes",
    "sizes",
    "all_labels",
    "box_labels",
    "class_mask_paths",
]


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
    exact_boxes: Sequence[Sequence[Sequence[float]]] = ()
    sizes: Sequence[Sequence[int]] = ()
    # These are empty unless an image may have several classes. `labels` then has the lowest of each.
    all_labels: Sequence[Sequence[int]] = ()
    box_labels: Sequence[Sequence[int]] = ()
    class_mask_paths: Sequence[str] = ()

    @property
    def has_masks(self) -> bool:
        return not self.boxes

    @property
    def has_mask_files(self) -> bool:
        return self.has_masks or bool(self.class_mask_paths)

    def select(self, ids: Iterable[str]) -> "Split":
        """Those images, in list order."""
        wanted = set(ids)
        if unknown := wanted.difference(self.ids):
            raise self.unknown(min(unknown))
        if not wanted:
            raise InputError("image_ids is empty")
        kept = [image for image, image_id in enumerate(self.ids) if image_id in wanted]
        columns: dict[str, Any] = {
            name: [column[image] for image in kept] for name in _COLUMNS if (column := getattr(self, name))
        }
        return replace(self, is_official=self.is_official and len(kept) == len(self.ids), **columns)

    def unknown(self, image_id: str) -> InputError:
        return InputError(f"{image_id} is not an image of {self.dataset} {self.name}, whose ids are like {self.ids[0]}")

    def listed_truth(self, image: int) -> Truth:
        """Without what is in mask files."""
        labels = self.all_labels[image] if self.all_labels else [self.labels[image]]
        boxes = self.boxes[image] if self.boxes else ()
        box_labels = self.box_labels[image] if self.box_labels else [labels[0]] * len(boxes)
        exact_boxes = self.exact_boxes[image] if self.exact_boxes else ()
        return Truth(labels, box_labels, boxes, exact_boxes, self.sizes[image] if self.sizes else (0, 0))

    def fingerprint(self, mask_checksums: Sequence[int]) -> int:
        truths = [self.listed_truth(image) for image in range(len(self.ids))]
        return fingerprint(self.ids, truths, mask_checksums, bool(self.class_mask_paths))

    def read_truth(self, image: int, mask_root: Path, values: MaskValues) -> Truth:
        truth = self.listed_truth(image)
        try:
            folder = _native.dataset_folder(mask_root, self.dataset)
            if self.class_mask_paths:
                return replace(
                    truth, class_mask=class_mask_from_file(folder / self.class_mask_paths[image], truth.size)
                )
            ignore, *instances = self.mask_paths[image]
            return replace(truth, mask=mask_from_files(folder, instances, ignore, values))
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
