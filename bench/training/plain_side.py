"""A baseline for compare.py that needs only PyTorch: resnet50 `cam` under the reference's recipe.

That is PyTorch's default layout and cuDNN settings, SGD with Nesterov momentum at two rates, and a look at the loss
after each step. Unlike the reference's, the batch is already on the device. Prints one line of JSON.
"""

import argparse
import json

import torch
from costs import cost_of, in_precision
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
        self.shortcut = nn.Sequential(*normalised_convolution(inputs, 4 * width, 1, stride) if inputs != 4 * width else [])

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.branch(features).add_(self.shortcut(features)).relu_()


def stage(inputs: int, width: int, blocks: int, stride: int) -> nn.Module:
    return nn.Sequential(Bottleneck(inputs, width, stride), *(Bottleneck(4 * width, width, 1) for _ in range(blocks - 1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("precision")
    parser.add_argument("steps", type=int)
    parser.add_argument("--architecture", choices=["resnet50"], help="others need compare.py's --reference")
    parser.add_argument("--wsol_method", choices=["cam"], help="others need compare.py's --reference")
    parser.add_argument("--dataset_name", choices=["ILSVRC"])
    parser.add_argument("--batch_size", type=int, required=True)
    options = parser.parse_args()

    stem = [*normalised_convolution(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
    features = nn.Sequential(*stem, stage(64, 64, 3, 1), stage(256, 128, 4, 2), stage(512, 256, 6, 2))
    classifier = nn.Sequential(stage(1024, 512, 3, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(2048, 1000))
    network = nn.Sequential(features, classifier).to(options.device)
    rates = [{"params": features.parameters(), "lr": 1e-6}, {"params": classifier.parameters(), "lr": 1e-5}]
    optimiser = torch.optim.SGD(rates, momentum=0.9, weight_decay=1e-4, nesterov=True)
    images = torch.randn(options.batch_size, 3, 224, 224, device=options.device)
    labels = torch.arange(options.batch_size, device=options.device)

    def take_steps(count: int) -> None:
        for _ in range(count):
            with in_precision(options.device, options.precision):
                loss = nn.functional.cross_entropy(network(images), labels)
            loss.item()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    take_steps(5 if options.device == "cuda" else 1)
    print(json.dumps(cost_of(lambda: take_steps(options.steps), options.steps * options.batch_size)))


if __name__ == "__main__":
    main()
