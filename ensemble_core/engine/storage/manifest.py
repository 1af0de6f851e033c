"""What `study.json` holds. A new field with a default leaves the format as it is."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from ensemble_core.data.splits import Part
from ensemble_core.data.table import Column, Format, ReadOptions
from ensemble_core.data.task import Feature, TaskOptions
from ensemble_core.engine.decision import Decision
from ensemble_core.engine.fits import Probe
from ensemble_core.engine.study import Design
from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.spec import Method, Value
from ensemble_core.notices import Notice

FORMAT = "ensemble-lab study"
FORMAT_VERSION = 2

Label = bool | int | float | str


@dataclass(frozen=True)
class Header:
    """What every format begins with."""

    format: str
    version: int


@dataclass(frozen=True)
class SavedTable:
    name: str
    columns: tuple[Column, ...]
    reading: ReadOptions
    notices: tuple[Notice, ...]
    sheets: tuple[str, ...]
    format: Format


@dataclass(frozen=True)
class SavedTask:
    options: TaskOptions
    features: tuple[Feature, ...]
    classes: tuple[str, ...]
    positive: int | None
    metric: str
    notices: tuple[Notice, ...]
    group: str | None
    found_time: str | None = None


@dataclass(frozen=True)
class SavedMethod:
    name: str
    settings: dict[str, Value]
    """All of them, since a default can change."""
    bases: tuple[SavedMethod, ...]
    alias: str
    title: str

    @classmethod
    def of(cls, method: Method) -> SavedMethod:
        return cls(method.spec.name, method.settings, tuple(map(cls.of, method.bases)), method.alias, method.title)

    def restore(self) -> Method:
        bases = tuple(base.restore() for base in self.bases)
        return Method(SPECS[self.name], bases, alias=self.alias, title=self.title).set(**self.settings)


class Place(NamedTuple):
    """Where an array is: from `start` on, in the flattened `file`. Without a shape it is that whole file."""

    file: str
    start: int = 0
    shape: tuple[int, ...] | None = None


@dataclass(frozen=True)
class SavedFit:
    method: int
    part: Part
    probe: Probe
    seconds: float
    rows: int
    arrays: dict[str, Place]
    libraries: int
    """A position in `Manifest.libraries`."""


@dataclass(frozen=True)
class Manifest(Header):
    identity: str
    name: str
    table: SavedTable
    task: SavedTask
    labels: tuple[Label, ...]
    design: Design
    decision: Decision
    methods: tuple[SavedMethod, ...]
    """The study's own come first, then those that only its fits use."""
    own_methods: int
    failures: dict[int, str]
    repeats: tuple[int, ...]
    metrics: tuple[str, ...]
    """The name of each column of scores."""
    libraries: tuple[dict[str, str], ...]
    """Each set of versions that made some of the fits."""
    fits: tuple[SavedFit, ...]


def fields_of(source: object, record: Any) -> dict[str, Any]:
    """The source's values for the fields of a record, to make one of the other."""
    return {field.name: getattr(source, field.name) for field in fields(record)}
