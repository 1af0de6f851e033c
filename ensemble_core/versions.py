"""The versions that a study's numbers depend on."""

import contextlib
import sys
from functools import cache
from importlib import metadata

VERSION = "0.2.0"
_LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "scikit-learn": "sklearn",
    "xgboost": "xgboost",
    "xgboost-cpu": "xgboost",
    "lightgbm": "lightgbm",
    "catboost": "catboost",
    "scikit-learn-intelex": "daal4py",
}
"""Each package, and the module that is imported from it."""


@cache
def library_versions() -> dict[str, str]:
    """Of what is installed."""
    versions = {"ensemble-lab": VERSION, "Python": "{}.{}".format(*sys.version_info)}
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def loaded_versions() -> dict[str, str]:
    """Of what this process has imported: a library that is installed may still fail to load."""
    installed = library_versions().items()
    return {name: version for name, version in installed if name not in _LIBRARIES or sys.modules.get(_LIBRARIES[name])}


def are_installed(versions: dict[str, str]) -> bool:
    """Whether these are the versions that this computer has now."""
    return versions.items() <= library_versions().items()
