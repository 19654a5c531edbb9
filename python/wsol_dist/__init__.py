"""Exact, fast scores for weakly-supervised object localization: MaxBoxAccV2, MaxBoxAcc and PxAP."""

from . import _native, compat
from ._errors import Error, InputError
from ._evaluator import Evaluator
from ._fetch import fetch_lists
from ._result import Comparison, Result, compare, load
from ._score import score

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
