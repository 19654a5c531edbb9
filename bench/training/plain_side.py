"""A baseline for compare.py that needs only PyTorch: resnet50 `cam`, and deit_small `cam` and `tscam`.

It follows the reference's recipe: PyTorch's default layout and cuDNN settings, and a look at the loss after each step.
Unlike the reference's, the batch is already on the device. With --compiled it is as fast as a user can make it:
torch.compile, channels-last, a fused optimiser, cuDNN's search, and no look at the loss. Prints one line of JSON.
"""

import argparse
import json

import torch
from costs import cost_of, in_precision
from plain_networks import deit_small, resnet50, timm_cam
from torch import nn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("precision")
    parser.add_argument("steps", type=int)
    parser.add_argument(
        "--architecture", choices=["resnet50", "deit_small"], help="others need compare.py's --reference"
    )
    parser.add_argument(
        "--wsol_method", choices=["cam", "tscam", "timmcam"], help="others need compare.py's --reference"
    )
    parser.add_argument("--dataset_name", choices=["ILSVRC"])
    parser.add_argument("--batch_size", type=int, required=True)
    parser.add_argument("--compiled", action="store_true")
    options = parser.parse_args()

    if options.wsol_method == "timmcam":
        network, optimiser = timm_cam(options.device)
    elif options.architecture == "resnet50":
        network, optimiser = resnet50(options.device, options.compiled)
    else:
        network, optimiser = deit_small(options.device, options.wsol_method, options.compiled)
    images = torch.randn(options.batch_size, 3, 224, 224, device=options.device)
    labels = torch.arange(options.batch_size, device=options.device)

    def batch_loss() -> torch.Tensor:
        return nn.functional.cross_entropy(network(images), labels)

    if options.compiled:
        images = images.contiguous(memory_format=torch.channels_last)
        torch.backends.cudnn.benchmark = True
        torch.backends.cuda.matmul.allow_tf32 = options.precision == "tf32"
    compute_loss = torch.compile(batch_loss) if options.compiled else batch_loss

    def take_steps(count: int) -> None:
        for _ in range(count):
            with in_precision(options.device, options.precision):
                loss = compute_loss()
            if not options.compiled:
                loss.item()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    take_steps(5 if options.device == "cuda" else 1)
    print(json.dumps(cost_of(lambda: take_steps(options.steps), options.steps * options.batch_size)))


if __name__ == "__main__":
    main()
