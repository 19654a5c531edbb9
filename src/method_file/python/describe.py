"""Run by the user's Python. Prints as JSON what the program must know before it loads that Python into itself."""

import sys

del sys.path[0]  # The current folder, from which nothing may be imported.

import importlib.util  # noqa: E402
import json  # noqa: E402
import runpy  # noqa: E402
import sysconfig  # noqa: E402
from pathlib import Path  # noqa: E402

folders = [Path(sys.base_prefix) / "lib", Path(sysconfig.get_config_var("LIBDIR"))]
pattern = f"libpython{sysconfig.get_config_var('LDVERSION')}.so*"
library = next((path for folder in folders for path in folder.glob(pattern)), "")
facts = {"executable": sys.executable, "library": str(library), "torch_version": "", "torch_library": ""}
torch = importlib.util.find_spec("torch")
if torch is not None and torch.origin is not None:
    facts["torch_version"] = runpy.run_path(str(Path(torch.origin).with_name("version.py")))["__version__"]
    facts["torch_library"] = str(Path(torch.origin).with_name("lib") / "libtorch_cpu.so")
print(json.dumps(facts))
