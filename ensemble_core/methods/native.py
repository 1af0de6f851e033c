"""Compiled libraries that a machine may lack, or be unable to load."""

import importlib
from functools import cache
from typing import Any


@cache
def load(name: str) -> Any:
    """The module, or None. A missing shared library raises OSError or the module's own error."""
    try:
        return importlib.import_module(name)
    except Exception:
        return None
