"""The modules of clovaai/wsolevaluation that scripts import, with the same names, arguments and numbers."""

import importlib
import sys
import warnings
from collections.abc import Iterable

import numpy as np

from .._errors import InputError

MODULES = ("util", "data_loaders", "evaluation", "inference")


def install(modules: Iterable[str] = MODULES) -> None:
    """Makes `import evaluation`, `data_loaders`, `inference` and `util` give these modules, or only those named.

    Call it before the first such import. It also brings back `numpy.float` and `numpy.int`, which the reference's users
    rely on and NumPy 1.24 removed.
    """
    names = [modules] if isinstance(modules, str) else list(modules)
    if unknown := set(names).difference(MODULES):
        raise InputError(f"there is no module {min(unknown)} to install; expected some of {', '.join(MODULES)}")
    for name in names:
        ours = importlib.import_module(f"{__name__}.{name}")
        if sys.modules.get(name, ours) is not ours:
            warnings.warn(f"{name} was imported before install(), so what was taken from it stays", stacklevel=2)
        sys.modules[name] = ours
    vars(np).setdefault("float", float)
    vars(np).setdefault("int", int)
