"""Training and validation speed as ratios to the reference's own code, measured in one run.

On a CPU each side gets one thread and is timed by its CPU time; on a GPU, and in the `scaling` case, by the clock.
Cases are ARCHITECTURE-METHOD, the same with -bf16, `validation` (needs --sample) and `scaling` (needs two idle cores).
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PAIRS = [
    f"{architecture}-{method}"
    for architecture in ("resnet50", "vgg16", "inception_v3")
    for method in ("cam", "has", "acol", "spg", "adl", "cutmix")
]
Cost = dict[str, float]


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.clock = "cpu" if options.device == "cpu" else "wall"
        self.steps = str(options.steps or (2 if options.device == "cpu" else 30))
        self.reference_costs: dict[tuple[str, ...], Cost] = {}

    def run(self, command: list[str]) -> Cost:
        threads = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
        environment = os.environ | (threads if self.options.device == "cpu" else {})
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        return json.loads(output.splitlines()[-1])

    def ours(self, flags: list[str], launcher: tuple[str, ...] = ()) -> Cost:
        return self.run(
            [*launcher, self.options.program, "--device", self.options.device, "--steps", self.steps, *flags]
        )

    def reference(self, steps: str, flags: list[str]) -> Cost:
        key = (steps, *flags)
        if key not in self.reference_costs:
            script = str(Path(__file__).with_name("reference_side.py"))
            checkout = os.path.abspath(self.options.reference)
            self.reference_costs[key] = self.run([sys.executable, script, checkout, self.options.device, *key])
        return self.reference_costs[key]

    def training(self, case: str) -> tuple[Cost, Cost]:
        architecture, method, *precision = case.split("-")
        flags = ["--architecture", architecture, "--wsol_method", method, "--batch_size", str(self.options.batch_size)]
        baseline = self.reference(self.steps, [*flags, "--dataset_name", "ILSVRC"])
        return baseline, self.ours([*flags, "--precision", *(precision or ["fp32"])])

    def validation(self) -> tuple[Cost, Cost]:
        sample = Path(self.options.sample).resolve()
        flags = ["--dataset_name", "CUB", "--architecture", "resnet50", "--data_root", str(sample / "dataset")]
        flags += ["--metadata_root", str(sample / "metadata")]
        with tempfile.TemporaryDirectory() as shards:
            return self.reference("0", flags), self.ours([*flags, "--validation", "--shard_root", shards])

    def scaling(self) -> tuple[Cost, Cost]:
        """The baseline here is our own single rank."""
        flags = ["--precision", "fp32", "--batch_size"]
        one = self.ours([*flags, str(self.options.batch_size)])
        return one, self.ours([*flags, str(2 * self.options.batch_size)], ("mpirun", "-np", "2"))

    def report(self, case: str) -> str:
        special = {"validation": self.validation, "scaling": self.scaling}
        baseline, ours = special[case]() if case in special else self.training(case)
        clock = "wall" if case == "scaling" else self.clock
        times = f"{1000 * baseline[clock]:>12.1f}{1000 * ours[clock]:>10.1f}{baseline[clock] / ours[clock]:>9.2f}x"
        return f"{case:<22}{times}{baseline['megabytes']:>13.0f}{ours['megabytes']:>9.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="the built training_bench")
    parser.add_argument("--reference", required=True, help="a checkout of clovaai/wsolevaluation")
    parser.add_argument("--sample", help="a folder with dataset/CUB and metadata/CUB, for the validation case")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--batch_size", type=int, default=32)
    parser.add_argument("--steps", type=int, help="timed steps, after warming up (default: 2 on a CPU, 30 on a GPU)")
    parser.add_argument("--cases", nargs="+", default=["resnet50-cam-bf16", *PAIRS])
    options = parser.parse_args()
    if "validation" in options.cases and not options.sample:
        parser.error("the validation case needs --sample")
    benchmark = Benchmark(options)
    print(f"{'ms an image':<22}{'baseline':>12}{'ours':>10}{'speed':>10}{'baseline MB':>13}{'our MB':>9}")
    for case in options.cases:
        print(benchmark.report(case), flush=True)


if __name__ == "__main__":
    main()
