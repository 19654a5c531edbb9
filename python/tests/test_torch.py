import importlib.util
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image
from support import DRAWN, IDS, LOGITS, RAW, expected_counts, need, result_of, run

from wsol_dist.compat import data_loaders, inference

RANKS = Path(__file__).with_name("ranks.py")


@pytest.fixture
def torch() -> Any:
    need(importlib.util.find_spec("torch"), "PyTorch")
    return importlib.import_module("torch")


def test_takes_tensors_of_any_type_and_strides_with_gradients(torch: Any) -> None:
    for kind in (torch.float64, torch.float32, torch.float16, torch.bfloat16, torch.float8_e4m3fn):
        maps = torch.from_numpy(DRAWN).transpose(1, 2).contiguous().requires_grad_().to(kind).transpose(1, 2)
        logits = torch.from_numpy(LOGITS).requires_grad_().to(kind)
        expected = str(result_of("Boxes", maps.detach().double().numpy(), logits.detach().double().numpy()))
        assert str(result_of("Boxes", maps, logits)) == expected
        assert str(result_of("Boxes", list(maps.unsqueeze(1)), list(logits))) == expected


def test_the_references_loaders_and_inference(torch: Any, folder: Path) -> None:
    for split in ("train", "val"):
        shutil.copytree("metadata/Boxes/test", f"metadata/Boxes/{split}")
    for index, image_id in enumerate(IDS):
        Image.new("L", (30, 20), index * 16).save(folder / image_id)
    roots = dict.fromkeys(("train", "val", "test"), str(folder))
    loaders = data_loaders.get_data_loader(roots, "metadata/Boxes", 1, 0, 256, 224, False, num_val_sample_per_class=2)
    assert sorted(int(label) for _, label, _ in loaders["val"]) == [0, 0, 1, 1, 2, 2]
    assert next(iter(loaders["train"]))[0].shape == (1, 3, 224, 224)

    class Model(torch.nn.Module):
        def forward(self, images: Any, targets: Any, return_cam: bool) -> Any:
            index = round(float(images[0, 0].mean() * 0.229 + 0.485) * 255 / 16)
            return torch.from_numpy(RAW[index])[np.newaxis]

    computer = inference.CAMComputer(
        Model(), loaders["test"], "metadata/Boxes/test", None, [30, 50, 70], "CUB", "test", True, log_folder="log"
    )
    expected = expected_counts("Boxes", "raw").values()
    assert computer.compute_and_evaluate_cams() == [max(counts) * 100 / 16 for counts in expected]
    saved = [np.load(f"log/scoremaps/{image_id}.npy") for image_id in IDS]
    assert list(result_of("Boxes", saved).counts.values()) == list(expected)
    computer.model = lambda images, targets, return_cam: torch.full((1, 7, 7), torch.nan)
    with pytest.raises(ValueError, match="0.jpg is not finite"):
        computer.compute_and_evaluate_cams()


def test_torch_distributed_gives_the_global_result(torch: Any, tmp_path: Path) -> None:
    assert run(sys.executable, RANKS, "torch", tmp_path / "rendezvous").count("agrees") == 3


def test_mpi4py_gives_the_global_result() -> None:
    need(importlib.util.find_spec("mpi4py"), "mpi4py")
    assert run("mpirun", "-np", 5, sys.executable, RANKS, "mpi").count("agrees") == 5
