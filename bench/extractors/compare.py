"""From images to MaxBoxAccV2 with Grad-CAM, beside pytorch-grad-cam followed by the reference's evaluator.

Both sides get one thread and are timed by their CPU time, ours as a whole process that starts from unpacked images.
The baseline's imports and loading are left out of its time. It needs the packages timm and grad-cam.
"""

import argparse
import importlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from pytorch_grad_cam import GradCAM
from pytorch_grad_cam.utils.model_targets import ClassifierOutputTarget


def run_baseline(options: argparse.Namespace) -> tuple[float, float]:
    """Returns the seconds taken and the score."""
    vars(np).update(float=float, int=int)
    sys.path.insert(0, options.reference)
    loaders: Any = importlib.import_module("data_loaders")
    evaluation: Any = importlib.import_module("evaluation")
    network = timm.create_model(f"hf_hub:{options.weights}", pretrained=True).eval()
    for module in network.layer4[0].modules():  # The benchmark's 14x14 maps.
        if isinstance(module, torch.nn.Conv2d):
            module.stride = (1, 1)
    extractor = GradCAM(network, [network.layer4])
    lists = options.sample / "metadata/ILSVRC/test"
    transform = loaders.transforms.Compose(
        [
            loaders.transforms.Resize((224, 224)),
            loaders.transforms.ToTensor(),
            loaders.transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
        ]
    )

    start = time.process_time()
    images = loaders.WSOLImageLabelDataset(options.sample / "dataset/ILSVRC", lists, transform, proxy=False)
    evaluator = evaluation.BoxEvaluator(
        metadata=loaders.configure_metadata(lists),
        dataset_name="ILSVRC",
        split="test",
        cam_threshold_list=list(np.arange(0, 1, 0.001)),
        iou_threshold_list=[30, 50, 70],
        mask_root=None,
        multi_contour_eval=True,
    )
    for batch, labels, ids in torch.utils.data.DataLoader(images, batch_size=32):
        maps = extractor(batch, [ClassifierOutputTarget(label) for label in labels.tolist()])
        for score_map, image_id in zip(maps, ids, strict=True):
            evaluator.accumulate(score_map.astype(float), image_id)
    score = float(np.mean(evaluator.compute()))
    return time.process_time() - start, score


def run_ours(options: argparse.Namespace) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        flags = {
            "dataset": "ILSVRC",
            "data_root": options.sample / "dataset",
            "metadata_root": options.sample / "metadata",
            "shard_root": folder,
            "architecture": options.architecture,
            "pretrained_path": options.weights,
            "extractor": "gradcam",
            "device": "cpu",
            "workers": 1,
            "output": f"{folder}/result.json",
        }
        command = [options.program, "evaluate", *(f"--{name}={value}" for name, value in flags.items())]
        subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, stdout=subprocess.DEVNULL, check=True)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, json.loads(Path(folder, "result.json").read_text())["localization"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="the built wsol_dist")
    parser.add_argument("--reference", required=True, help="a checkout of clovaai/wsolevaluation")
    parser.add_argument("--sample", required=True, type=Path, help="a folder with dataset/ILSVRC and metadata/ILSVRC")
    parser.add_argument("--architecture", default="resnet18")
    parser.add_argument("--weights", default="timm/resnet18.a1_in1k")
    options = parser.parse_args()
    torch.set_num_threads(1)
    our_seconds, our_score = run_ours(options)
    their_seconds, their_score = run_baseline(options)
    print(f"baseline  {their_seconds:7.1f} s  MaxBoxAccV2 {their_score:.2f}")
    print(
        f"ours      {our_seconds:7.1f} s  MaxBoxAccV2 {our_score:.2f}  {their_seconds / our_seconds:.2f} times as fast"
    )


if __name__ == "__main__":
    main()
