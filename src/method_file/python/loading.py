"""Runs a method file, and finds its method."""

import importlib.util
import inspect
import re
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from _wsol_network import Refusal

import wsol_dist

MODULE_NAME = "wsol_method_file"


def load_class(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))  # As for a script, so that it can import the files beside it.
    sys.dont_write_bytecode = True  # Bytecode is matched to its source by the second, so it could miss an edit.
    specification = importlib.util.spec_from_loader(MODULE_NAME, SourceFileLoader(MODULE_NAME, str(path)))
    assert specification is not None and specification.loader is not None
    module = sys.modules[MODULE_NAME] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)

    classes = {value for value in vars(module).values() if isinstance(value, type) and value.__module__ == MODULE_NAME}
    methods = [one for one in classes if issubclass(one, wsol_dist.Method)]
    leaves = [one for one in methods if not any(other is not one and issubclass(other, one) for other in methods)]
    if len(leaves) != 1:
        names = ", ".join(sorted(one.__name__ for one in leaves)) or "none"
        raise Refusal(f"{path} must define one subclass of wsol_dist.Method, and it has: {names}")
    check_class(leaves[0])
    return leaves[0]


def check_class(method: Any) -> None:
    name = method.__name__
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
        raise Refusal(f"the class {name} names flags and folders, so it may have only ASCII letters, digits and _")
    if method.forward is wsol_dist.Method.forward:
        raise Refusal(f"{name} has no forward")
    for setting, default in method.settings.items():
        if not re.fullmatch("[a-z][a-z0-9_]*", str(setting)) or type(default) not in (bool, int, float, str):
            raise Refusal(f"{name}.settings must give names in lower case a bool, int, float or str; see {setting!r}")
    for setting, line in method.space.items():
        if setting not in method.settings or not isinstance(line, str):
            raise Refusal(f'{name}.space must give names of its settings a line such as "uniform 0 1"; see {setting!r}')
    try:
        inspect.signature(method).bind(1, **method.settings)
    except TypeError as error:
        raise Refusal(f"{name}.__init__ must take the number of classes, and then its settings: {error}") from None


def files_beside(path: Path) -> list[str]:
    """Those that have been imported from the method file's folder, or from packages in it. They are part of it."""
    files = set()
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if module is not None else None
        top = path.parent / name.partition(".")[0]
        if name != MODULE_NAME and isinstance(file, str) and (Path(file).is_relative_to(top) or file == f"{top}.py"):
            files.add(file)
    return sorted(files)
