"""The libraries that a handed-over model needs, at the versions that it was made with."""

from collections.abc import Mapping
from importlib import metadata

_ALWAYS = (
    "chardet",
    "numpy",
    "pandas",
    "pyarrow",
    "python-calamine",
    "scikit-learn",
    "scipy",
    "threadpoolctl",
    "xlsxwriter",
)
"""For reading, encoding and writing rows."""
_PACKAGE_OF = {"sklearn": "scikit-learn"}
"""Any other library is imported under the name that it is installed by."""


def requirements(libraries: Mapping[str, str]) -> str:
    """The text of requirements.txt. The model's own `libraries` may be a cluster's, and not this computer's."""
    versions = {package: metadata.version(package) for package in _ALWAYS}
    versions |= {_PACKAGE_OF.get(module, module): version for module, version in libraries.items()}
    return "".join(f"{line}\n" for package in sorted(versions) for line in _pins(package, versions[package]))


def _pins(package: str, version: str) -> list[str]:
    """XGBoost's small build does not exist for a Mac."""
    if package != "xgboost":
        return [f"{package}=={version}"]
    return [f"xgboost-cpu=={version}; sys_platform != 'darwin'", f"xgboost=={version}; sys_platform == 'darwin'"]
