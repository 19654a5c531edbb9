"""Times clovaai/wsolevaluation on a workload of evaluation_bench. Prints processor seconds an image, then the score.

Starting Python and importing its libraries are not counted.
"""

import argparse
import contextlib
import importlib
import resource
import sys
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np

IOUS = [30, 50, 70]
INTERVAL = 0.001


def processor_seconds() -> float:
    """Of this process and of the loader processes that it has waited for."""
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def import_reference(checkout: Path) -> Any:
    # It was written for a NumPy that had these names.
    vars(np).update(float=float, int=int)
    sys.path.insert(0, str(checkout))
    return importlib.import_module("evaluation")


def time_files(reference: Any, folder: Path, dataset: str, is_v2: bool) -> tuple[float, float]:
    start = processor_seconds()
    roots = [str(folder / name) for name in ("maps", "metadata", "dataset")]
    score = reference.evaluate_wsol(*roots, dataset, "test", is_v2, is_v2, IOUS, INTERVAL)
    return processor_seconds() - start, float(score)


def time_scoring(reference: Any, folder: Path, dataset: str, is_v2: bool, ids: list[str]) -> tuple[float, float]:
    has_masks = dataset == "OpenImages"
    evaluator = (reference.MaskEvaluator if has_masks else reference.BoxEvaluator)(
        metadata=reference.configure_metadata(str(folder / "metadata" / dataset / "test")),
        dataset_name=dataset,
        split="test",
        cam_threshold_list=list(np.arange(0, 1, INTERVAL)),
        iou_threshold_list=IOUS,
        mask_root=str(folder / "dataset" / dataset),
        multi_contour_eval=is_v2,
    )
    maps = [np.load(folder / "maps" / f"{image_id}.npy") for image_id in ids]
    start = processor_seconds()
    for score_map, image_id in zip(maps, ids, strict=True):
        evaluator.accumulate(score_map, image_id)
    scores = evaluator.compute()
    return processor_seconds() - start, float(np.mean(scores) if is_v2 else scores[IOUS.index(50)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("dataset")
    parser.add_argument("metric", choices=["v1", "v2"])
    parser.add_argument("--reads_files", action="store_true")
    flags = parser.parse_args()
    warnings.simplefilter("ignore")
    reference = import_reference(flags.checkout)
    cv2.setNumThreads(0)
    ids = (flags.folder / "metadata" / flags.dataset / "test" / "image_ids.txt").read_text().split()
    work = (reference, flags.folder, flags.dataset, flags.metric == "v2")
    with contextlib.redirect_stdout(sys.stderr):
        seconds, score = time_files(*work) if flags.reads_files else time_scoring(*work, ids)
    print(seconds / len(ids), score)


if __name__ == "__main__":
    main()
