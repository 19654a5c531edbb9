"""The probe's whole commands, beside the bare forward passes of its trunk in PyTorch, all in fp32 on one thread.

Ours are timed as whole processes by their CPU time, from unpacked images to the written result. The baseline is only
the network's time on tensors that are ready, at the better of two batch sizes, for one pass over each image. It is
timed on some images and scaled, since every image costs the same. It needs the package timm.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import timm
import torch


def baseline_seconds_per_image() -> float:
    trunk = timm.create_model("vit_small_patch14_dinov2", img_size=224).eval()
    images = torch.randn(32, 3, 224, 224)
    seconds = []
    with torch.inference_mode():
        trunk.forward_features(images[:4])
        for batch_size in (4, 32):
            start = time.process_time()
            for batch in images.split(batch_size):
                trunk.forward_features(batch)
            seconds.append(time.process_time() - start)
    return min(seconds) / len(images)


def seconds_of(command: list[str], folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run([*command, "--device=cpu", "--workers=1"], cwd=folder, env=environment, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, type=Path, help="the built wsol_dist")
    parser.add_argument("--sample", required=True, type=Path, help="a folder with dataset/ and metadata/")
    parser.add_argument("--dataset", default="CUB", help="the one to fit and test on")
    parser.add_argument("--photos", required=True, type=Path, help="a folder to predict on")
    parser.add_argument("--keep", help="a folder to work in, which keeps the results")
    options = parser.parse_args()
    torch.set_num_threads(1)
    program, sample = str(options.program.resolve()), options.sample.resolve()
    lists = (sample / "metadata" / options.dataset).glob("*/image_ids.txt")
    listed = sum(len(path.read_text().splitlines()) for path in lists)

    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or temporary
        roots = [f"--data_root={sample}/dataset", f"--metadata_root={sample}/metadata"]
        training = seconds_of([program, f"--dataset={options.dataset}", "--wsol_method=probe", *roots], folder)
        per_image = baseline_seconds_per_image()
        photos = f"--images={options.photos.resolve()}"
        predicting = seconds_of([program, "predict", photos, "--output=boxes.json"], folder)
        predicted = len(json.loads(Path(folder, "boxes.json").read_text())["images"])
    for name, seconds, images in (("fit and test", training, listed), ("predict", predicting, predicted)):
        baseline = per_image * images
        print(f"{name:12}  {images} images  {seconds:6.1f} s  PyTorch {baseline:6.1f} s  {seconds / baseline:.2f}x")


if __name__ == "__main__":
    main()
