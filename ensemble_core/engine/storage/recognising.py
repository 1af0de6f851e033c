"""Telling a saved study from other files, without opening it."""

import io
import zipfile
from pathlib import Path


def is_saved_study(source: Path | bytes) -> bool:
    """Whether it is meant as one, in any format. It may still be damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            return "study.json" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
