"""The studies that a visitor can list, open and compare: those on disk for the computer's own user, and those of
this visit for everybody else."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from ensemble_core.analysis.studies.listing import Listed, Summary, list_kept, newest_first, summarise
from ensemble_core.engine.storage.store import Store, Stored, checked_name
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.server.history import OpenTable
from ensemble_core.server.setup import Setup
from ensemble_core.wording import unused_name

_LISTING_SECONDS = 0.3
"""For studies that have never been summarised. The page then shows, and asks again."""
_MOST_LOADED = 2
"""Of the studies on disk: enough for two side by side."""
_MOST_SHELVED = 100
_GONE = "That study is no longer in the library."


@dataclass(frozen=True)
class Shelved:
    study: Study
    date: float
    table_bytes: int


@dataclass
class Shelf:
    """What a workspace holds for its library. `studies` is replaced and never changed, as other threads read it."""

    studies: dict[str, Shelved] = field(default_factory=dict)
    """By identity, the oldest first. Empty where there is a store."""
    loaded: dict[tuple[str, str], Study] = field(default_factory=dict)
    """From the store, by identity and state."""
    summaries: WeakKeyDictionary[Study, Summary] = field(default_factory=WeakKeyDictionary)

    def put(self, study: Study, date: float) -> None:
        earlier = self.studies.get(study.identity)
        same_table = earlier and earlier.study.task is study.task
        table_bytes = earlier.table_bytes if earlier and same_table else Setup.of(study).nbytes
        self.studies = self.studies | {study.identity: Shelved(study, date, table_bytes)}

    def remove(self, identity: str) -> None:
        self.studies = {other: shelved for other, shelved in self.studies.items() if other != identity}
        self.loaded = {}

    def nbytes(self, tables: Sequence[OpenTable]) -> int:
        """Of what the open tables do not hold as well. Studies of one table often share their fits."""
        if not (shelf := self.studies):
            return 0
        counted = {id(opened.setup.task) for opened in tables}
        for study in filter(None, (opened.runs.study for opened in tables)):
            counted |= set(map(id, study.results.values()))
        sizes = {id(shelved.study.task): shelved.table_bytes for shelved in shelf.values()}
        for shelved in shelf.values():
            sizes |= {id(fit): fit.nbytes for fit in shelved.study.results.values() if id(fit) not in counted}
        return sum(size for part, size in sizes.items() if part not in counted)

    def shrink_to(self, room: float, tables: Sequence[OpenTable]) -> list[str]:
        """Let go of the oldest studies until the rest fit. Returns their names."""
        still_open = {study.identity for opened in tables if (study := opened.runs.study)}
        gone = []
        for identity, shelved in self.studies.items():
            if identity not in still_open and (len(self.studies) > _MOST_SHELVED or self.nbytes(tables) > room):
                self.remove(identity)
                gone.append(shelved.study.title)
        return gone


@dataclass(frozen=True)
class Library:
    store: Store | None
    shelf: Shelf
    tables: Sequence[OpenTable]
    """The table on screen first. Their studies may be newer than what is shelved or kept."""

    def studies(self) -> list[Listed]:
        """The newest first. Some may have no summary yet."""
        in_memory = {identity: (each.study, each.date) for identity, each in self.shelf.studies.items()}
        in_memory |= self._open_studies()
        kept = {stored.identity: stored for stored in self.store.studies()} if self.store else {}
        listed = []
        for identity, (study, date) in in_memory.items():
            stored = kept.pop(identity, None)
            name, date = (stored.name, stored.modified) if stored else (study.title, date)
            listed.append(Listed(identity, name, date, self._summary(study)))
        if self.store:
            listed += list_kept(self.store, kept.values(), _LISTING_SECONDS)
        return newest_first(listed)

    def get(self, identity: str) -> Study:
        """With every result that it has."""
        if opened := self._open_studies().get(identity):
            return opened[0]
        if shelved := self.shelf.studies.get(identity):
            return shelved.study
        if self.store is None or (stored := self._stored(identity)) is None:
            raise InputError(_GONE)
        key = (identity, stored.name + self.store.state(stored))
        study = self.shelf.loaded.pop(key, None) or self.store.open_whole(stored)
        self.shelf.loaded = dict([*self.shelf.loaded.items(), (key, study)][-_MOST_LOADED:])
        return study

    def add(self, study: Study) -> None:
        """One that is not open, such as an upload. It never replaces a fuller copy of itself."""
        with suppress(InputError):
            if (self.store is None or self._stored(study.identity)) and self.get(study.identity).has(study.results):
                return
        if self.store is None:
            self.shelf.put(study, time.time())
        else:
            self.store.begin(study)
            if self._stored(study.identity) is None:
                raise InputError(f"There is no room to keep that study in {self.store.root}. Open it on the Data page.")

    def shelve_open_studies(self) -> None:
        """Before one of them is replaced or closed. A store has them already."""
        if self.store is None:
            for study, date in self._open_studies().values():
                if study.results:
                    self.shelf.put(study, date)

    def rename(self, identity: str, name: str) -> None:
        name = checked_name(name)
        if name != unused_name(name, [study.name for study in self.studies() if study.identity != identity]):
            raise InputError("Another study has that name. Choose a new one.")
        if self.store and (stored := self._stored(identity)):
            self.store.rename(stored, name)
        if shelved := self.shelf.studies.get(identity):
            self.shelf.put(replace(shelved.study, name=name), shelved.date)
        for opened in self._tables_of(identity):
            opened.runs.amend(name=name)

    def delete(self, identity: str) -> None:
        """A table that is open keeps its set-up, and loses these results."""
        for opened in self._tables_of(identity):
            opened.runs.clear()
        self.shelf.remove(identity)
        if self.store and (stored := self._stored(identity)):
            self.store.delete(stored)

    def _open_studies(self) -> dict[str, tuple[Study, float]]:
        runs = (opened.runs for opened in reversed(self.tables))
        return {study.identity: (study, each.date) for each in runs if (study := each.study)}

    def _tables_of(self, identity: str) -> list[OpenTable]:
        return [opened for opened in self.tables if (study := opened.runs.study) and study.identity == identity]

    def _stored(self, identity: str) -> Stored | None:
        return self.store.find(identity) if self.store else None

    def _summary(self, study: Study) -> Summary:
        if study not in self.shelf.summaries:
            self.shelf.summaries[study] = summarise(study)
        return self.shelf.summaries[study]
