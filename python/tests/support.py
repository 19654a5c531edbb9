"""The drawn inputs of tests/eval/expected, and the counts that the reference gave them."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image

import wsol_dist

CHECKOUT = Path(__file__).resolve().parents[2]
EXPECTED = CHECKOUT / "tests/eval/expected"
CASES: list[dict[str, Any]] = json.loads((EXPECTED / "counts.json").read_text())["cases"]
IDS = [f"{index}.jpg" for index in range(16)]
RAW = [np.load(EXPECTED / f"raw/{index}.npy") for index in range(16)]
DRAWN = np.stack([np.asarray(Image.open(EXPECTED / f"drawn/{index}.png")) / 255 for index in range(16)])
LOGITS = np.random.default_rng(0).normal(size=(16, 3))


def expected_counts(dataset: str, maps: str = "drawn") -> dict[str, list[int]]:
    return next(case["counts"] for case in CASES if (case["dataset"], case["maps"]) == (dataset, maps))


def evaluator_of(dataset: str, **options: Any) -> wsol_dist.Evaluator:
    roots = {"metadata_root": EXPECTED / "metadata", "data_root": EXPECTED / "dataset"}
    return wsol_dist.Evaluator(dataset, **{**roots, "bootstrap_resamples": 50, **options})


def result_of(dataset: str, maps: Any = DRAWN, logits: Any = None, **options: Any) -> wsol_dist.Result:
    evaluator = evaluator_of(dataset, **options)
    count = len(evaluator.image_ids)
    evaluator.update(maps[:count], IDS[:count], None if logits is None else logits[:count])
    return evaluator.compute()


def need(is_there: object, what: str) -> None:
    """Skips the test without it, except in CI, which must have everything."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def run(program: str, *arguments: object) -> str:
    """Runs a program that is on PATH, and returns what it printed."""
    need(shutil.which(program), f"{program} on PATH")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
