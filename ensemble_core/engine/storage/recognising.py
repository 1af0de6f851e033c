"""Telling a saved study from other files, without opening it."""

import io
import zipfile
from pathlib import Path

COLLECTION_MANIFEST = "collection.json"


def is_saved_study(source: Path | bytes) -> bool:
    """Whether it is meant as one, in any format. It may still be damaged."""
    return _holds(source, "study.json")


def is_saved_collection(source: Path | bytes) -> bool:
    """The same for a comparison over many tables."""
    return _holds(source, COLLECTION_MANIFEST)


def _holds(source: Path | bytes, name: str) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            return name in archive.namelist()
    except zipfile.BadZipFile, NotImplementedError, ValueError, OSError:
        return False
