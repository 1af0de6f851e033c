"""The versions that a study's numbers depend on."""

import contextlib
import sys
from functools import cache
from importlib import metadata

VERSION = "0.1.0"
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "xgboost", "xgboost-cpu", "lightgbm", "scikit-learn-intelex")


@cache
def library_versions() -> dict[str, str]:
    versions = {"ensemble-lab": VERSION, "Python": "{}.{}".format(*sys.version_info)}
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
