"""Files that the last release wrote with its default settings."""

import importlib.util
from pathlib import Path

import pytest
from support import CHECKOUT, need, run

import wsol_dist


@pytest.fixture(autouse=True)
def in_released_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    need(importlib.util.find_spec("h5py"), "h5py")
    run("tar", "-xf", CHECKOUT / "tests/released/defaults/265a406.tar.xz", "-C", tmp_path)
    monkeypatch.chdir(tmp_path)


def test_results_of_python_and_of_the_program_open_and_agree() -> None:
    of_python, of_program = (wsol_dist.load(f"results/{name}.json") for name in ("python", "test"))
    assert of_python.counts == of_program.counts
    assert len(of_python.outcomes) == len(of_program.outcomes) == of_python.images > 0
    assert wsol_dist.compare(of_python, of_program).difference == 0


def test_seeds_are_compared_as_the_program_compares_them() -> None:
    seeds = [f"train_log/sweep/winners/Shapes_tiny_cam/{name}" for name in ("00001", "00001_seed_1")]
    comparison = wsol_dist.compare("results/test.json", seeds)
    mean = sum(wsol_dist.load(seed).localization for seed in seeds) / 2
    assert comparison.difference == pytest.approx(mean - wsol_dist.load("results/test.json").localization)
    with pytest.raises(wsol_dist.InputError, match="same seed"):
        wsol_dist.compare("results/test.json", [seeds[0], seeds[0]])


def test_a_runs_folder_gives_the_thresholds_of_val() -> None:
    results = []
    for origin in ("train_log/Shapes_tiny_cam", "train_log/Shapes_tiny_cam/val_result.json"):
        evaluator = wsol_dist.Evaluator("Shapes", thresholds_from=origin)
        for image_id in evaluator.image_ids:
            evaluator.update([[0.0, 0.3], [0.6, 1.0]], image_id)
        results.append(evaluator.compute().at_thresholds)
    assert results[0] == results[1]
    assert results[0][0].origin == "val"
