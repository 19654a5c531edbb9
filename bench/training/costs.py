"""What the baselines of compare.py share."""

import resource
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

import torch


def in_precision(device: str, precision: str) -> AbstractContextManager[object]:
    """tf32 is PyTorch's default on a GPU, and applies to convolutions."""
    torch.backends.cudnn.allow_tf32 = precision != "fp32"
    # Without the cache, which would keep stale weights when the context spans several steps.
    return torch.autocast(device, torch.bfloat16, enabled=precision == "bf16", cache_enabled=False)


def cost_of(work: Callable[[], object], images: int) -> dict[str, float]:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return {
        "wall": (time.perf_counter() - wall) / images,
        "cpu": (time.process_time() - cpu) / images,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
