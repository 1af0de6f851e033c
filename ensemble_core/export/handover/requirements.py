"""The libraries that a handed-over model needs, at the versions that it was made with."""

from collections.abc import Collection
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


def requirements(modules: Collection[str]) -> str:
    """The text of requirements.txt for a model made of these modules."""
    packages = {*_ALWAYS, *(_PACKAGE_OF.get(module, module) for module in modules if not module.startswith("_"))}
    return "".join(f"{line}\n" for package in sorted(packages) for line in _pins(package))


def _pins(package: str) -> list[str]:
    if package != "xgboost":
        return [f"{package}=={metadata.version(package)}"]
    try:
        version = metadata.version("xgboost-cpu")
    except metadata.PackageNotFoundError:
        version = metadata.version("xgboost")
    return [f"xgboost-cpu=={version}; sys_platform != 'darwin'", f"xgboost=={version}; sys_platform == 'darwin'"]
