"""Draws the dataset Several with its maps, and writes expected.json: what other people's code makes of them.

Needs PyTorch, OpenCV, Pillow, scikit-learn, torchray 1.0.0.2 with pycocotools, and quantus 0.6.0. CorLoc and the kinds
of error have no package, and are written out here from their definitions, on OpenCV's contours.
"""

import json
import pickle
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import quantus
import torch
from PIL import Image
from sklearn.metrics import confusion_matrix
from torchray.benchmark.pointing_game import PointingGame

HERE = Path(__file__).parent
CLASSES = 5  # No image has class 2.
IMAGES = 12
THRESHOLD = 0.4  # Of CorLoc and the kinds of error.
Box = tuple[int, int, int, int]
random = np.random.default_rng(5)


def draw_image(index: int) -> tuple[Any, dict[int, list[Box]], dict[int, Any]]:
    height, width = (40, 56) if index % 2 else (60, 44)
    rows, columns = np.mgrid[:height, :width]
    mask = np.zeros((height, width), np.uint8)
    boxes: dict[int, list[Box]] = {}
    maps = {}
    for label in random.choice([0, 1, 3, 4], 1 + index // 3 % 3, replace=False).tolist():
        values = random.random((height, width)) * 0.1
        for _ in range(random.integers(1, 3)):
            across, down = random.integers(8, 32, 2).tolist()
            x, y = int(random.integers(width - across + 1)), int(random.integers(height - down + 1))
            boxes.setdefault(label, []).append((x, y, x + across, y + down))
            distance = np.hypot((columns - x - across / 2) / across, (rows - y - down / 2) / down)
            mask[distance < 0.55] = 255
            mask[distance < 0.48] = label + 1
            shift_x, shift_y = random.normal(size=2) * random.choice([1, 3, 25])
            distance = np.hypot((columns - x - across / 2 - shift_x) / across, (rows - y - down / 2 - shift_y) / down)
            values += np.exp(-((distance / random.uniform(0.25, 0.9)) ** 2))
        maps[label] = values / values.max()
        maps[label][0] = np.round(maps[label][0], 2)  # Exactly on thresholds, where the floats' width decides.
    return mask, boxes, maps


def save_maps(folder: str, index: int, maps: dict[int, Any]) -> dict[int, Any]:
    """As IRN, CLIP-ES and MCTformer do in turn, and as three generations of NumPy do. Returns them as stored."""
    keys = list(maps) if index % 3 == 1 else sorted(maps)
    stack = np.stack([maps[key] for key in keys]).astype(np.float16 if index % 3 == 1 else np.float32)
    small = torch.from_numpy(stack[:, ::4, ::4].copy())
    saved: Any = [
        {"keys": torch.tensor([[9, key] for key in keys])[:, 1], "cam": small, "high_res": stack},
        {"keys": np.array(keys), "attn_highres": stack},
        {np.int64(key) if index > 5 else key: np.asfortranarray(one) for key, one in zip(keys, stack, strict=True)},
    ][index % 3]
    if index == 9:
        saved = {"keys": keys, "cam": torch.from_numpy(stack.transpose(2, 0, 1).copy()).permute(1, 2, 0)}
    path = HERE / folder / f"{index}.npy"
    np.save(path, saved)
    if index < 4:
        pickled = pickle.dumps(np.array(saved), protocol=2 + index % 2).replace(b"numpy._core", b"numpy.core")
        path.write_bytes(path.read_bytes()[:128] + pickled)
    return dict(zip(keys, stack, strict=True))


def seed_counts(images: list[Any]) -> dict[str, Any]:
    matrices = np.zeros((100, CLASSES + 1, CLASSES + 1), np.int64)
    for mask, _, maps in images:
        keys = np.array([0, *(key + 1 for key in maps)])
        for step in range(100):
            planes = np.pad(np.stack(list(maps.values())), ((1, 0), (0, 0), (0, 0)), constant_values=step / 100)
            predicted = keys[planes.argmax(0)]
            matrices[step] += confusion_matrix(mask[mask != 255], predicted[mask != 255], labels=range(CLASSES + 1))
    shared, predicted, true = matrices.diagonal(0, 1, 2), matrices.sum(1), matrices.sum(2)
    with np.errstate(invalid="ignore"):
        ious = 100 * shared / (true + predicted - shared)
    return {
        "true_pixels": true[0].tolist(),
        "predicted_pixels": predicted.T.tolist(),
        "shared_pixels": shared.T.tolist(),
        "Seed mIoU": np.nanmean(ious, 1).max(),
        "Seed mIoU (CLIP-ES)": ious[:, true[0] > 0].mean(1).max(),
        "Seed mIoU (MCTformer)": np.nan_to_num(ious).mean(1).max(),
    }


def play_games(images: list[Any], with_boxes: bool) -> dict[str, Any]:
    game = PointingGame(CLASSES, tolerance=15)
    trials = []
    for mask, boxes, maps in images:
        for label in sorted(maps):
            region = np.zeros(mask.shape, bool) if with_boxes else mask == label + 1
            for x0, y0, x1, y1 in boxes[label] if with_boxes else []:
                region[y0:y1, x0:x1] = True
            values = maps[label].astype(np.float64)
            y, x = np.unravel_index(values.argmax(), values.shape)
            hit = game.evaluate(torch.from_numpy(region), (x, y))
            game.aggregate(hit, label)
            batch = {"a_batch": values[None, None], "s_batch": region[None, None].astype(float), "channel_first": True}
            batch |= {"model": None, "x_batch": values[None, None], "y_batch": np.array([label])}
            exact, energy = (
                metric(normalise=False, disable_warnings=True)(**batch)[0]
                for metric in (quantus.PointingGame, quantus.RelevanceMassAccuracy)
            )
            trials.append([hit == 1, bool(exact), float(energy)])
    return {"Pointing game": 100 * float(game.accuracy), "trials": trials}


def foreground(values: Any) -> Any:
    levels = (values * 255).astype(np.uint8)
    return (levels > int(THRESHOLD * levels.max())).astype(np.uint8)


def on_grid(values: Any) -> Any:
    return cv2.resize(values.astype(np.float64), (224, 224), interpolation=cv2.INTER_LINEAR)


def overlap(a: Any, b: Any, extra: int) -> float:
    return float(np.prod(np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]) + extra, 0)))


def iou(a: Any, b: Any, extra: int) -> float:
    return overlap(a, b, extra) / (overlap(a, a, extra) + overlap(b, b, extra) - overlap(a, b, extra))


def is_correctly_located(mask: Any, boxes: dict[int, list[Box]], maps: dict[int, Any]) -> bool:
    highest = np.max([on_grid(one) for one in maps.values()], 0)
    contours = cv2.findContours(foreground(highest), cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)[0]
    x, y, across, down = cv2.boundingRect(max(contours, key=cv2.contourArea))
    corners = np.array([x, y, *(224 if far >= 223 else far for far in (x + across, y + down))])
    box = corners * np.tile(mask.shape[::-1], 2) / 224
    return any(iou(box, true, 0) >= 0.5 for some in boxes.values() for true in some)


def kind_of_error(mask: Any, boxes: list[Box], values: Any) -> str:
    rows, columns = np.nonzero(foreground(on_grid(values)))
    box = [columns.min(), rows.min(), columns.max(), rows.max()]
    truth = (np.array(boxes) * 224 / np.tile(mask.shape[::-1], 2)).astype(int)
    best = max(truth, key=lambda true: iou(box, true, 1))
    if iou(box, best, 1) > 0.5:
        return "right"
    if sum(overlap(box, true, 1) / overlap(true, true, 1) > 0.3 for true in truth) > 1:
        return "instances"
    if overlap(box, best, 1) / overlap(box, box, 1) > 0.5:
        return "part"
    return "more" if overlap(box, best, 1) / overlap(best, best, 1) >= 0.7 else "other"


def main() -> None:
    lists: dict[str, str] = dict.fromkeys(
        ["image_ids", "class_labels", "image_sizes", "localization", "class_masks"], ""
    )
    for folder in ("maps", "tiny_maps", "dataset/Several", "metadata/Several/test"):
        (HERE / folder).mkdir(parents=True, exist_ok=True)
    images = []
    for index in range(IMAGES):
        mask, boxes, maps = draw_image(index)
        images.append((mask, boxes, save_maps("maps", index, maps)))
        save_maps("tiny_maps", index, {label: one[:2, :3] for label, one in maps.items()})  # For the fuzzer.
        picture = Image.fromarray(mask)
        picture.putpalette(np.arange(768, dtype=np.uint8)[::-1].tobytes())
        picture.save(HERE / f"dataset/Several/{index}.png")
        name = f"images/{index}.jpg"
        lists["image_ids"] += f"{name}\n"
        lists["class_labels"] += f"{name},{','.join(map(str, boxes))}\n"
        lists["image_sizes"] += f"{name},{mask.shape[1]},{mask.shape[0]}\n"
        lists["class_masks"] += f"{name},{index}.png\n"
        for label, some in boxes.items():
            lists["localization"] += "".join(f"{name},{x0},{y0},{x1},{y1},{label}\n" for x0, y0, x1, y1 in some)
    for name, text in lists.items():
        (HERE / f"metadata/Several/test/{name}.txt").write_text(text)
    expected = {
        "seeds": seed_counts(images),
        "boxes": play_games(images, True),
        "masks": play_games(images, False),
        "threshold": THRESHOLD,
        "corloc": [is_correctly_located(*image) for image in images],
        "errors": [kind_of_error(mask, boxes[key], maps[key]) for mask, boxes, maps in images for key in sorted(maps)],
    }
    (HERE / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
