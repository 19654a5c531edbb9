"""Measures loading and packing beside their baselines. docs/reference/speed.md has the commands and figures."""

import argparse
import io
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

IMAGENET_TRAIN_IMAGES = 1_281_167
# A child's peak memory starts from its parent's, so each command is started by a fresh, small interpreter.
MEASURE = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
sys.exit(status != 0)"""
LOAD_LIBTORCH = """import ctypes, sys, time
start = time.perf_counter()
ctypes.CDLL(sys.prefix + "/lib/libtorch_cpu.so")
print(time.perf_counter() - start)"""


@dataclass
class Cost:
    figures: list[str]  # The words of the command's last line.
    cpu_seconds: float
    megabytes: float


def run(*command: object) -> Cost:
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, command)], text=True).splitlines()
    cpu_seconds, megabytes = map(float, output[-1].split())
    return Cost(output[-2].split(), cpu_seconds, megabytes)


def bench_loader(args: argparse.Namespace, scratch: Path) -> None:
    import torch

    torch.set_num_threads(1)
    sys.path.insert(0, str(args.reference))
    from data_loaders import get_data_loader

    roots = dict.fromkeys(("train", "val", "test"), str(args.data_root / args.dataset))
    loader = get_data_loader(roots, str(args.metadata_root / args.dataset), 32, 0, 256, 224, False)["train"]
    ours = [args.bin / "data_bench", "--dataset", args.dataset, "--shard_root", scratch]
    ours += ["--data_root", args.data_root, "--metadata_root", args.metadata_root]
    times: dict[str, list[float]] = {}
    for _ in range(args.rounds):
        start, images = time.process_time(), 0
        while images < 600:
            images += sum(len(labels) for _, labels, _ in loader)
        times.setdefault("reference, to floats", []).append((time.process_time() - start) / images)
        for storage, batches in (("original", 20), ("resized", 300)):
            for to_floats in (False, True):
                cost = run(*ours, "--storage", storage, "--batches", batches, "--to_floats", to_floats)
                name = f"{storage}, to {'floats' if to_floats else 'bytes'}"
                times.setdefault(name, []).append(float(cost.figures[1]))
    baseline = statistics.median(times["reference, to floats"])
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{name:22} {median * 1e3:7.3f} CPU ms an image {baseline / median:6.1f}x")


def tiny_jpeg() -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.new("RGB", (8, 8), "teal").save(file, "JPEG", optimize=True)
    return file.getvalue()


def write_train_archive(path: Path, images: int) -> None:
    """A tar of 1,000 tars, with names as long as ImageNet's, of one 8x8 image."""

    def member(name: str, content: bytes) -> bytes:
        info = tarfile.TarInfo(name)
        info.size = len(content)
        return info.tobuf(tarfile.USTAR_FORMAT) + content + bytes(-len(content) % 512)

    image = tiny_jpeg()
    path.parent.mkdir(parents=True)
    with path.open("wb") as archive:
        for label in range(1000):
            names = (f"n{label:08}_{number:05}.JPEG" for number in range(len(range(label, images, 1000))))
            inner = b"".join(member(name, image) for name in names) + bytes(1024)
            archive.write(member(f"n{label:08}.tar", inner))
        archive.write(bytes(1024))


def unpack_as_links(root: Path) -> None:
    """Puts the listed images in their folders. They are all alike, so each class is one file under many names."""
    image = tiny_jpeg()
    first_of_class: dict[Path, Path] = {}
    for name in (root / "lists/ILSVRC/train/image_ids.txt").read_text().split():
        path = root / "ILSVRC" / name
        first = first_of_class.setdefault(path.parent, path)
        if first == path:
            path.parent.mkdir(parents=True)
            path.write_bytes(image)
        else:
            path.hardlink_to(first)


def bench_scale(args: argparse.Namespace, scratch: Path) -> None:
    packing = []
    for images in (IMAGENET_TRAIN_IMAGES // 10, IMAGENET_TRAIN_IMAGES):
        root = scratch / str(images)
        write_train_archive(root / "ILSVRC2012_img_train.tar", images)
        flags = ["--dataset", "ILSVRC", "--data_root", root, "--metadata_root", root / "lists"]
        flags += ["--shard_root", root / "shards"]
        packing.append(run(args.bin / "wsol_data", "pack", "--workers", 1, *flags))
        index = (root / "shards/ILSVRC/train/index-original.h5").stat().st_size / 1e6
        cost = packing[-1]
        print(f"pack {images}: {cost.cpu_seconds:.1f} CPU s, peak {cost.megabytes:.0f} MB, index {index:.0f} MB")
    print(f"10 times the images take {packing[1].cpu_seconds / packing[0].cpu_seconds:.1f} times as long")
    loads = [run(sys.executable, "-c", LOAD_LIBTORCH) for _ in range(args.rounds)]
    torch = statistics.median(float(cost.figures[0]) for cost in loads)
    print(f"loading LibTorch: {torch:.2f} s")

    def time_opening(source: str) -> None:
        opens = [run(args.bin / "data_bench", "--batches", 1, *flags) for _ in range(args.rounds)]
        ours = statistics.median(float(cost.figures[0]) for cost in opens)
        print(f"open, {source}: {ours:.2f} s ({ours / torch:.1f}x LibTorch's), peak {opens[-1].megabytes:.0f} MB")

    time_opening("from the archive")
    unpack_as_links(root)
    for command, purpose in (("pack", "first comparison"), ("pack", "every file's stamp"), ("verify", "every byte")):
        cost = run(args.bin / "wsol_data", command, "--workers", 1, *flags)
        print(f"{command}, {purpose}: {cost.cpu_seconds:.1f} CPU s")
    time_opening("from folders")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/launch-cpu/bin", help="holds wsol_data and data_bench")
    parser.add_argument("--rounds", type=int, default=5)
    commands = parser.add_subparsers(required=True)
    loader = commands.add_parser("loader", help="training batches, beside the reference's loader")
    loader.add_argument("--reference", type=Path, required=True, help="a checkout of clovaai/wsolevaluation")
    loader.add_argument("--dataset", default="CUB")
    loader.add_argument("--data_root", type=Path, default="dataset")
    loader.add_argument("--metadata_root", type=Path, default="metadata")
    loader.set_defaults(bench=bench_loader)
    commands.add_parser("scale", help="ImageNet's number of images; needs 2.5 GB").set_defaults(bench=bench_scale)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.bench(args, Path(scratch))


if __name__ == "__main__":
    main()
