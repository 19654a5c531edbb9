import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from support import EXPECTED

import wsol_dist


@pytest.fixture
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The current folder, with a copy of the drawn datasets Boxes and Masks at the default roots."""
    for root in ("metadata", "dataset"):
        shutil.copytree(EXPECTED / root, tmp_path / root)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def installed() -> Iterator[None]:
    """The reference's module names, for one test."""
    wsol_dist.compat.install()
    yield
    for name in wsol_dist.compat.MODULES:
        del sys.modules[name]
    for alias in ("float", "int"):
        del vars(np)[alias]
