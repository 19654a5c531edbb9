"""Measures the processor time of `wsol_data lists` on each layout at two sizes, to show that it is linear.

The images are tiny, and in most layouts each class numbers them anew, which is the hard case for matching. It needs
wsol_data on PATH.
"""

import argparse
import io
import json
import resource
import struct
import subprocess
import tarfile
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

IMAGES_IN_A_CLASS = 100
SIDE = 16
VOC_BOX = "<bndbox><xmin>2</xmin><ymin>2</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"


class Item(NamedTuple):
    number: int
    label: int
    kind: str
    name: str  # Repeats in each class.
    split: str


# A layout yields each file's path and content. Texts for one path are joined as lines.
Files = Iterator[tuple[str, str | bytes]]


def chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


PNG_START = (
    b"\x89PNG\r\n\x1a\n"
    + chunk(b"IHDR", struct.pack(">IIBBBBB", SIDE, SIDE, 8, 0, 0, 0, 0))
    + chunk(b"IDAT", zlib.compress(bytes(SIDE * (SIDE + 1))))
)


def png(item: Item) -> bytes:
    """No two have the same bytes, or they would be copies."""
    return PNG_START + chunk(b"tEXt", b"number\0%d" % item.number) + chunk(b"IEND", b"")


def in_class_folders(items: list[Item]) -> Files:
    for item in items:
        yield f"images/{item.kind}/{item.name}.png", png(item)


def yolo_in_each_class(items: list[Item]) -> Files:
    for item in items:
        yield f"{item.kind}/images/{item.name}.png", png(item)
        yield f"{item.kind}/labels/{item.name}.txt", f"{item.label} 0.5 0.5 0.4 0.4"


def voc_with_image_sets(items: list[Item]) -> Files:
    for item in items:
        yield f"JPEGImages/{item.number:06}.png", png(item)
        voc_object = f"<object><name>{item.kind}</name>{VOC_BOX}</object>"
        yield f"Annotations/{item.number:06}.xml", f"<annotation>{voc_object}</annotation>"
        yield f"ImageSets/Main/{item.split}.txt", f"{item.number:06}"


def masks_in_split_folders(items: list[Item]) -> Files:
    for item in items:
        yield f"{item.kind}/{item.split}/{item.name}.png", png(item)
        yield f"{item.kind}/ground_truth/{item.name}_mask.png", png(item)


def coco(items: list[Item]) -> Files:
    yield from in_class_folders(items)
    images = [{"id": item.number, "file_name": f"{item.kind}/{item.name}.png"} for item in items]
    boxes = [{"image_id": item.number, "category_id": item.label, "bbox": [2, 2, 7, 7]} for item in items]
    categories = [{"id": item.label, "name": item.kind} for item in items[::IMAGES_IN_A_CLASS]]
    yield "instances.json", json.dumps({"images": images, "annotations": boxes, "categories": categories})


def cvat(items: list[Item]) -> Files:
    yield from in_class_folders(items)
    yield "annotations.xml", "<annotations>"
    for item in items:
        box = f'<box label="{item.kind}" xtl="2" ytl="2" xbr="9" ybr="9"/>'
        yield "annotations.xml", f'<image name="{item.kind}/{item.name}.png">{box}</image>'
    yield "annotations.xml", "</annotations>"


def label_studio(items: list[Item]) -> Files:
    yield from in_class_folders(items)
    tasks = []
    for item in items:
        value = {"x": 10, "y": 10, "width": 50, "height": 50, "rectanglelabels": [item.kind]}
        result = {"type": "rectanglelabels", "original_width": SIDE, "original_height": SIDE, "value": value}
        tasks.append({"data": {"image": f"/data/{item.kind}/{item.name}.png"}, "annotations": [{"result": [result]}]})
    yield "export.json", json.dumps(tasks)


def csv_table(items: list[Item]) -> Files:
    yield from in_class_folders(items)
    yield "boxes.csv", "file,label,xmin,ymin,xmax,ymax"
    for item in items:
        yield "boxes.csv", f"{item.kind}/{item.name}.png,{item.kind},2,2,9,9"


def numbered_tables(items: list[Item]) -> Files:
    yield from in_class_folders(items)
    for item in items:
        yield "images.txt", f"{item.number} {item.kind}/{item.name}.png"
        yield "image_class_labels.txt", f"{item.number} {item.label}"
        yield "train_test_split.txt", f"{item.number} {int(item.split != 'test')}"
        yield "bounding_boxes.txt", f"{item.number} 2 2 7 7"


def json_lines(items: list[Item]) -> Files:
    yield from in_class_folders(items)
    for item in items:
        objects = {"bbox": [[2, 2, 7, 7]], "categories": [item.label]}
        yield "images/metadata.jsonl", json.dumps({"file_name": f"{item.kind}/{item.name}.png", "objects": objects})


def webdataset(items: list[Item]) -> Files:
    for start in range(0, len(items), 1000):
        with tarfile.open(fileobj=(shard := io.BytesIO()), mode="w") as tar:
            for item in items[start : start + 1000]:
                for ending, content in (("cls", b"%d" % item.label), ("png", png(item))):
                    member = tarfile.TarInfo(f"{item.number % 1000}.{ending}")
                    member.size = len(content)
                    tar.addfile(member, io.BytesIO(content))
        yield f"train-{start:06}.tar", shard.getvalue()


# Each with the flag that names its truth.
LAYOUTS: dict[Callable[[list[Item]], Files], str] = {
    in_class_folders: "",
    yolo_in_each_class: "--boxes",
    voc_with_image_sets: "--boxes",
    masks_in_split_folders: "--masks",
    coco: "--boxes",
    cvat: "--boxes",
    label_studio: "--boxes",
    csv_table: "--boxes",
    numbered_tables: "--boxes",
    json_lines: "--boxes",
    webdataset: "",
}


def write_layout(files: Files, root: Path) -> None:
    contents = defaultdict(list)
    for name, content in files:
        contents[name].append(content if isinstance(content, bytes) else f"{content}\n".encode())
    for parent in {name.rpartition("/")[0] for name in contents}:
        (root / parent).mkdir(parents=True, exist_ok=True)
    for name, pieces in contents.items():
        (root / name).write_bytes(b"".join(pieces))


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(layout: Callable[[list[Item]], Files], count: int) -> float:
    items = []
    for number in range(count):
        label, place = divmod(number, IMAGES_IN_A_CLASS)
        split = "train" if place < 70 else "val" if place < 80 else "test"
        items.append(Item(number, label, f"kind{label}", str(place), split))
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "dataset/Mine")
        write_layout(layout(items), root)
        truth = [LAYOUTS[layout], str(root)] if LAYOUTS[layout] else []
        start = seconds_of_children()
        subprocess.run(["wsol_data", "lists", "--dataset", "Mine", *truth], cwd=folder, check=True, capture_output=True)
        seconds = seconds_of_children() - start
        listed = sum(len(path.read_text().splitlines()) for path in Path(folder).glob("metadata/Mine/*/image_ids.txt"))
    if listed != count:
        raise SystemExit(f"{layout.__name__}: {listed} of {count} images were listed")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, nargs=2, default=[10_000, 100_000])
    few, many = parser.parse_args().images
    print(f"| Layout | {few:,} images | {many:,} images | Ratio |\n|---|---|---|---|")
    for layout in LAYOUTS:
        short, long = measure(layout, few), measure(layout, many)
        print(f"| `{layout.__name__}` | {short:.1f} s | {long:.1f} s | {long / short:.1f} |", flush=True)


if __name__ == "__main__":
    main()
