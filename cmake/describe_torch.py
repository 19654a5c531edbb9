"""Prints facts about the PyTorch that this Python would import, without importing it, which takes seconds.

Usage: describe_torch.py FACT...    where each is folder, version, cuda or cuda_includes, and gets a line
"""

import importlib.util
import os
import runpy
import sys
from pathlib import Path


def cuda_includes(torch_folder: Path) -> list[Path]:
    """Where NVIDIA's headers may be: in the wheels beside PyTorch, in its conda environment, or in loaded modules."""
    roots = sorted(torch_folder.parent.glob("nvidia/*"))
    if not roots:
        roots = [Path(os.environ[name]) for name in ("CUDA_HOME", "NCCL_ROOT", "EBROOTNCCL") if name in os.environ]
        roots += [Path(sys.prefix) / "targets/x86_64-linux", Path(sys.prefix), Path("/usr/local/cuda"), Path("/usr")]
    return [root / "include" for root in roots if (root / "include").is_dir()]


def main() -> None:
    specification = importlib.util.find_spec("torch")
    if specification is None or specification.origin is None:
        sys.exit(f"error: {sys.executable} has no PyTorch")
    folder = Path(specification.origin).parent
    build = runpy.run_path(str(folder / "version.py"))
    facts = {
        "folder": str(folder),
        "version": build["__version__"],
        "cuda": build["cuda"] or "",
        "cuda_includes": ";".join(map(str, cuda_includes(folder))),
    }
    for name in sys.argv[1:]:
        print(facts[name])


if __name__ == "__main__":
    main()
