"""Writing files whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ensemble_core.errors import InputError

DRAFT_PREFIX = ".writing-"


def check_writable(path: str | Path) -> None:
    """Refuse now, and not after an hour of fits."""
    path = Path(path)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
        if path.exists():
            _check_replaceable(path)
        with _draft_beside(path.resolve()):
            pass
    except OSError as error:
        raise _refusal(path, error) from None


def write_atomically(path: str | Path, content: bytes) -> None:
    """If this fails, whatever was at the path is still there."""
    target = Path(path).resolve()
    try:
        with _draft_beside(target) as draft:
            if target.exists():
                _check_replaceable(Path(path))
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            draft.write_bytes(content)
            draft.replace(target)
    except OSError as error:
        raise _refusal(Path(path), error) from None


def same_file(first: str | Path, second: str | Path) -> bool:
    """Also through a link, or in another letter case where the disk ignores case. Neither need exist."""
    try:
        return Path(first).samefile(second)
    except OSError:
        return Path(first).resolve() == Path(second).resolve()


def _check_replaceable(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Give the name of a file.")
    if not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only. Choose another name.")
    try:
        path.open("r+b").close()
    except PermissionError:  # how Windows answers while a program has the file open
        raise InputError(
            f"{path} is locked. If it is open in Excel or another program, close it; or choose another name."
        ) from None


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    """Not `tempfile`: on Windows it retries without end in a forbidden folder, and only the owner may open
    a file that is moved out of one of its folders."""
    draft = target.parent / f"{DRAFT_PREFIX}{secrets.token_hex(8)}"
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _refusal(path: Path, error: OSError) -> InputError:
    return InputError(f"{path} cannot be written: {error.strerror}. Choose another place.")
