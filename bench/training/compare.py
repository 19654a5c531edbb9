"""Training and validation speed as ratios to PyTorch, measured in one run.

The baseline is the reference's own code if --reference names a checkout. Otherwise it is plain PyTorch, which has
resnet50-cam, deit_small-cam and deit_small-tscam. Each case is compared with the baseline in the same precision, and in
the recipe's own, which is tf32 on a GPU and fp32 on a CPU. On a CPU each side gets one thread and is timed by its CPU
time; on a GPU, and in the `scaling` case, by the clock.

Cases are ARCHITECTURE-METHOD, the same with -tf32 or -bf16, `validation` (needs --reference and --sample), `scaling`
(needs two idle cores or GPUs) and `data_wait`. A case of plain PyTorch that ends in -compiled is compared with
torch.compile, channels-last and a fused optimiser. That needs a C++ compiler, and takes minutes the first time.
resnet50-timmcam is a --method_file beside the same module in a plain loop, and needs timm.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

PAIRS = [
    f"{architecture}-{method}"
    for architecture in ("resnet50", "vgg16", "inception_v3")
    for method in ("cam", "has", "acol", "spg", "adl", "cutmix")
]
Cost = dict[str, float]


class Comparison(NamedTuple):
    alike: Cost
    recipe: Cost
    ours: Cost


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.clock = "cpu" if options.device == "cpu" else "wall"
        self.steps = str(options.steps or (2 if options.device == "cpu" else 100))
        self.baseline_costs: dict[tuple[str, ...], Cost] = {}

    def run(self, command: list[str]) -> Cost:
        threads = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
        environment = os.environ | {"WSOL_PYTHON": sys.executable} | (threads if self.options.device == "cpu" else {})
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        return json.loads(output.splitlines()[-1])

    def ours(self, flags: list[str], launcher: tuple[str, ...] = ()) -> Cost:
        return self.run(
            [*launcher, self.options.program, "--device", self.options.device, "--steps", self.steps, *flags]
        )

    def baseline(self, precision: str, steps: str, flags: list[str]) -> Cost:
        key = (self.options.device, precision, steps, *flags)
        if key not in self.baseline_costs:
            script = [str(Path(__file__).with_name("plain_side.py"))]
            if self.options.reference and not {"--compiled", "timmcam"} & set(flags):
                script = [str(Path(__file__).with_name("reference_side.py")), os.path.abspath(self.options.reference)]
            self.baseline_costs[key] = self.run([sys.executable, "-B", *script, *key])
        return self.baseline_costs[key]

    def training(self, case: str) -> Comparison:
        architecture, method, precision = [*case.removesuffix("-compiled").split("-"), "fp32"][:3]
        flags = ["--architecture", architecture, "--wsol_method", method, "--batch_size", str(self.options.batch_size)]
        their_flags = [*flags, "--dataset_name", "ILSVRC", *(["--compiled"] if case.endswith("-compiled") else [])]
        if architecture.startswith("deit"):
            flags += ["--optimizer", "adamw"]
        if method == "timmcam":
            flags += ["--method_file", str(Path(__file__).with_name("timm_cam.py"))]
        return Comparison(
            alike=self.baseline(precision, self.steps, their_flags),
            recipe=self.baseline("tf32" if self.options.device == "cuda" else "fp32", self.steps, their_flags),
            ours=self.ours([*flags, "--precision", precision]),
        )

    def validation(self) -> Comparison:
        sample = Path(self.options.sample).resolve()
        flags = ["--dataset_name", "CUB", "--architecture", "resnet50", "--data_root", str(sample / "dataset")]
        flags += ["--metadata_root", str(sample / "metadata")]
        baseline = self.baseline("fp32", "0", flags)
        with tempfile.TemporaryDirectory() as shards:
            return Comparison(baseline, baseline, self.ours([*flags, "--validation", "--shard_root", shards]))

    def scaling(self) -> Comparison:
        """The baseline here is our own single rank."""
        flags = ["--precision", "fp32", "--norm_group_size", str(self.options.batch_size), "--batch_size"]
        one = self.ours([*flags, str(self.options.batch_size)])
        return Comparison(one, one, self.ours([*flags, str(2 * self.options.batch_size)], ("mpirun", "-np", "2")))

    def data_wait(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            cost = self.ours(["--batch_size", str(self.options.batch_size), "--loader_folder", folder])
        return (
            f"{1 / cost['wall']:.1f} images/s from resized shards, waiting for them {cost['waiting']:.1%} of the time"
        )

    def report(self, case: str) -> str:
        if case == "data_wait":
            return f"{case:<32}{self.data_wait()}"
        special = {"validation": self.validation, "scaling": self.scaling}
        alike, recipe, ours = special[case]() if case in special else self.training(case)
        clock = "wall" if case == "scaling" else self.clock
        times = f"{1000 * alike[clock]:>10.2f}{1000 * ours[clock]:>10.2f}"
        ratios = f"{alike[clock] / ours[clock]:>9.2f}x{recipe[clock] / ours[clock]:>12.2f}x"
        return f"{case:<32}{times}{ratios}{alike['megabytes']:>13.0f}{ours['megabytes']:>9.0f}"


def default_cases(device: str, has_reference: bool) -> list[str]:
    has_bf16 = device == "cuda" or "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    precisions = ["", *(["-tf32"] if device == "cuda" else []), *(["-bf16"] if has_bf16 else [])]
    compiled = [f"{pair}{suffix}-compiled" for pair in ("resnet50-cam", "deit_small-tscam") for suffix in precisions]
    in_python = [f"resnet50-timmcam{suffix}" for suffix in precisions] if importlib.util.find_spec("timm") else []
    if has_reference:
        return ["resnet50-cam-bf16", *PAIRS, *compiled, *in_python]
    return [*(f"resnet50-cam{suffix}" for suffix in precisions), *compiled, *in_python, "data_wait"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", required=True, help="the built training_bench")
    parser.add_argument("--reference", help="a checkout of clovaai/wsolevaluation")
    parser.add_argument("--sample", help="a folder with dataset/CUB and metadata/CUB, for the validation case")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--batch_size", type=int, default=32)
    parser.add_argument("--steps", type=int, help="timed steps, after warming up (default: 2 on a CPU, 100 on a GPU)")
    parser.add_argument("--cases", nargs="+")
    options = parser.parse_args()
    cases = options.cases or default_cases(options.device, bool(options.reference))
    if "validation" in cases and not (options.sample and options.reference):
        parser.error("the validation case needs --reference and --sample")
    benchmark = Benchmark(options)
    ratios = f"{'speed':>10}{'over recipe':>13}"
    print(f"{'ms an image':<32}{'baseline':>10}{'ours':>10}{ratios}{'baseline MB':>13}{'our MB':>9}")
    for case in cases:
        print(benchmark.report(case), flush=True)


if __name__ == "__main__":
    main()
