"""Times reports and figures of results the size of ImageNet's test split, beside the evaluation of one such result.

It draws 50,000 small images, gives them 1,000 classes, and scores three seeds of seven made-up methods. It needs NumPy,
and the programs on PATH.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

METHODS = ("CAM", "B", "C", "D", "E", "F", "G")
SEEDS = 3
DISTINCT_MAPS = 97


def run(folder: Path, *command: object) -> float:
    """Returns the seconds that it took, by the clock."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def make_dataset(folder: Path, images: int) -> list[str]:
    sizes = ["--train_images", 4, "--val_images", 4, "--test_images", images, "--image_side", 64]
    run(folder, "wsol_data", "demo", *sizes)
    lists = folder / "metadata/Shapes"
    ids = (lists / "test/image_ids.txt").read_text().split()
    (lists / "test/class_labels.txt").write_text("".join(f"{one},{place % 1000}\n" for place, one in enumerate(ids)))
    (lists / "class_names.txt").write_text("".join(f"class {label}\n" for label in range(1000)))
    run(folder, "wsol_data", "pack", "--dataset", "Shapes", "--split", "test")
    return ids


def make_maps(root: Path, ids: list[str], seed: int) -> None:
    """Blobs at random places, of which each is linked to from many images."""
    random = np.random.default_rng(seed)
    rows, columns = np.mgrid[:14, :14]
    for parent in {Path(image_id).parent for image_id in ids}:
        (root / parent).mkdir(parents=True)
    for number in range(DISTINCT_MAPS):
        row, column = random.uniform(4, 10, 2)
        blob = np.exp(-((rows - row) ** 2 + (columns - column) ** 2) / 20)
        np.save(root / f"{number}.npy", blob + 0.2 * random.random((14, 14)))
    for place, image_id in enumerate(ids):
        (root / f"{image_id}.npy").hardlink_to(root / f"{place % DISTINCT_MAPS}.npy")


def measure(folder: Path, images: int) -> None:
    ids = make_dataset(folder, images)
    results: list[str] = []
    for method in METHODS:
        for seed in range(SEEDS):
            name = f"{method}{seed}"
            make_maps(folder / name, ids, len(results))
            flags = ["--scoremap_root", name, "--normalize", "minmax", "--name", method, "--seed", seed]
            evaluation = run(folder, "wsol_dist", "evaluate", "--dataset", "Shapes", *flags, "--output", f"{name}.json")
            results.append(f"{name}.json")
    print(f"Evaluating one result: {evaluation:.1f} s")
    for title, command, inputs, output in (
        ("The page of one result", "report", results[:1], "one.html"),
        (f"The page of {len(results)} results", "report", results, "all.html"),
        ("Their figure", "figure", results, "figure.pdf"),
    ):
        seconds = run(folder, "wsol_dist", command, *inputs, "--output", output)
        megabytes = (folder / output).stat().st_size / 1e6
        print(f"{title}: {seconds:.1f} s ({seconds / evaluation:.2f} evaluations), {megabytes:.2f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().images)
