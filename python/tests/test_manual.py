"""Runs the Python examples of the manual and the README, with a toy model on the drawn lists, and a walkthrough."""

import importlib.util
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import CHECKOUT, DRAWN, IDS, LOGITS, need, result_of, run

import wsol_dist


def examples_of(page: str) -> list[str]:
    return re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)


@pytest.fixture
def names(folder: Path, installed: None) -> dict[str, Any]:
    """What the examples take for granted."""
    need(importlib.util.find_spec("torch"), "PyTorch")
    torch = importlib.import_module("torch")
    for split in ("val", "test"):
        shutil.copytree("metadata/Boxes/test", f"metadata/CUB/{split}")
    padded_logits = torch.nn.functional.pad(torch.from_numpy(LOGITS), (0, 197), value=-9)
    images = [(index, index % 3, image_id) for index, image_id in enumerate(IDS)]
    loader = torch.utils.data.DataLoader(images, batch_size=5)

    def model(indices: Any, labels: Any) -> tuple[Any, Any]:
        return torch.from_numpy(DRAWN)[indices], padded_logits[indices]

    truth = {"boxes": [[(10, 10, 90, 90)]] * 16, "sizes": [(100, 100)] * 16, "masks": DRAWN > 0.7}
    loaders = {"loader": loader, "val_loader": loader, "test_loader": loader, "test_images": images}
    return {"model": model, "epochs": 2, "maps": DRAWN, "other_maps": DRAWN[::-1], "ids": IDS, **truth, **loaders}


def test_the_manuals_examples(names: dict[str, Any], monkeypatch: pytest.MonkeyPatch) -> None:
    distributed = importlib.import_module("torch.distributed")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    distributed.init_process_group("gloo", f"file://{os.path.abspath('rendezvous')}", rank=0, world_size=1)
    try:
        for example in examples_of("docs/python.md"):
            exec(example, names)
    finally:
        distributed.destroy_process_group()
    expected = result_of("Boxes", normalize="minmax")
    assert wsol_dist.load("ours.json").counts == expected.counts
    assert np.mean(names["accuracies"]) == pytest.approx(result_of("Boxes").localization)


def test_the_readmes_example(names: dict[str, Any], capsys: pytest.CaptureFixture[str]) -> None:
    for example in examples_of("README.md"):
        exec(example, names)
        assert f"{result_of('Boxes', normalize='minmax').localization:.2f}" in capsys.readouterr().out


def test_the_walkthrough_prints_what_it_shows(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    need(shutil.which("wsol_dist"), "wsol_dist on PATH")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    page = CHECKOUT / "docs/walkthroughs/score-your-maps.md"
    printed = run(str(CHECKOUT / "tests/walkthroughs/follow.sh"), page)
    shown = re.findall(r"```text\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    assert len(shown) >= 3
    for output in shown:
        assert output in printed
    assert Path("maps.pdf").read_bytes().startswith(b"%PDF")
