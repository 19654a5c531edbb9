"""The first code that the program's own Python runs. It makes modules of the files that are built into the program."""

import importlib.util
import os
import sys
import types


def make_module(name: str, source: str) -> types.ModuleType:
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, f"<wsol_dist>/{name}.py", "exec"), module.__dict__)
    return module


def start(sources: dict[str, str], is_speaker: bool) -> None:
    if is_speaker:
        sys.stdout = os.fdopen(1, "w", buffering=1, closefd=False)  # Nothing flushes it when the program ends.
    else:
        sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        sys.breakpointhook = lambda *_, **__: None

    # A method file can import wsol_dist whether or not the package is installed.
    is_installed = importlib.util.find_spec("wsol_dist") is not None
    package = importlib.import_module("wsol_dist") if is_installed else make_module("wsol_dist", "")
    vars(package)["Method"] = make_module("wsol_dist._method", sources["_method.py"]).Method
    for name in ("whole_batch", "network", "loading", "bridge"):
        make_module(f"_wsol_{name}", sources[f"{name}.py"])
