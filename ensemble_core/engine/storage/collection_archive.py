"""A collection as one zip: `collection.json`, and each table's saved study, which also opens by itself."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pydantic import TypeAdapter

from ensemble_core.engine.collection import Collection
from ensemble_core.engine.storage.archive import (
    COMPRESSION_LEVEL,
    MOST_BYTES,
    Refused,
    check_size,
    open_study,
    opening,
    pack_study,
)
from ensemble_core.engine.storage.manifest import Header
from ensemble_core.engine.storage.recognising import COLLECTION_MANIFEST
from ensemble_core.engine.study import Design, Study
from ensemble_core.versions import VERSION

_FORMAT = "ensemble-lab collection"
_FORMAT_VERSION = 1
_MOST_MANIFEST_BYTES = 10**7
_MOST_TABLES = 10_000


@dataclass(frozen=True)
class _Manifest(Header):
    design: Design
    metric: str | None
    tables: tuple[str, ...]
    """The names of the studies, in the order of their files. A name is never used as a path."""
    failed: dict[str, str]


def pack_collection(collection: Collection) -> bytes:
    """The zip's bytes. It is the outer zip that compresses: if it did not, half a file would pass for a study."""
    tables = tuple(collection.studies)
    manifest = _Manifest(
        _FORMAT, _FORMAT_VERSION, collection.design, collection.metric, tables, dict(collection.failed)
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=COMPRESSION_LEVEL) as archive:
        archive.writestr(COLLECTION_MANIFEST, TypeAdapter(_Manifest).dump_json(manifest))
        for place, study in enumerate(collection.studies.values()):
            archive.writestr(_file(place), pack_study(study, compress=False))
    return content.getvalue()


def open_collection(
    source: str | Path | bytes | IO[bytes], most_bytes: int = MOST_BYTES, most_tables: int = _MOST_TABLES
) -> Collection:
    """A saved collection with every result that it had. `most_bytes` is for all its studies together."""
    with opening(source) as archive:
        check_size(sum(entry.file_size for entry in archive.infolist()), most_bytes)
        saved = _manifest(archive)
        if len(saved.tables) + len(saved.failed) > most_tables:
            raise Refused(f"This comparison has more than the limit of {most_tables:,} tables, so it is not opened.")
        studies = {}
        unpacked = 0
        for place, name in enumerate(saved.tables):
            studies[name] = open_study(archive.read(_file(place)), most_bytes - unpacked)
            unpacked += _memory(studies[name])
            check_size(unpacked, most_bytes)
        if not studies or len(studies) < len(saved.tables) or studies.keys() & saved.failed.keys():
            raise ValueError("impossible tables")
        return Collection(saved.design, studies, saved.failed).ranked_by(saved.metric)


def _manifest(archive: zipfile.ZipFile) -> _Manifest:
    if "study.json" in archive.namelist():
        raise Refused("This is the saved study of one table, not a comparison over many. Open it as a study.")
    check_size(archive.getinfo(COLLECTION_MANIFEST).file_size, _MOST_MANIFEST_BYTES)
    text = archive.read(COLLECTION_MANIFEST)
    header = TypeAdapter(Header).validate_json(text)
    if header.format != _FORMAT:
        raise ValueError(header.format)
    if header.version > _FORMAT_VERSION:
        raise Refused(f"This was saved by a newer Ensemble Lab than this one ({VERSION}). Upgrade to open it.")
    return TypeAdapter(_Manifest).validate_json(text)


def _file(place: int) -> str:
    return f"studies/{place + 1}.zip"


def _memory(study: Study) -> int:
    table = int(study.task.table.frame.memory_usage(deep=True).sum())
    return int(table + study.task.x.nbytes + sum(result.nbytes for result in study.results.values()))
