"""Files that earlier releases wrote with their default settings."""

import importlib.util
from pathlib import Path

from support import CHECKOUT, need, run

import wsol_dist


def test_results_of_python_and_of_the_program_open_and_agree(tmp_path: Path) -> None:
    need(importlib.util.find_spec("h5py"), "h5py")
    run("tar", "-xf", CHECKOUT / "tests/released/defaults/265a406.tar.xz", "-C", tmp_path)
    of_python, of_program = (wsol_dist.load(tmp_path / f"results/{name}.json") for name in ("python", "test"))
    assert of_python.counts == of_program.counts
    assert len(of_python.outcomes) == len(of_program.outcomes) == of_python.images > 0
    assert wsol_dist.compare(of_python, of_program).difference == 0
