"""Times `wsol_dist evaluate --scores seed_miou` beside the usual NumPy loop over 12 thresholds, both from files.

Usage: speed.py SegmentationClass [--images N]. VOC's masks are repeated up to N, each with maps as IRN saves them.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image

CLASSES = 21
THRESHOLDS = [step / 100 for step in range(5, 61, 5)]


def write_dataset(masks: list[Path], images: int, root: Path) -> None:
    lists = root / "metadata/Seeds/test"
    for folder in (lists, root / "dataset/Seeds", root / "maps"):
        folder.mkdir(parents=True)
    rows: dict[str, list[str]] = {"image_ids": [], "class_labels": [], "image_sizes": [], "class_masks": []}
    torch.manual_seed(0)
    for index in range(images):
        source = masks[index % len(masks)]
        (root / f"dataset/Seeds/{index}.png").write_bytes(source.read_bytes())
        name, mask = f"{index}.jpg", np.array(Image.open(source))
        height, width = mask.shape
        if index < len(masks):
            keys = torch.tensor([int(value) - 1 for value in np.unique(mask) if 0 < value < 255])
            objects = (torch.from_numpy(mask) == keys.view(-1, 1, 1) + 1).float()
            coarse = torch.nn.functional.adaptive_avg_pool2d(objects, (height // 16, width // 16))
            coarse = (coarse + 0.15) * (0.2 + torch.rand_like(coarse))
            maps = torch.nn.functional.interpolate(coarse[None], (height, width), mode="bilinear")[0]
            maps /= maps.amax((1, 2), keepdim=True) + 1e-5
            np.save(
                root / f"maps/{index}.npy", {"keys": keys, "cam": maps[:, ::4, ::4].clone(), "high_res": maps.numpy()}
            )
            labels = ",".join(map(str, keys.tolist()))
        else:
            (root / f"maps/{index}.npy").hardlink_to(root / f"maps/{index % len(masks)}.npy")
            labels = rows["class_labels"][index % len(masks)].split(",", 1)[1]
        rows["image_ids"].append(name)
        rows["class_labels"].append(f"{name},{labels}")
        rows["image_sizes"].append(f"{name},{width},{height}")
        rows["class_masks"].append(f"{name},{index}.png")
    for name, lines in rows.items():
        (lists / f"{name}.txt").write_text("\n".join(lines) + "\n")


def numpy_loop(root: Path, images: int) -> list[float]:
    scores = []
    for threshold in THRESHOLDS:
        confusion = np.zeros(CLASSES * CLASSES, np.int64)
        for index in range(images):
            saved = np.load(root / f"maps/{index}.npy", allow_pickle=True).item()
            planes = np.pad(saved["high_res"], ((1, 0), (0, 0), (0, 0)), constant_values=threshold)
            predicted = np.pad(saved["keys"] + 1, (1, 0))[planes.argmax(0)]
            truth = np.array(Image.open(root / f"dataset/Seeds/{index}.png"))
            counts = truth != 255
            confusion += np.bincount(CLASSES * truth[counts].astype(int) + predicted[counts], minlength=len(confusion))
        matrix = confusion.reshape(CLASSES, CLASSES)
        with np.errstate(invalid="ignore"):
            scores.append(100 * np.nanmean(matrix.diagonal() / (matrix.sum(0) + matrix.sum(1) - matrix.diagonal())))
    return scores


def command(root: Path) -> tuple[float, list[float]]:
    """Its processor time, and its scores at the loop's thresholds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    flags = "--dataset Seeds --scoremap_root maps --scores seed_miou --workers 1 --output result.json"
    subprocess.run(["wsol_dist", "evaluate", *flags.split()], cwd=root, check=True, stdout=subprocess.DEVNULL)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    curve = json.loads((root / "result.json").read_text())["segmentation"]["by_threshold"]
    return seconds, [curve[round(100 * threshold)] for threshold in THRESHOLDS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("masks", type=Path)
    parser.add_argument("--images", type=int, default=1449, help="VOC 2012's val has so many")
    options = parser.parse_args()
    masks = sorted(options.masks.glob("*.png"))[: options.images]
    repeats = max(options.images // len(masks), 1)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_dataset(masks, repeats * len(masks), root)
        # Repeats change no IoU, and the loop's time is in proportion to the images.
        start = time.process_time()
        expected = numpy_loop(root, len(masks))
        baseline = (time.process_time() - start) * repeats
        print(f"NumPy: {baseline:.1f} s for {repeats * len(masks)} images, from a timing of {len(masks)}")
        for run in ("packing the masks", "again"):
            seconds, scores = command(root)
            np.testing.assert_allclose(scores, expected, rtol=1e-12)
            print(f"wsol_dist, {run}: {seconds:.2f} s, {baseline / seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
