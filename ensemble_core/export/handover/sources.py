"""The modules of this package that a program needs, so that it can carry them with it."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
_BARE_PACKAGE = b'"""The parts of Ensemble Lab that predict.py needs."""\n'
"""In place of the package's own __init__.py, which would bring in the whole API."""


def needed_sources(modules: Iterable[str]) -> dict[str, bytes]:
    """By their paths, the files of these modules, of their packages, and of all that those import."""
    sources = {f"{_PACKAGE.name}/__init__.py": _BARE_PACKAGE}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        path = _file_of(module)
        if path and (name := path.relative_to(_PACKAGE.parent).as_posix()) not in sources:
            sources[name] = path.read_bytes()
            waiting += [module.rpartition(".")[0], *imported(sources[name])]
    return dict(sorted(sources.items()))


def imported(source: bytes) -> Iterator[str]:
    """The full name of everything that this source imports, be that a module or something in one."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names if alias.name.islower())


def _file_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    place = _PACKAGE.joinpath(*parts)
    files = (place / "__init__.py", place.with_suffix(".py")) if package == _PACKAGE.name else ()
    return next(filter(Path.is_file, files), None)
