import importlib.util
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image
from support import CASES, DRAWN, EXPECTED, IDS, LOGITS, expected_counts, need, result_of, run

from wsol_dist import InputError
from wsol_dist.compat import data_loaders, evaluation, inference, util

THRESHOLDS = list(np.arange(0, 1, 0.001))


def old_style(
    dataset: str, thresholds: Any = THRESHOLDS, all_contours: bool = True, root: Path = EXPECTED, split: str = "test"
) -> Any:
    return (evaluation.MaskEvaluator if dataset == "Masks" else evaluation.BoxEvaluator)(
        metadata=evaluation.configure_metadata(root / "metadata" / dataset / split),
        dataset_name="OpenImages" if dataset == "Masks" else "CUB",
        split=split,
        cam_threshold_list=thresholds,
        iou_threshold_list=[30, 50, 70],
        mask_root=str(root / "dataset" / dataset),
        multi_contour_eval=all_contours,
    )


@pytest.fixture
def cv2() -> Any:
    need(importlib.util.find_spec("cv2"), "OpenCV")
    return importlib.import_module("cv2")


def opencv_boxes(cv2: Any, scores: Any, threshold: Any, all_contours: bool) -> list[list[int]]:
    levels = (scores * 255).astype(np.uint8)
    foreground = levels.astype(int) > int(threshold * levels.max())
    contours = cv2.findContours(foreground.astype(np.uint8), cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)[0]
    if contours and not all_contours:
        contours = [max(contours, key=cv2.contourArea)]
    bottom, right = np.subtract(scores.shape, 1)
    return [[x, y, min(x + w, right), min(y + h, bottom)] for x, y, w, h in map(cv2.boundingRect, contours)] or [
        [0] * 4
    ]


def test_install_serves_the_references_names(installed: None) -> None:
    script = (
        "import numpy; from evaluation import BoxEvaluator, ospj, t2n; import inference, util; zero = numpy.float()"
    )
    names: dict[str, Any] = {}
    exec(script, names)
    assert (names["BoxEvaluator"], names["inference"], names["util"]) == (evaluation.BoxEvaluator, inference, util)
    metadata = sys.modules["data_loaders"].configure_metadata("lists")
    assert metadata.localization == metadata["localization"] == "lists/localization.txt"


@pytest.mark.parametrize("case", [case for case in CASES if case["maps"] == "drawn"], ids=["v2", "v1", "masks"])
def test_counts_equal_the_references(case: dict[str, Any]) -> None:
    has_masks = case["dataset"] == "Masks"
    evaluator = old_style(case["dataset"], all_contours=case["box_v2_metric"])
    for scores, image_id in zip(DRAWN, IDS[: 6 if has_masks else 16], strict=False):
        evaluator.accumulate(scores, image_id)
    counts = (
        [evaluator.gt_true_score_hist, evaluator.gt_false_score_hist] if has_masks else evaluator.num_correct.values()
    )
    assert [values.tolist() for values in counts] == list(case["counts"].values())
    found = evaluator.compute()
    assert (np.mean(found) if case["box_v2_metric"] else found[1]) == case["localization"]


def test_masks_at_uneven_thresholds() -> None:
    evaluator = old_style("Masks", [THRESHOLDS[0], THRESHOLDS[200], THRESHOLDS[650]])
    for scores, image_id in zip(DRAWN, IDS[:6], strict=False):
        evaluator.accumulate(scores, image_id)
    expected = np.add.reduceat(expected_counts("Masks")["foreground"], [0, 200, 650, 1000, 1001])
    assert evaluator.gt_true_score_hist.tolist() == expected.tolist()


@pytest.mark.parametrize("all_contours", [True, False])
def test_boxes_are_opencvs_at_any_size_and_threshold(cv2: Any, all_contours: bool) -> None:
    random = np.random.default_rng(0)
    maps = [*DRAWN[:8], DRAWN[3].T, random.random((3, 3)), random.random((1, 9)), random.random((40, 130))]
    maps += [np.zeros((5, 5)), DRAWN[4].astype(np.float32), cv2.resize(random.random((9, 9)), (500, 375))]
    lists: list[Any] = [
        [0.9, 0.165, 0.0, 0.165, -0.001, -1.0, 1.0, 7.0],
        np.arange(0, 1, 0.1, dtype=np.float32),
        (0, 1),
        np.array([0.5]),
    ]
    for scores in maps:
        for thresholds in lists:
            boxes, counts = evaluation.compute_bboxes_from_scoremaps(scores, iter(thresholds), all_contours)
            expected = [opencv_boxes(cv2, scores.astype(float), one, all_contours) for one in thresholds]
            assert ([some.tolist() for some in boxes], counts) == (expected, list(map(len, expected)))

            evaluator = old_style("Boxes", thresholds, all_contours)
            truth = evaluator.gt_bboxes["1.jpg"] = np.array(evaluator.gt_bboxes["1.jpg"]) + 1  # Now for any grid.
            evaluator.accumulate(scores, "1.jpg")
            is_correct = [evaluation.calculate_multiple_iou(some, truth).max() >= 0.3 for some in boxes]
            assert evaluator.num_correct[30].tolist() == is_correct


def test_each_threshold_has_boxes_of_its_own() -> None:
    first, second = evaluation.compute_bboxes_from_scoremaps(DRAWN[0], [0.5, 0.5])[0]
    first += 1
    assert (first - second).tolist() == [[1] * 4]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_masks_are_read_as_opencv_reads_them(cv2: Any, tmp_path: Path, mode: str) -> None:
    random = np.random.default_rng(0)
    dark = random.integers(5, size=(97, 301, 4), dtype=np.uint8) ** 3
    image = Image.fromarray(dark[..., 0] * np.uint16(30)) if mode == "I;16" else Image.fromarray(dark).convert(mode)
    path = str(tmp_path / "mask.png")
    image.save(path)
    expected = cv2.resize(cv2.imread(path, cv2.IMREAD_GRAYSCALE), (224, 100), interpolation=cv2.INTER_NEAREST)
    assert evaluation.load_mask_image(path, (224, 100)).tolist() == expected.tolist()


def test_raises_the_references_errors() -> None:
    faults: list[tuple[Any, type[Exception]]] = [
        ([[0.0]], TypeError),
        (np.zeros((3, 3), int), TypeError),
        (np.zeros(3), ValueError),
        (np.full((3, 3), np.nan), ValueError),
        (DRAWN[0] * 2, ValueError),
    ]
    for scores, error in faults:
        for evaluator in (old_style("Boxes"), old_style("Masks")):
            with pytest.raises(error):
                evaluator.accumulate(scores, "0.jpg")
        with pytest.raises(error):
            evaluation.compute_bboxes_from_scoremaps(scores, [0.5])
    with pytest.raises(RuntimeError):
        evaluation.calculate_multiple_iou(np.array([[1, 1, 0, 0]]), np.array([[1, 1, 2, 2]]))
    with pytest.raises(RuntimeError):
        old_style("Masks").compute()


def score_of(evaluator: Any, images: Any) -> Any:
    for image in images:
        evaluator.accumulate(DRAWN[image], IDS[image])
    return evaluator.compute()


@pytest.mark.parametrize(("dataset", "count"), [("Boxes", 16), ("Masks", 6)])
def test_each_test_image_counts_once(folder: Path, dataset: str, count: int) -> None:
    expected = score_of(old_style(dataset), range(count))
    evaluator = old_style(dataset)
    with pytest.raises(InputError, match=f"{count - 3} of the {count} test images are missing"):
        score_of(evaluator, [0, 1, 2] * 2)
    assert score_of(evaluator, range(count)) == expected
    with pytest.raises(InputError, match="1.jpg came twice"):
        evaluator.accumulate(DRAWN[0], "1.jpg")

    shutil.copytree(f"metadata/{dataset}/test", f"metadata/{dataset}/val")
    of_sample = score_of(old_style(dataset, root=folder, split="val"), range(3))
    vars(evaluator).update({name: value for name, value in vars(old_style(dataset)).items() if name[0] != "_"})
    evaluator.image_ids = IDS[:3]
    assert score_of(evaluator, range(3)) == of_sample != expected


def test_counts_summed_over_ranks_must_be_of_the_whole_split() -> None:
    evaluator, other = old_style("Boxes"), old_style("Boxes")
    for image in range(16):
        (evaluator if image % 2 else other).accumulate(DRAWN[image], IDS[image])
    evaluator.num_correct = {iou: counts + other.num_correct[iou] for iou, counts in evaluator.num_correct.items()}
    evaluator.cnt += other.cnt
    assert evaluator.compute() == score_of(old_style("Boxes"), range(16))
    evaluator.cnt += 2
    with pytest.raises(InputError, match="counts are of 18 images"):
        evaluator.compute()


@pytest.mark.parametrize("dataset", ["Boxes", "Masks"])
def test_maps_of_another_size_or_that_sum_to_one_are_refused(dataset: str) -> None:
    evaluator = old_style(dataset)
    with pytest.raises(InputError, match=r"0.jpg has shape \(112, 112\)"):
        evaluator.accumulate(DRAWN[0, ::2, ::2], "0.jpg")
    for image_id in evaluator.image_ids:
        evaluator.accumulate(DRAWN[0] / DRAWN[0].sum(), image_id)
    with pytest.raises(InputError, match="quantise to nothing"):
        evaluator.compute()


def test_masks_of_several_values_need_the_datasets_rule(folder: Path) -> None:
    trimap = np.repeat(np.array([0, 1, 2, 2], np.uint8), 56 * 224).reshape(224, 224)
    Image.fromarray(trimap).save("dataset/Masks/trimap.png")
    Path("metadata/Masks/test/localization.txt").write_text("0.jpg,trimap.png,\n")
    Path("metadata/Masks/test/image_ids.txt").write_text("0.jpg\n")
    perfect = (trimap == 1).astype(float)
    with pytest.raises(InputError, match="has the values 0, 1, 2"):
        old_style("Masks", root=folder).accumulate(perfect, "0.jpg")
    Path("metadata/Masks/mask_rule.ini").write_text("mask_foreground = 1\n")
    evaluator = old_style("Masks", root=folder)
    evaluator.accumulate(perfect, "0.jpg")
    assert evaluator.compute() == 100


def test_gives_fcams_attributes_and_takes_overwritten_counts() -> None:
    evaluator = old_style("Boxes")
    for index, image_id in enumerate(IDS):
        evaluator.accumulate(DRAWN[index], image_id, target=index % 3, preds_ordered=np.argsort(-LOGITS[index]))
    evaluator.num_correct = {iou: counts * 2 for iou, counts in evaluator.num_correct.items()}
    evaluator.cnt = 32.0
    scores = result_of("Boxes", logits=LOGITS).scores
    assert evaluator.compute()[1] == evaluator.curve_s[50].max() == scores["MaxBoxAcc@50"].value
    assert evaluator.best_tau_list == [scores[f"MaxBoxAcc@{iou}"].threshold for iou in (30, 50, 70)]
    assert 2 * evaluator.top1[1] == scores["Top-1 Loc"].value < scores["Top-5 Loc"].value == 2 * evaluator.top5[1]
    assert evaluator.curve_top_1_5["top1"][50].max() == evaluator.top1[1]


def test_the_command_line_has_the_references_defaults(folder: Path) -> None:
    shutil.copytree("metadata/Boxes", "metadata/CUB")
    Path("train_log/scoremaps").mkdir(parents=True)
    for scores, image_id in zip(DRAWN, IDS, strict=True):
        np.save(f"train_log/scoremaps/{image_id}", scores)
    printed = run(sys.executable, "-m", "wsol_dist.compat.evaluation", "--dataset_name", "CUB", "--split", "test")
    expected = result_of("Boxes", box_v2_metric=False, cam_curve_interval=0.01).localization
    assert printed.splitlines()[-1] == f"localization: {expected}"


def test_lists_saved_on_windows_and_bad_rows(folder: Path) -> None:
    metadata = data_loaders.configure_metadata("metadata/Boxes/test")
    clean = data_loaders.get_bounding_boxes(metadata)
    path = Path(metadata.localization)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert data_loaders.get_bounding_boxes(metadata) == clean
    path.write_text("0.jpg,1,2,3\n")
    with pytest.raises(ValueError, match="localization.txt:1"):
        data_loaders.get_bounding_boxes(metadata)
