import copy
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image
from support import CASES, DRAWN, IDS, LOGITS, RAW, evaluator_of, expected_counts, result_of, run

import wsol_dist
from wsol_dist import InputError
from wsol_dist._images import Truth, image_input


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['dataset']}-{case['maps']}-{case['box_v2_metric']}")
def test_counts_equal_the_references(case: dict[str, Any]) -> None:
    maps, normalize = (RAW, "minmax") if case["maps"] == "raw" else (DRAWN, None)
    result = result_of(case["dataset"], maps, normalize=normalize, box_v2_metric=case["box_v2_metric"])
    assert result.counts == case["counts"]
    assert result.localization == pytest.approx(case["localization"], abs=1e-12)


def test_takes_arrays_of_any_layout_and_type() -> None:
    expected = expected_counts("Boxes")
    flipped = np.ascontiguousarray(DRAWN[:, ::-1])[:, ::-1]
    for maps in (np.asfortranarray(DRAWN), flipped, DRAWN.astype(">f8"), DRAWN[:, np.newaxis], DRAWN.astype("g")):
        assert result_of("Boxes", maps).counts == expected
    for kind in (np.float16, np.float32, np.bool_):
        assert (
            result_of("Boxes", DRAWN.astype(kind)).counts == result_of("Boxes", DRAWN.astype(kind).astype(float)).counts
        )


def test_takes_images_singly_in_any_order_from_threads() -> None:
    evaluator = evaluator_of("Boxes", workers=1)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(evaluator.update, DRAWN[::-1], IDS[::-1], LOGITS[::-1]))
    evaluator.update([], [])
    assert str(evaluator.compute()) == str(result_of("Boxes", logits=LOGITS, workers=3))


def test_ranks_logits_with_ties_to_the_lower_label() -> None:
    logits = np.zeros((16, 7))
    logits[:, 6] = 1
    logits[:, 1] = -1
    outcomes = result_of("Boxes", logits=logits, class_count=7).outcomes
    assert [(image.predicted_label, image.label_rank) for image in outcomes[:3]] == [(6, 2), (6, None), (6, 3)]


@pytest.mark.parametrize("dataset", ["Boxes", "Masks"])
def test_a_failed_update_names_the_image_and_changes_nothing(dataset: str) -> None:
    evaluator = evaluator_of(dataset)
    evaluator.update(DRAWN[:2], IDS[:2])
    before = pickle.dumps(evaluator)
    faults: list[tuple[Any, str, Any, str]] = [
        (DRAWN[3], "other.jpg", None, "other.jpg is not an image"),
        (DRAWN[3] * 2, "3.jpg", None, r"3.jpg has values from .* \[0, 1\]"),
        (np.full((7, 7), np.nan), "3.jpg", None, "3.jpg has a NaN"),
        (np.zeros((3, 7, 7)), "3.jpg", None, "3.jpg has shape"),
        (np.zeros((7, 7), complex), "3.jpg", None, "3.jpg is of type"),
        (np.zeros((2, 8193)), "3.jpg", None, "3.jpg is 2x8193"),
        (DRAWN[3], "1.jpg", None, "1.jpg came twice"),
        (DRAWN[3], "2.jpg", None, "2.jpg came twice"),
        (DRAWN[3], "3.jpg", [[0, 1.0, 2], [0, np.nan, 2]], "logits of 3.jpg have a NaN"),
        (DRAWN[3], "3.jpg", [[0.0], [1.0]], "3 for each image"),
        (DRAWN[3], "3.jpg", np.zeros((2, 4)), "3 for each image"),
    ]
    for score_map, image_id, logits, message in faults:
        with pytest.raises(InputError, match=message):
            evaluator.update([DRAWN[2], score_map], ["2.jpg", image_id], logits)
    with pytest.raises(InputError, match="2 ids but 3 maps"):
        evaluator.update(DRAWN[:3], IDS[2:4])
    assert pickle.dumps(evaluator) == before
    with pytest.raises(InputError, match="are missing: 2.jpg, 3.jpg"):
        evaluator.compute()


@pytest.mark.parametrize("dataset", ["Boxes", "Masks"])
def test_pickles_merges_and_resets(dataset: str) -> None:
    first = evaluator_of(dataset)
    ids = first.image_ids
    second = copy.deepcopy(first)
    first.update(DRAWN[:4], ids[:4])
    second.update(DRAWN[3 : len(ids)], ids[3:])
    first.merge(pickle.loads(pickle.dumps(second)))
    first.merge(first)
    whole = result_of(dataset)
    assert (str(first.compute()), first.compute().fingerprint) == (str(whole), whole.fingerprint)
    assert second.images_seen == len(ids) - 3
    first.reset()
    first.update(DRAWN[5], ids[0])
    assert first.images_seen == 1
    for unlike in (evaluator_of(dataset, cam_curve_interval=0.01), evaluator_of(dataset, image_ids=ids[:2])):
        with pytest.raises(InputError, match="can be merged"):
            first.merge(unlike)


def test_other_threads_run_during_an_update() -> None:
    noise = np.random.default_rng(0).random((16, 224, 224))
    evaluator = evaluator_of("Boxes", workers=1)
    batch = evaluator._seen.outcomes
    stage = ["before"]

    truth = Truth([0], [0], [(0, 0, 9, 9)])
    images = [image_input(name, one, truth) for name, one in zip(IDS, noise, strict=True)]

    def update() -> None:
        stage[0] = "during"
        batch.add(images, None, False, 1)
        stage[0] = "after"

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # This thread then gets the lock back only if the other lets go of it.
    try:
        thread = threading.Thread(target=update)
        thread.start()
        seen = stage[0]
        thread.join()
    finally:
        sys.setswitchinterval(usual)
    assert (seen, stage[0]) == ("during", "after")


def test_keeps_no_maps() -> None:
    evaluator = evaluator_of("Boxes")
    empty = len(pickle.dumps(evaluator))
    tracemalloc.start()
    evaluator.update(DRAWN.astype(np.float16), IDS)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept + len(pickle.dumps(evaluator)) - empty < 1500 * len(IDS)


@pytest.mark.parametrize("normalize", ["pas", "ivr"])
def test_later_normalisations(normalize: str) -> None:
    raw = np.random.default_rng(0).normal(size=DRAWN.shape) / 4 + DRAWN * 3
    ordered = np.sort(raw.reshape(16, -1))[..., np.newaxis, np.newaxis]
    low, high = (ordered[:, 0], ordered[:, 45158]) if normalize == "pas" else (ordered[:, 30105], ordered[:, -1])
    result = result_of("Masks", raw, normalize=normalize, ivr_percentile=0.6)
    assert result.counts == result_of("Masks", np.clip((raw - low) / (high - low), 0, 1)).counts
    assert result.source["normalize"] == normalize


@pytest.mark.parametrize("dataset", ["Boxes", "Masks"])
def test_maps_that_sum_to_one_need_normalising_and_a_nan_is_never_scored(dataset: str) -> None:
    attention = (DRAWN + 1) / (DRAWN + 1).sum(axis=(1, 2), keepdims=True)
    with pytest.raises(InputError, match="quantise to nothing"):
        result_of(dataset, attention)
    expected = result_of(dataset, normalize="minmax").localization
    assert result_of(dataset, attention, normalize="minmax").localization == pytest.approx(expected, abs=0.1)
    for value in (np.nan, np.inf):
        with pytest.raises(InputError, match="0.jpg has a NaN or an infinity"):
            result_of(dataset, np.full((16, 7, 7), value), normalize="minmax")


def test_refuses_bad_options_at_once() -> None:
    faults: list[dict[str, Any]] = [
        {"normalize": "sigmoid"},
        {"iou_threshold_list": [0.5]},
        {"cam_curve_interval": 0},
        {"fixed_threshold": 2},
        {"bootstrap_resamples": -1},
        {"seed": -1},
        {"image_ids": []},
    ]
    for options in faults:
        with pytest.raises(InputError, match=next(iter(options))):
            evaluator_of("Boxes", **options)
    with pytest.raises(TypeError, match="normalise"):
        evaluator_of("Boxes", normalise="minmax")


def test_names_mask_values_and_missing_masks(folder: Path) -> None:
    lists = folder / "metadata/Masks/test/localization.txt"
    lists.write_text("".join(f"{image_id},trimap.png,\n" for image_id in IDS[:5]) + "5.jpg,,\n")
    with pytest.raises(InputError, match="0.jpg: cannot read the mask .*trimap.png"):
        wsol_dist.Evaluator("Masks").update(DRAWN[0], "0.jpg")
    trimap = Image.fromarray(np.repeat([1, 2, 2, 3], 56 * 224).reshape(224, 224).astype(np.uint8))
    trimap.putpalette([0, 0, 0, 9, 9, 200, 0, 0, 0, 7, 7, 7])
    trimap.save(folder / "dataset/Masks/trimap.png")
    with pytest.raises(InputError, match="trimap.png has the values 1, 2, 3. .*mask_foreground"):
        wsol_dist.Evaluator("Masks").update(DRAWN[0], "0.jpg")
    counts = result_of(
        "Masks", metadata_root="metadata", data_root="dataset", mask_foreground=1, mask_ignore=[3]
    ).counts
    assert (sum(counts["foreground"]), sum(counts["background"])) == (5 * 56 * 224, (5 * 112 + 224) * 224)

    (folder / "metadata/Masks/mask_rule.ini").write_text("mask_foreground = 1\nmask_ignore = 3\n")
    roots: dict[str, Any] = {"metadata_root": "metadata", "data_root": "dataset"}
    stored = result_of("Masks", **roots)
    assert (stored.counts, stored.inputs["mask_ignore"]) == (counts, "3")
    overridden = result_of("Masks", **roots, mask_foreground=2)
    assert (sum(overridden.counts["foreground"]), overridden.inputs["mask_ignore"]) == (5 * 112 * 224, "3")
    evaluator_of("Masks", **roots).merge(evaluator_of("Masks", **roots, mask_foreground=[1, 1], mask_ignore=3))
    with pytest.raises(InputError, match="one mask rule"):
        evaluator_of("Masks", **roots).merge(evaluator_of("Masks", **roots, mask_foreground=2))


@pytest.mark.parametrize("name", ["16.png", "16.tif", "float.tif", "palette.png", "lossy.jpg", "lossy.webp"])
def test_a_binary_mask_is_exact_however_it_was_saved(folder: Path, name: str) -> None:
    disc = np.hypot(*(np.mgrid[:224, :224] - 100)) < 60
    one = {"16": np.uint16(1), "float": np.float32(1), "palette": np.uint8(1), "lossy": np.uint8(255)}
    image = Image.fromarray(disc * one[name.split(".")[0]])
    if name == "palette.png":
        image.putpalette([68, 1, 84, 253, 231, 36])
    image.save(folder / "dataset/Masks" / name)
    Path("metadata/Masks/test/localization.txt").write_text("".join(f"{image_id},{name},\n" for image_id in IDS[:6]))
    result = result_of("Masks", [disc] * 6, metadata_root="metadata", data_root="dataset")
    assert (result.localization, sum(result.counts["foreground"])) == (100, 6 * disc.sum())


def test_logits_may_be_as_wide_as_the_named_classes(folder: Path) -> None:
    Path("metadata/Boxes/class_names.txt").write_text("a\nb\nc\nd\ne\n")
    wide = np.pad(LOGITS, ((0, 0), (0, 2)), constant_values=-9)
    expected = result_of("Boxes", logits=LOGITS).classification
    assert result_of("Boxes", logits=wide, metadata_root="metadata").classification == expected
    with pytest.raises(InputError, match="5 for each image"):
        result_of("Boxes", logits=np.pad(wide, ((0, 0), (1, 0))), metadata_root="metadata")
    with pytest.raises(InputError, match="class_count is 2"):
        result_of("Boxes", logits=LOGITS[:, :2], class_count=2)


def test_refuses_a_test_split_with_images_of_train(folder: Path) -> None:
    train = folder / "metadata/Boxes/train"
    train.mkdir()
    (train / "image_ids.txt").write_text("other.jpg\n3.jpg\n")
    (train / "class_labels.txt").write_text("other.jpg,0\n3.jpg,0\n")
    with pytest.raises(InputError, match="train/image_ids.txt:2: 3.jpg is also in .*test/image_ids.txt"):
        wsol_dist.Evaluator("Boxes")


def test_importing_loads_no_heavy_library() -> None:
    script = "import sys, wsol_dist; print({'torch', 'cv2', 'h5py', 'mpi4py'} & set(sys.modules))"
    assert run(sys.executable, "-c", script) == "set()\n"
