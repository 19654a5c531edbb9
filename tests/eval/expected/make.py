"""Draws the maps, boxes and masks of this folder, and has clovaai/wsolevaluation score them into counts.json.

Usage: python make.py CHECKOUT_OF_THE_REFERENCE. Needs the packages of launch/environment-python.yml.
"""

import importlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np

HERE = Path(__file__).parent
IDS = [f"{index}.jpg" for index in range(16)]
MASKED_IDS = IDS[:6]
SIDE = 224
IOUS = [30, 50, 70]
THRESHOLDS = list(np.arange(0, 1, 0.001))
RANDOM = np.random.default_rng(0)


def place(name: str) -> Path:
    path = HERE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_lists(dataset: str, ids: list[str], **lists: list[str]) -> None:
    labels = [f"{image_id},{index % 3}" for index, image_id in enumerate(ids)]
    for name, rows in {"image_ids": ids, "class_labels": labels, **lists}.items():
        place(f"metadata/{dataset}/test/{name}.txt").write_text("".join(f"{row}\n" for row in rows))


def raw_map(index: int, box: Any) -> Any:
    """A noisy hill over the box, whose corners are shares of the image. The last map is constant."""
    height, width = [(14, 14), (7, 7), (20, 12), (28, 28)][index % 4]
    y, x = np.meshgrid(np.linspace(0, 1, height), np.linspace(0, 1, width), indexing="ij")
    centre, size = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    hill = np.exp(-4 * (((x - centre[0]) / size[0]) ** 2 + ((y - centre[1]) / size[1]) ** 2))
    values = 9 * hill + RANDOM.normal(size=hill.shape) - 2
    return np.zeros_like(values, np.float32) if index == len(IDS) - 1 else values.astype(np.float32)


def drawn_map(index: int, box: Any) -> Any:
    """Plateaus, rings and diagonal lines, at levels that include edges of PxAP's bins. Every fourth box is a hole."""
    is_hole = index % 4 == 3
    canvas = np.full((SIDE, SIDE), 153 if is_hole else 0, np.uint8)
    x0, y0, x1, y1 = (box * SIDE + RANDOM.integers(-12, 13, 4)).astype(int).tolist()
    cv2.rectangle(canvas, (x0, y0), (x1, y1), 20 if is_hole else 204, cv2.FILLED)
    for _ in range(index % 5):
        x, y, reach = RANDOM.integers(5, SIDE, 3).tolist()
        level = int(RANDOM.choice([51, 102, 128, 230, 255]))
        cv2.circle(canvas, (x, y), reach // 4, level, 2)
        cv2.line(canvas, (y, x), (y + reach // 5, x + reach // 5), level)
    return canvas


def write_masks(index: int, box: Any, size: Any) -> list[str]:
    x0, y0, x1, y1 = (box * np.tile(size, 2)).astype(int).tolist()
    first, second, ignore = np.zeros((3, size[1], size[0]), np.uint8)
    cv2.ellipse(first, ((x0 + x1) // 2, (y0 + y1) // 2), ((x1 - x0) // 2, (y1 - y0) // 2), 0, 0, 360, 255, cv2.FILLED)
    cv2.circle(second, (x1, y0), 25, 1, cv2.FILLED)
    ignore[: (y0 + y1) // 2, : (x0 + x1) // 2] = 255
    for name, mask in {"a": first, "b": second, "ignore": ignore}.items():
        cv2.imwrite(str(place(f"dataset/Masks/{index}_{name}.png")), mask, [cv2.IMWRITE_PNG_COMPRESSION, 9])
    return [f"{IDS[index]},{index}_a.png,{index}_ignore.png", f"{IDS[index]},{index}_b.png,"]


def draw_inputs() -> None:
    sizes, boxes, masks = [], [], []
    for index, image_id in enumerate(IDS):
        size = RANDOM.integers(90, 500, 2)
        box = np.concatenate([RANDOM.uniform(0, 0.4, 2), RANDOM.uniform(0.55, 1, 2)])
        sizes.append(f"{image_id},{size[0]},{size[1]}")
        for one in [box, box / 2][: 1 + index % 2]:
            boxes.append(",".join([image_id, *(one * np.tile(size, 2)).astype(int).astype(str)]))
        np.save(place(f"raw/{index}.npy"), raw_map(index, box))
        cv2.imwrite(str(place(f"drawn/{index}.png")), drawn_map(index, box), [cv2.IMWRITE_PNG_COMPRESSION, 9])
        if image_id in MASKED_IDS:
            masks += write_masks(index, box, size)
    write_lists("Boxes", IDS, image_sizes=sizes, localization=boxes)
    write_lists("Masks", MASKED_IDS, localization=masks)


def score(maps: list[Any], dataset: str, all_contours: bool) -> dict[str, Any]:
    evaluation = importlib.import_module("evaluation")
    has_masks = dataset == "Masks"
    evaluator = (evaluation.MaskEvaluator if has_masks else evaluation.BoxEvaluator)(
        metadata=evaluation.configure_metadata(str(HERE / "metadata" / dataset / "test")),
        dataset_name="OpenImages" if has_masks else "CUB",
        split="test",
        cam_threshold_list=THRESHOLDS,
        iou_threshold_list=IOUS,
        mask_root=str(HERE / "dataset" / dataset),
        multi_contour_eval=all_contours,
    )
    for image_id, score_map in zip(MASKED_IDS if has_masks else IDS, maps, strict=False):
        evaluator.accumulate(score_map, image_id)
    scores = evaluator.compute()
    if has_masks:
        counts = {"foreground": evaluator.gt_true_score_hist, "background": evaluator.gt_false_score_hist}
    else:
        counts = evaluator.num_correct
    return {
        "localization": float(np.mean(scores) if all_contours else scores[IOUS.index(50)]),
        "counts": {str(name): values.astype(int).tolist() for name, values in counts.items()},
    }


def main() -> None:
    checkout = sys.argv[1]
    vars(np).update(float=float, int=int)  # It was written for a NumPy that had these names.
    sys.path.insert(0, checkout)
    normalize = importlib.import_module("inference").normalize_scoremap
    draw_inputs()
    raw = [np.load(HERE / f"raw/{index}.npy").astype(float) for index in range(len(IDS))]
    maps = {
        "raw": [normalize(cv2.resize(one, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)) for one in raw],
        "drawn": [cv2.imread(str(HERE / f"drawn/{index}.png"), 0) / 255 for index in range(len(IDS))],
    }
    commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "HEAD"], text=True).strip()
    cases = [
        {"dataset": dataset, "maps": name, "box_v2_metric": is_v2, **score(maps[name], dataset, is_v2)}
        for name in maps
        for dataset, is_v2 in [("Boxes", True), ("Boxes", False), ("Masks", True)]
    ]
    scorer = f"clovaai/wsolevaluation {commit}, NumPy {np.__version__}, OpenCV {cv2.__version__}"
    rows = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    place("counts.json").write_text(f'{{"scored_by": "{scorer}", "cases": [\n{rows}\n]}}\n')


if __name__ == "__main__":
    main()
