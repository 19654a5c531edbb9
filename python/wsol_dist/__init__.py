"""Exact, fast scores for weakly-supervised object localization: MaxBoxAccV2, MaxBoxAcc and PxAP."""

from typing import TYPE_CHECKING

from . import _native, compat
from ._errors import Error, InputError
from ._evaluator import Evaluator
from ._fetch import fetch_lists
from ._result import Comparison, Result, compare, load
from ._score import score

if TYPE_CHECKING:
    from ._method import Method as Method

__version__: str = _native.version
__all__ = [
    "Comparison",
    "Error",
    "Evaluator",
    "InputError",
    "Result",
    "compare",
    "compat",
    "fetch_lists",
    "load",
    "score",
]


def __getattr__(name: str) -> object:
    """Method needs PyTorch, which nothing else here does."""
    if name != "Method":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._method import Method

    return Method
