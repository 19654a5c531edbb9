#!/usr/bin/env python3
"""What a search gains by doing shared work once, as ratios of processor time.

Usage: launch/run.sh bench/sweep/sharing.py --data FOLDER [WORK...]

FOLDER holds dataset/ and metadata/. A few of its photographs, spread over the classes, become a small dataset for each
work. The baseline shares nothing: each trial is an array task of its own with --cache_gb 0, so neither side tests.
"""

from __future__ import annotations

import argparse
import dataclasses
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path


@dataclasses.dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str


def run(command: str) -> Cost:
    """With one thread, so that no time goes on threads that wait for each other."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command.split(), stdout=log, stderr=log, env={**os.environ, "OMP_NUM_THREADS": "1"})
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        output = log.read()
    if status != 0:
        sys.exit(f"{command}\n{output}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def make_dataset(name: str, source: Path, dataset: str, sizes: list[int]) -> str:
    """Packs that many images of train, val and test, and returns the flags that name them."""
    Path("dataset").mkdir(exist_ok=True)
    Path("dataset", name).symlink_to(source / "dataset" / dataset)
    for split, size in zip(("train", "val", "test"), sizes, strict=True):
        lists = source / "metadata" / dataset / split
        ids = (lists / "image_ids.txt").read_text().split()
        chosen = {ids[place * len(ids) // size] for place in range(size)}
        Path("metadata", name, split).mkdir(parents=True)
        for file in ("image_ids.txt", "class_labels.txt", "image_sizes.txt", "localization.txt"):
            lines = (lists / file).read_text().splitlines() if (lists / file).exists() else []
            kept = [f"{line}\n" for line in lines if line.split(",")[0] in chosen]
            Path("metadata", name, split, file).write_text("".join(kept))
    run(f"wsol_data pack --dataset {name}")
    return f"--dataset {name} --device cpu --precision fp32 --workers 1"


def compare_sweep(title: str, flags: str, trials: int, timed_alone: int) -> None:
    sweep = f"wsol_dist sweep {flags} --log_root {tempfile.mkdtemp(dir='.')}"
    together = run(f"{sweep} --experiment_name together --array_size 1")
    alone = [
        run(f"{sweep} --experiment_name alone --cache_gb 0 --array_size {trials} --array_index {index}")
        for index in range(min(trials, timed_alone))
    ]
    seconds = statistics.mean(cost.seconds for cost in alone)
    megabytes = max(cost.megabytes for cost in alone)
    print(
        f"{title}: {trials * seconds / together.seconds:.2f}x ({together.seconds:.1f} s, against {trials} x "
        f"{seconds:.1f} s from {len(alone)} timed), in {together.megabytes / megabytes:.2f}x the memory of one "
        f"({together.megabytes:.0f} and {megabytes:.0f} MiB)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("works", nargs="*", help="any of heads, epochs, extractors and short; all by default")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--dataset", default="CUB", help="one with boxes")
    parser.add_argument("--timed_alone", type=int, default=12, help="time only this many trials of a baseline")
    parser.add_argument("--resnet18", default="timm/resnet18.a1_in1k", help="its weights")
    sizes = {"heads": [150, 30, 1], "epochs": [30, 30, 30], "extractors": [150, 30, 1], "short": [150, 30, 1]}
    for work, default in sizes.items():
        parser.add_argument(f"--{work}_images", type=int, nargs=3, default=default, metavar=("TRAIN", "VAL", "TEST"))
    options = parser.parse_args()
    if unknown := set(options.works) - set(sizes):
        parser.error(f"there is no work named {unknown.pop()}")
    source = options.data.resolve()

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for work in options.works or sizes:
            data = make_dataset(work, source, options.dataset, getattr(options, f"{work}_images"))
            if work == "heads":
                flags = f"{data} --wsol_method trilite --epochs 3 --trials 12"
                compare_sweep("12 trials of trilite, 3 epochs", flags, 12, options.timed_alone)
            elif work == "epochs":
                train = f"wsol_dist {data} --wsol_method trilite --epochs 10 --experiment_name"
                kept, repeated = run(f"{train} kept").seconds, run(f"{train} repeated --cache_gb 0").seconds
                print(f"One trilite run of 10 epochs: {repeated / kept:.2f}x ({kept:.1f} s, against {repeated:.1f} s)")
            elif work == "extractors":
                Path("maps.space").write_text("extractor = grid native gradcam gradcam++ layercam\n")
                flags = f"{data} --architecture resnet18 --pretrained_path {options.resnet18} --epochs 3"
                compare_sweep("cam with 4 extractors, 3 epochs", f"{flags} --space maps.space", 4, options.timed_alone)
            else:
                cost = run(f"wsol_dist sweep {data} --architecture tiny --epochs 1 --trials 100 --array_size 1")
                busy = float(re.findall(r"validation took ([\d.]+) s", cost.output)[-1])
                print(
                    f"100 tiny trials of one epoch: {100 * (1 - busy / cost.seconds):.1f}% of {cost.seconds:.1f} s is "
                    "outside training and scoring"
                )


if __name__ == "__main__":
    main()
