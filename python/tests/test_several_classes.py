"""tests/eval/several/make.py says where the expected values are from."""

import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image
from support import CHECKOUT, run

import wsol_dist

SEVERAL = CHECKOUT / "tests/eval/several"
ORACLES = json.loads((SEVERAL / "expected.json").read_text())
ROOTS: dict[str, Any] = {"metadata_root": SEVERAL / "metadata", "data_root": SEVERAL / "dataset"}
OPTIONS: dict[str, Any] = {
    "scores": ["pointing_game", "energy_pointing_game", "corloc", "seed_miou"],
    "fixed_threshold": 0.4,
    "bootstrap_resamples": 30,
}
IDS = [f"images/{index}.jpg" for index in range(12)]


def stored_maps(index: int) -> dict[int, Any]:
    saved = np.load(SEVERAL / f"maps/{index}.npy", allow_pickle=True).item()
    if "keys" not in saved:
        return saved
    stack = next(saved[name] for name in ("high_res", "attn_highres", "cam") if name in saved)
    return dict(zip(map(int, saved["keys"]), stack, strict=True))


@pytest.fixture(scope="module")
def result() -> wsol_dist.Result:
    pytest.importorskip("torch")
    first, second = (wsol_dist.Evaluator("Several", **ROOTS, **OPTIONS) for _ in range(2))
    first.update([stored_maps(index) for index in range(7)], IDS[:7])
    for index in range(6, 12):
        second.update(stored_maps(index), IDS[index])
    first.merge(pickle.loads(pickle.dumps(second)))
    return first.compute()


def test_counts_equal_the_oracles(result: wsol_dist.Result) -> None:
    assert result.segmentation
    assert result.errors
    assert result.segmentation.shared_pixels == ORACLES["seeds"]["shared_pixels"]
    assert result.segmentation.predicted_pixels == ORACLES["seeds"]["predicted_pixels"]
    assert [[one.pointing, one.pointing_exact] for one in result.outcomes] == [
        t[:2] for t in ORACLES["boxes"]["trials"]
    ]
    assert [one.error for one in result.outcomes] == ORACLES["errors"]
    assert result.errors.part == ORACLES["errors"].count("part")
    assert result.at_thresholds[0].scores["CorLoc"].value == pytest.approx(100 * np.mean(ORACLES["corloc"]))


def test_pairs_of_an_image_and_a_class_may_come_in_any_batches() -> None:
    pytest.importorskip("torch")
    lines = (SEVERAL / "metadata/Several/test/class_labels.txt").read_text().split()
    labels = [sorted(map(int, line.split(",")[1:])) for line in lines]
    own = [{label: stored_maps(index)[label] for label in labels[index]} for index in range(12)]
    by_image, by_pair = (wsol_dist.Evaluator("Several", **ROOTS, **OPTIONS) for _ in range(2))
    by_image.update(own, IDS)
    # The maps have ties, which the lowest label wins although its pair comes last.
    pairs = sorted(((label, index) for index in range(12) for label in labels[index]), reverse=True)
    assert len(pairs) > 12
    for batch in (pairs[:5], pairs[5:]):
        maps = [own[index][label] for label, index in batch]
        by_pair.update(maps, [IDS[index] for _, index in batch], classes=[label for label, _ in batch])
    assert by_pair.compute().scores == by_image.compute().scores
    with pytest.raises(wsol_dist.InputError, match="is not a class of"):
        by_pair.update([np.eye(8)], [IDS[0]], classes=[99])


def test_truth_in_memory_gives_the_result_of_the_lists(result: wsol_dist.Result) -> None:
    boxes: dict[str, dict[int, list[list[int]]]] = {name: {} for name in IDS}
    for line in (SEVERAL / "metadata/Several/test/localization.txt").read_text().split():
        name, *corners, label = line.split(",")
        boxes[name].setdefault(int(label), []).append(list(map(int, corners)))
    masks = [np.asarray(Image.open(SEVERAL / f"dataset/Several/{index}.png")) for index in range(12)]
    maps = [stored_maps(index) for index in range(12)]
    direct = wsol_dist.score(maps, boxes=list(boxes.values()), class_masks=masks, ids=IDS, **OPTIONS)
    assert (direct.scores, direct.by_size, direct.fingerprint) == (result.scores, result.by_size, result.fingerprint)
    logits = np.array([[label in one for label in range(5)] for one in maps], float)
    of_masks = wsol_dist.score(maps, class_masks=masks, logits=logits, scores="pointing_game")
    assert of_masks.scores["Pointing game"].value == pytest.approx(ORACLES["masks"]["Pointing game"])
    assert (of_masks.metric, of_masks.scores["mAP"].value) == ("PxAP", 100)


def test_the_program_gives_the_same(result: wsol_dist.Result, tmp_path: Path) -> None:
    flags = [word for name, root in ROOTS.items() for word in (f"--{name}", root)]
    flags += ["--shard_root", tmp_path / "shards", "--bootstrap_resamples", 30, "--scores", *OPTIONS["scores"]]
    output = tmp_path / "result.json"
    run(
        "wsol_dist", "evaluate", "--dataset", "Several", "--scoremap_root", SEVERAL / "maps", "--output", output, *flags
    )
    theirs = wsol_dist.load(output)
    assert (theirs.scores, theirs.fingerprint) == (result.scores, result.fingerprint)
    intervals = wsol_dist.compare(theirs, result, bootstrap_resamples=20).intervals
    assert [(one.low, one.high) for one in intervals.values()] == [(0, 0)] * 4


def test_each_class_needs_its_map() -> None:
    evaluator = wsol_dist.Evaluator("Several", **ROOTS)
    with pytest.raises(wsol_dist.InputError, match="give a dictionary"):
        evaluator.update(np.eye(8), IDS[6])
    with pytest.raises(wsol_dist.InputError, match="has no map of its class"):
        evaluator.update({2: np.eye(8)}, IDS[6])
