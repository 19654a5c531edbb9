"""The reference's side of compare.py: drives its own Trainer, from a checkout, and prints one line of JSON.

Usage: reference_side.py CHECKOUT DEVICE PRECISION STEPS [the reference's flags]...
With 0 steps it times a validation pass.
"""

import contextlib
import importlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from costs import cost_of, in_precision


class NoiseLoader:
    """Stands in for the reference's training loader, so that only the steps are timed."""

    def __init__(self, batch_size: int, steps: int) -> None:
        self.batch = (torch.randn(batch_size, 3, 224, 224), torch.arange(batch_size), None)
        self.steps = steps

    def __iter__(self) -> Iterator[Any]:
        return iter([self.batch] * self.steps)

    def __len__(self) -> int:
        return 10  # The reference prints progress every tenth of this.


def measure(checkout: str, device: str, steps: int, flags: list[str]) -> dict[str, float]:
    vars(np).update(float=float, int=int)
    if device == "cpu":
        torch.Tensor.cuda = torch.nn.Module.cuda = lambda self: self
    sys.path.insert(0, checkout)
    sys.argv = ["main.py", "--pretrained", "FALSE", "--workers", "0", "--wsol_method", "cam", "--lr", "1e-6", *flags]
    reference: Any = importlib.import_module("main")
    if steps > 0:
        reference.get_data_loader = lambda **_: {}
    trainer = reference.Trainer()
    if steps == 0:
        trainer.evaluate(0, "val")
        return cost_of(lambda: trainer.evaluate(1, "val"), len(trainer.loaders["val"].dataset))
    trainer.loaders["train"] = NoiseLoader(trainer.args.batch_size, 5 if device == "cuda" else 1)
    trainer.train("train")
    trainer.loaders["train"].steps = steps
    return cost_of(lambda: trainer.train("train"), steps * trainer.args.batch_size)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), open(os.devnull, "w") as silence:
        with contextlib.redirect_stdout(silence), in_precision(sys.argv[2], sys.argv[3]):
            cost = measure(sys.argv[1], sys.argv[2], int(sys.argv[4]), sys.argv[5:])
        print(json.dumps(cost))
