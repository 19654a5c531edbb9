"""Times the Python package beside clovaai/wsolevaluation, on one thread and in turns, and checks that they agree.

Prints processor time an image. Needs the package, the reference's own libraries, and a checkout of the reference.
"""

import argparse
import contextlib
import importlib
import io
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

import wsol_dist
from wsol_dist.compat import evaluation as ours

THRESHOLDS = list(np.arange(0, 1, 0.001))
IOUS = [30, 50, 70]
ROUNDS = 3
OUR_PASSES = 15


def seconds_of(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        answer = work()
    return time.process_time() - start, answer


def compare(
    images: int, theirs: Callable[[], Any], rows: dict[str, tuple[Callable[[], Any], Callable[[Any], Any]]]
) -> None:
    """Each row is our work, and what turns its answer into the reference's afterwards."""
    their_times = []
    our_times: dict[str, list[float]] = {name: [] for name in rows}
    for _ in range(ROUNDS):
        seconds, expected = seconds_of(theirs)
        their_times.append(seconds)
        for name, (work, as_theirs) in rows.items():
            our_times[name] += [seconds_of(work)[0] for _ in range(OUR_PASSES)]
            np.testing.assert_equal(seconds_of(lambda: as_theirs(work()))[1], expected, name)  # noqa: B023
    baseline = statistics.median(their_times) / images * 1e3
    for name, times in our_times.items():
        own = statistics.median(times) / images * 1e3
        print(f"{name:<58}{own:>8.3f}{baseline:>12.2f}{baseline / own:>8.0f}x", flush=True)


def old_style(module: Any, kind: str, lists: Path, mask_root: Path | None) -> Any:
    return getattr(module, kind)(
        metadata=module.configure_metadata(str(lists)),
        dataset_name="OpenImages" if mask_root else "ILSVRC",
        split="test",
        cam_threshold_list=THRESHOLDS,
        iou_threshold_list=IOUS,
        mask_root=str(mask_root),
        multi_contour_eval=True,
    )


def accumulate(evaluator: Any, counts: list[Any], maps: Any, ids: list[str]) -> list[list[int]]:
    for values in counts:
        values.fill(0)
    evaluator.cnt = 0
    for score_map, image_id in zip(maps, ids, strict=True):
        evaluator.accumulate(score_map, image_id)
    return counts


def counts_of(result: wsol_dist.Result, names: list[str]) -> list[Any]:
    return [np.array(result.counts[name], float) for name in names]


def time_boxes(reference: Any, metadata_root: Path, maps: Any, ids: list[str]) -> None:
    def old(module: Any, prepare: Callable[[], Any] = lambda: maps) -> Callable[[], Any]:
        evaluator = old_style(module, "BoxEvaluator", metadata_root / "ILSVRC/test", None)
        return lambda: accumulate(evaluator, list(evaluator.num_correct.values()), prepare(), ids)

    def new(batch: Any, normalize: Any = None) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
        evaluator = wsol_dist.Evaluator(
            "ILSVRC", metadata_root=metadata_root, image_ids=ids, normalize=normalize, workers=1
        )

        def update() -> None:
            evaluator.reset()
            evaluator.update(batch, ids)

        return update, lambda _: counts_of(evaluator.compute(), [str(iou) for iou in IOUS])

    rows = {
        "Evaluator.update, float64 arrays": new(maps),
        "Evaluator.update, float32 tensors": new(torch.from_numpy(maps).float()),
        "BoxEvaluator.accumulate": (old(ours), lambda counts: counts),
    }
    compare(len(ids), old(reference), rows)

    raw = np.ascontiguousarray(maps[:, 8::16, 8::16])
    normalize = importlib.import_module("inference").normalize_scoremap
    resized = old(
        reference, lambda: [normalize(cv2.resize(one, (224, 224), interpolation=cv2.INTER_CUBIC)) for one in raw]
    )
    compare(len(ids), resized, {"Evaluator.update, 14x14 tensors, minmax": new(torch.from_numpy(raw), "minmax")})

    for all_contours in (True, False):

        def find(module: Any, all_contours: bool = all_contours) -> Callable[[], Any]:
            return lambda: [module.compute_bboxes_from_scoremaps(one, THRESHOLDS, all_contours) for one in maps]

        name = f"compute_bboxes_from_scoremaps, {'all contours' if all_contours else 'the largest'}"
        compare(len(ids), find(reference), {name: (find(ours), lambda boxes: boxes)})


def time_masks(reference: Any, lists: Path, mask_root: Path, cams: Any) -> None:
    ids = ours.get_image_ids(ours.configure_metadata(lists))
    maps = cams[np.arange(len(ids)) % len(cams)]
    theirs = old_style(reference, "MaskEvaluator", lists, mask_root)
    masks = np.stack([reference.get_mask(mask_root, theirs.mask_paths[one], theirs.ignore_paths[one]) for one in ids])

    def old() -> Any:
        return accumulate(theirs, [theirs.gt_true_score_hist, theirs.gt_false_score_hist], maps, ids)

    def new() -> wsol_dist.Result:
        return wsol_dist.score(maps, masks=masks, bootstrap_resamples=0, workers=1)

    row = (new, lambda result: counts_of(result, ["foreground", "background"]))
    compare(len(ids), old, {"score, PxAP from masks in memory": row})
    by_path = {theirs.ignore_paths[one]: mask for one, mask in zip(ids, masks, strict=True)}
    reference.get_mask = lambda _root, _instances, ignore: by_path[ignore]
    compare(len(ids), old, {"  with the reference's masks put in memory too": row})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--cams", type=Path, required=True, help="<id>.npy of ImageNet test, from --save_scoremaps")
    parser.add_argument("--metadata_root", type=Path, default=Path("metadata"))
    parser.add_argument("--data_root", type=Path, default=Path("dataset"))
    parser.add_argument("--masks", default="OpenImages", help="a dataset whose test split has masks")
    parser.add_argument("--images", type=int, default=32)
    flags = parser.parse_args()
    warnings.simplefilter("ignore")
    vars(np).update(float=float, int=int)  # The reference was written for a NumPy that had these names.
    sys.path.insert(0, str(flags.checkout))
    reference = importlib.import_module("evaluation")
    cv2.setNumThreads(0)
    torch.set_num_threads(1)

    ids = ours.get_image_ids(ours.configure_metadata(flags.metadata_root / "ILSVRC/test"))[: flags.images]
    # Rounded to float32, so that every row scores the same maps.
    maps = np.stack([np.load(flags.cams / f"{image_id}.npy") for image_id in ids]).astype(np.float32).astype(float)
    print(f"{'Processor time an image':<58}{'Ours, ms':>8}{'Reference':>12}{'Ratio':>9}")
    time_boxes(reference, flags.metadata_root, maps, ids)
    time_masks(reference, flags.metadata_root / flags.masks / "test", flags.data_root / flags.masks, maps)


if __name__ == "__main__":
    main()
