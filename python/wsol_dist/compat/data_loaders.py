"""The reference's `data_loaders`. Only `get_data_loader` needs PyTorch and torchvision."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from .._errors import InputError
from .._members import Members

try:
    from torch.utils.data import Dataset as Dataset
except ImportError:
    Dataset = object

_IMAGE_MEAN_VALUE = [0.485, 0.456, 0.406]
_IMAGE_STD_VALUE = [0.229, 0.224, 0.225]
_SPLITS = ("train", "val", "test")
_LISTS = ("image_ids", "image_ids_proxy", "class_labels", "image_sizes", "localization")


def mch(**kwargs: Any) -> Members:
    return Members(kwargs)


def configure_metadata(metadata_root: str | os.PathLike[str]) -> Members:
    """The paths of the lists in one split's folder, by key and by attribute."""
    return Members({name: os.path.join(metadata_root, f"{name}.txt") for name in _LISTS})


def _lines(path: str) -> Iterator[tuple[int, str]]:
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield number, line.rstrip("\n")


def _rows(path: str, form: str, convert: Callable[[str], Any]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Each line's id, and its other fields."""
    for number, line in _lines(path):
        image_id, *rest = line.split(",")
        try:
            values = tuple(map(convert, rest))
        except ValueError:
            values = ()
        if len(values) != form.count(","):
            raise InputError(f"{path}:{number}: {line!r:.200} is not {form}")
        yield image_id, values


def _coordinate(text: str) -> float:
    """Some datasets have fractional corners."""
    return float(text) if "." in text else int(text)


def get_image_ids(metadata: Mapping[str, str], proxy: bool = False) -> list[str]:
    return [line for _, line in _lines(metadata["image_ids_proxy" if proxy else "image_ids"])]


def get_class_labels(metadata: Any) -> dict[str, int]:
    return {image_id: label for image_id, (label,) in _rows(metadata.class_labels, "id,label", int)}


def get_image_sizes(metadata: Any) -> dict[str, tuple[int, ...]]:
    """Width and height."""
    return dict(_rows(metadata.image_sizes, "id,width,height", int))


def get_bounding_boxes(metadata: Any) -> dict[str, list[tuple[Any, ...]]]:
    boxes: dict[str, list[tuple[Any, ...]]] = {}
    for image_id, box in _rows(metadata.localization, "id,x0,y0,x1,y1", _coordinate):
        boxes.setdefault(image_id, []).append(box)
    return boxes


def get_mask_paths(metadata: Any) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each image's instances, and its ignore mask."""
    instances: dict[str, list[str]] = {}
    ignores: dict[str, str] = {}
    for image_id, (instance, ignore) in _rows(metadata.localization, "id,mask.png,ignore.png", str):
        if ignore and image_id in ignores:
            raise InputError(f"{metadata.localization}: only the first line of {image_id} may name an ignore mask")
        instances.setdefault(image_id, []).append(instance)
        ignores.setdefault(image_id, ignore)
    return instances, ignores


class WSOLImageLabelDataset(Dataset):
    """Gives `(image, label, id)`. The draw of `num_sample_per_class`, and `shuffle`, follow `numpy.random.seed`."""

    def __init__(
        self,
        data_root: str,
        metadata_root: str,
        transform: Callable[[Any], Any],
        proxy: bool,
        num_sample_per_class: int = 0,
        shuffle: bool = False,
    ) -> None:
        self.data_root = data_root
        self.metadata = configure_metadata(metadata_root)
        self.transform = transform
        self.image_ids = get_image_ids(self.metadata, proxy)
        self.image_labels = get_class_labels(self.metadata)
        self.num_sample_per_class = num_sample_per_class
        if num_sample_per_class:
            self._draw_from_each_class()
        if shuffle:
            np.random.shuffle(self.image_ids)

    def _draw_from_each_class(self) -> None:
        members: dict[int, list[str]] = {}
        for image_id in self.image_ids:
            members.setdefault(self.image_labels[image_id], []).append(image_id)
        self.image_labels = {
            members[label][place]: label
            for label in sorted(members)
            for place in np.random.choice(len(members[label]), self.num_sample_per_class, replace=False)
        }
        self.image_ids = list(self.image_labels)

    def __len__(self) -> int:
        return len(self.image_ids)

    def __getitem__(self, idx: int) -> tuple[Any, int, str]:
        from PIL import Image

        image_id = self.image_ids[idx]
        with Image.open(os.path.join(self.data_root, image_id)) as image:
            return self.transform(image.convert("RGB")), self.image_labels[image_id], image_id


def get_data_loader(
    data_roots: Mapping[str, str],
    metadata_root: str,
    batch_size: int,
    workers: int,
    resize_size: int,
    crop_size: int,
    proxy_training_set: bool,
    num_val_sample_per_class: int = 0,
) -> dict[str, Any]:
    """A loader for each of train, val and test, with the benchmark's augmentation."""
    from torch.utils.data import DataLoader
    from torchvision import transforms

    loaders = {}
    for split in _SPLITS:
        is_train = split == "train"
        side = resize_size if is_train else crop_size
        steps = [transforms.Resize((side, side))]
        if is_train:
            steps += [transforms.RandomCrop(crop_size), transforms.RandomHorizontalFlip()]
        steps += [transforms.ToTensor(), transforms.Normalize(_IMAGE_MEAN_VALUE, _IMAGE_STD_VALUE)]
        images = WSOLImageLabelDataset(
            data_roots[split],
            os.path.join(metadata_root, split),
            transforms.Compose(steps),
            proxy=proxy_training_set and is_train,
            num_sample_per_class=num_val_sample_per_class if split == "val" else 0,
        )
        loaders[split] = DataLoader(images, batch_size=batch_size, shuffle=is_train, num_workers=workers)
    return loaders
