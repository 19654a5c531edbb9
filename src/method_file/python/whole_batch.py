"""Makes batch norm and dropout behave as on one rank, by replacing the functions that every such layer calls."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
import torch.nn.functional as functional


@dataclass
class Step:
    images: int
    """That this rank holds. A rank with none is given one stand-in, which counts for nothing."""
    is_alone: bool
    """Whether PyTorch's own batch norm would see just the images that share their statistics."""
    dropouts: dict[int, int] = field(default_factory=dict)


step: Step | None = None
plain_batch_norm = functional.batch_norm


def batch_norm(
    input: torch.Tensor,
    running_mean: torch.Tensor | None,
    running_var: torch.Tensor | None,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> torch.Tensor:
    if step is None or step.is_alone or not training:
        return plain_batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)
    rows, channels = input.shape[:2]
    images = max(step.images, 1)
    if rows % images != 0:
        raise ValueError(f"batch norm was given {rows} rows for {images} images; across ranks each needs equally many")

    def or_constant(vector: torch.Tensor | None, value: float) -> torch.Tensor:
        wide = torch.promote_types(input.dtype, torch.float32)
        return input.new_full([channels], value, dtype=wide) if vector is None else vector

    is_as_images = input.dim() == 4 and rows == images
    by_image = input if is_as_images else input.reshape(images, rows // images, channels, -1).transpose(1, 2)
    state = or_constant(weight, 1), or_constant(bias, 0), or_constant(running_mean, 0), or_constant(running_var, 1)
    output = torch.ops.wsol.batch_norm(by_image[: step.images], *state, momentum, eps)
    if step.images == 0:
        return input + output.sum()  # Adds nothing, and makes the backward pass join the other ranks' too.
    return output if is_as_images else output.transpose(1, 2).reshape(input.shape)


def dropout(
    plain: Any,
    drops_channels: bool,
    input: torch.Tensor,
    p: float = 0.5,
    training: bool = True,
    inplace: bool = False,
) -> torch.Tensor:
    if step is None or not training or not 0 < p < 1 or input.dim() == 0 or len(input) != step.images:
        return plain(input, p, training, inplace)
    # A layer that is run again to save memory repeats this draw, and so gets the same mask.
    call = step.dropouts.setdefault(int(torch.randint(2**62, [], device="cpu")), len(step.dropouts))
    shape = [*input.shape[:2], *[1] * (input.dim() - 2)] if drops_channels else list(input.shape)
    noise = torch.ops.wsol.sample_noise(input, math.prod(shape[1:]), call).view(shape)
    factors = (noise >= min(round(p * 2**16), 2**16 - 1) - 2**15).to(input.dtype).div_(1 - p)
    return input.mul_(factors) if inplace else input * factors


functional.batch_norm = batch_norm
for name in ("dropout", "dropout1d", "dropout2d", "dropout3d"):
    setattr(functional, name, partial(dropout, getattr(functional, name), name != "dropout"))
