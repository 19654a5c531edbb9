"""The networks of plain_side.py, with 1,000 classes, each with its optimiser.

One that `is_tuned` has channels-last weights and a fused optimiser.
"""

import importlib
import sys
import types

import torch
from torch import nn


def normalised_convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs)]


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            *normalised_convolution(inputs, width, 1),
            nn.ReLU(inplace=True),
            *normalised_convolution(width, width, 3, stride),
            nn.ReLU(inplace=True),
            *normalised_convolution(width, 4 * width, 1),
        )
        self.shortcut = nn.Sequential(
            *normalised_convolution(inputs, 4 * width, 1, stride) if inputs != 4 * width else []
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.branch(features).add_(self.shortcut(features)).relu_()


def stage(inputs: int, width: int, blocks: int, stride: int) -> nn.Module:
    return nn.Sequential(
        Bottleneck(inputs, width, stride), *(Bottleneck(4 * width, width, 1) for _ in range(blocks - 1))
    )


def place(network: nn.Module, device: str, is_tuned: bool) -> nn.Module:
    return network.to(device, memory_format=torch.channels_last if is_tuned else torch.preserve_format)


def resnet50(device: str, is_tuned: bool) -> tuple[nn.Module, torch.optim.Optimizer]:
    stem = [*normalised_convolution(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
    features = nn.Sequential(*stem, stage(64, 64, 3, 1), stage(256, 128, 4, 2), stage(512, 256, 6, 2))
    classifier = nn.Sequential(stage(1024, 512, 3, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(2048, 1000))
    network = place(nn.Sequential(features, classifier), device, is_tuned)
    rates = [{"params": features.parameters(), "lr": 1e-6}, {"params": classifier.parameters(), "lr": 1e-5}]
    return network, torch.optim.SGD(rates, momentum=0.9, weight_decay=1e-4, nesterov=True, fused=is_tuned or None)


def timm_cam(device: str) -> tuple[nn.Module, torch.optim.Optimizer]:
    """The module of timm_cam.py, as its author would train it without us."""
    sys.modules["wsol_dist"] = module = types.ModuleType("wsol_dist")
    vars(module)["Method"] = nn.Module
    network = importlib.import_module("timm_cam").TimmCam(1000).to(device)
    network.register_forward_hook(lambda _, __, output: output["logits"])
    return network, torch.optim.SGD(network.parameters(), lr=1e-6, momentum=0.9, weight_decay=1e-4, nesterov=True)


class DeitSmall(nn.Module):
    """With fused attention, and TS-CAM's head or the class token's."""

    def __init__(self, has_patch_head: bool) -> None:
        super().__init__()
        self.has_patch_head = has_patch_head
        self.embedding = nn.Conv2d(3, 384, 16, 16)
        self.class_token = nn.Parameter(torch.zeros(1, 1, 384))
        self.positions = nn.Parameter(torch.randn(1, 197, 384) * 0.02)
        self.blocks = nn.Sequential(*(Block(384, 6) for _ in range(12)), nn.LayerNorm(384))
        self.head = nn.Conv2d(384, 1000, 3, padding=1) if has_patch_head else nn.Linear(384, 1000)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        patches = self.embedding(images).flatten(2).transpose(1, 2)
        tokens = self.blocks(torch.cat([self.class_token.expand(len(images), -1, -1), patches], 1) + self.positions)
        if not self.has_patch_head:
            return self.head(tokens[:, 0])
        return self.head(tokens[:, 1:].transpose(1, 2).unflatten(2, (14, 14))).mean((2, 3))


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.to_heads = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.from_heads = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        queries, keys, values = self.to_heads(tokens).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values)
        tokens = tokens + self.from_heads(attended.transpose(1, 2).flatten(2))
        return tokens + self.mlp(tokens)


def deit_small(device: str, method: str, is_tuned: bool) -> tuple[nn.Module, torch.optim.Optimizer]:
    network = place(DeitSmall(has_patch_head=method == "tscam"), device, is_tuned)
    return network, torch.optim.AdamW(network.parameters(), lr=1e-6, fused=is_tuned or None)
