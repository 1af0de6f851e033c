"""One visitor's comparison over many tables: the tables and the design that are chosen, and the results."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ensemble_core.data.samples import Sample
from ensemble_core.data.task import Task
from ensemble_core.engine.collection import Collection, Fits, distinct_names, new_collection
from ensemble_core.engine.running.collection_run import CollectionRun
from ensemble_core.engine.storage.collection_archive import open_collection
from ensemble_core.engine.storage.recognising import is_saved_collection, is_saved_study
from ensemble_core.engine.storage.store import Store
from ensemble_core.engine.study import Design
from ensemble_core.errors import InputError
from ensemble_core.server import opening
from ensemble_core.server.server import Server
from ensemble_core.server.setup import Setup

CLASSIC = ("tree", "bagging:tree", "adaboost:tree", "random_forest")
"""The four of Breiman's papers. Few methods need few tables, and each ensemble has its learner beside it."""


class ManyTables:
    """Reading takes no lock; changes are made under the workspace's. Each replaces a field, and alters none."""

    def __init__(self, server: Server, store: Store | None, open_table_bytes: Callable[[], int]) -> None:
        self._open_table_bytes = open_table_bytes
        """The visitor's open table shares one allowance of memory with these."""
        self._server = server
        self._store = store
        self.setups: dict[str, Setup] = {}
        """By name. One without a task has its `problem`."""
        self.design = Design(CLASSIC)
        self.metric: str | None = None
        self.run: CollectionRun | None = None
        self._saved: Collection | None = None
        self._ranked = lru_cache(maxsize=1)(_ranked)
        self._wanted = lru_cache(maxsize=1)(self._new_collection)
        self._memo: tuple[Collection | None, dict[Hashable, Any]] = (None, {})

    @property
    def collection(self) -> Collection | None:
        """The results as they stand: the same object until one arrives, or the metric changes."""
        collection = self._latest
        return collection and self._ranked(collection, self.metric)

    @property
    def busy(self) -> bool:
        return self.run is not None and not self.run.finished.is_set()

    @property
    def nbytes(self) -> int:
        setups = list(self.setups.values())
        studies = self._latest.studies.values() if self._latest else ()
        removed = [Setup.of(study) for study in studies if all(study.task is not setup.task for setup in setups)]
        results = sum(result.nbytes for study in studies for result in study.results.values())
        return results + sum(setup.nbytes for setup in (*setups, *removed))

    def wanted(self) -> Collection:
        """What the choices describe, with the fits that it can take over. Raises InputError if they describe none."""
        return self._wanted(tuple(self.setups.items()), repr(self.design), self._latest)

    @property
    def is_out_of_date(self) -> bool:
        """Whether the tables, targets or design have changed since the results."""
        if (shown := self._latest) is None:
            return False
        tasks = {name: setup.task for name, setup in self.setups.items() if setup.task and name not in shown.failed}
        same_tables = tasks.keys() == shown.studies.keys()
        same_tasks = same_tables and all(task.digest == shown.studies[name].task.digest for name, task in tasks.items())
        return not same_tasks or self.design != shown.design

    def remember[T](self, collection: Collection, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, worked out once for this key while the results stay as they are."""
        if self._memo[0] is not collection:
            self._memo = (collection, {})
        values = self._memo[1]
        if key not in values:
            values[key] = compute()
        value: T = values[key]
        return value

    def add_files(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Tables, each of which fails alone; or a saved comparison, if there are no results to lose."""
        refusals = []
        for name, content in files:
            try:
                if is_saved_collection(content):
                    self._reopen(content)
                else:
                    self._add(name, content)
            except InputError as error:
                refusals.append(f"{name} was not added. {error}")
        if refusals:
            raise InputError(" ".join(refusals))

    def add_sample(self, sample: Sample) -> None:
        if sample.name not in self.setups:
            self._add(sample.name, sample.path.read_bytes(), sample.target)

    def remove(self, name: str) -> None:
        self.setups = {other: setup for other, setup in self.setups.items() if other != name}

    def clear(self) -> None:
        """Let go of every table and result."""
        self.stop("You started afresh.")
        self.setups = {}
        self.run = None
        self._saved = None
        self._memo = (None, {})
        self._ranked.cache_clear()
        self._wanted.cache_clear()

    def choose(self, name: str, **changes: Any) -> None:
        """Change these fields of one table's `TaskOptions`."""
        self.setups = self.setups | {name: self.setups[name].with_options(**changes)}

    def redesign(self, **changes: Any) -> None:
        """Change these fields of `Design`."""
        self.design = replace(self.design, **changes)

    def start(self, fits: Fits | None = None) -> None:
        """Fit whatever the choices need and no earlier run has fitted, or else these for the results as they stand."""
        collection = self.wanted() if fits is None or self._latest is None else self._latest
        fits = fits or collection.plan()
        self._server.quotas.check_room()
        self._check_room(len(collection.studies), self.nbytes)
        self._server.hosting.check_work(collection.forecast(fits))
        self.run = self._server.pool.submit(CollectionRun(collection, fits, self._store))
        self._saved = None

    def stop(self, reason: str) -> None:
        """End the run. What is finished stays."""
        if self.run:
            self.run.stop(reason)

    @property
    def _latest(self) -> Collection | None:
        run = self.run
        return run.collection() if run else self._saved

    def _new_collection(self, setups: tuple[tuple[str, Setup], ...], _: str, earlier: Collection | None) -> Collection:
        tasks: dict[str, Task | str] = {name: setup.task or setup.problem for name, setup in setups}
        return new_collection(tasks, self.design, earlier)

    def _check_room(self, tables: int, nbytes: int) -> None:
        self._server.hosting.check_tables(tables, nbytes + self._open_table_bytes())

    def _add(self, name: str, content: bytes, target: str | None = None) -> None:
        self._check_room(len(self.setups) + 1, self.nbytes + len(content))
        name = distinct_names([*self.setups, name])[-1]
        if is_saved_study(content):
            setup = Setup.of(opening.read_study(self._server, content))
        else:
            self._server.quotas.check_upload(content)
            setup = opening.read_file(self._server, name, content, Setup(), target)
        self._check_room(len(self.setups) + 1, self.nbytes + setup.nbytes)
        self.setups = self.setups | {name: setup}

    def _reopen(self, content: bytes) -> None:
        hosting = self._server.hosting
        if self._latest:
            raise InputError("It would replace the comparison that is open. Save that one, then choose Start afresh.")
        self._server.quotas.check_study(content)
        room = hosting.study_bytes - (self._open_table_bytes() if hosting.hosted else 0)
        with self._server.quotas.reading():
            collection = open_collection(content, max(room, 0), hosting.tables)
        for study in collection.studies.values():
            hosting.check_table(study.task.table)
        self.setups = {name: Setup.of(study) for name, study in collection.studies.items()}
        self.setups |= {name: Setup(name, problem=reason) for name, reason in collection.failed.items()}
        self.design = collection.design
        self.metric = collection.metric
        self._saved = collection
        self.run = None


def _ranked(collection: Collection, metric: str | None) -> Collection:
    return collection.ranked_by(metric if metric in collection.metrics else None)
