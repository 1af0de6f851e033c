"""One visitor's work. It lives on the server, so that clicks, page changes and refreshes lose nothing."""

import threading
import time
import weakref
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from ensemble_core.data.samples import Sample
from ensemble_core.engine.collection import Fits
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.pairing import on_shared_folds
from ensemble_core.engine.plan import outstanding, plan, slow_warning
from ensemble_core.engine.running.work import Work
from ensemble_core.engine.storage.recognising import is_saved_collection, is_saved_study
from ensemble_core.engine.storage.store import Store, Stored
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.engine.widening import forecast_run
from ensemble_core.errors import InputError
from ensemble_core.server import history, opening
from ensemble_core.server.history import OpenTable
from ensemble_core.server.library import Library, Shelf
from ensemble_core.server.many_tables import ManyTables
from ensemble_core.server.memo import Memo
from ensemble_core.server.runs import Runs
from ensemble_core.server.server import Server
from ensemble_core.server.setup import Setup
from ensemble_core.wording import listed


class Workspace:
    """What pages call. A study holds its own task, so results can be out of date but never another table's."""

    def __init__(self, server: Server, store: Store | None = None) -> None:
        self.server = server
        self.store = store
        """The studies kept on disk. Only the computer's own user has them."""
        self.lock = threading.RLock()
        self.used = time.monotonic()
        self.expired = False
        self.edition = 0
        """Goes up with each new table, so that a tab which still shows the old one cannot change the new."""
        self.earlier: tuple[OpenTable, ...] = ()
        """The tables that were open before, the latest first."""
        self.refused: Setup | None = None
        """The last upload, if it could not be used and so was not opened."""
        self.loss = ""
        """What was stopped or let go without the visitor's asking. It is shown until the next run or table."""
        self.shelf = Shelf()
        self.many = self._new_comparison()
        """The comparison over many tables. It stays, and goes on running, whichever table is open."""
        self._current = self._new_table(Setup())
        server.quotas.count(self)

    @property
    def setup(self) -> Setup:
        return self._current.setup

    @property
    def runs(self) -> Runs:
        return self._current.runs

    @property
    def kept(self) -> dict[str, Any]:
        return self._current.kept

    @property
    def study(self) -> Study | None:
        return self.runs.study

    @property
    def run(self) -> Work[Any] | None:
        return self.many.run if self.many.busy else self.runs.latest

    @property
    def busy(self) -> bool:
        return self.runs.busy or self.many.busy

    @property
    def library(self) -> Library:
        return Library(self.store, self.shelf, self._tables)

    @property
    def _tables(self) -> tuple[OpenTable, ...]:
        return (self._current, *self.earlier)

    @property
    def nbytes(self) -> int:
        """Takes no lock, since other visitors' threads ask for it."""
        tables = self._tables
        return sum(part.nbytes for part in (*tables, self.refused, self.many) if part) + self.shelf.nbytes(tables)

    def remember[T](self, study: Study, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, worked out once for this study and key."""
        return self._current.memo.remember(study, key, compute)

    def computed[T](self, function: Callable[..., T], study: Study, *args: Hashable) -> T:
        """`function(study, *args)`, worked out once."""
        return self.remember(study, (function, args), lambda: function(study, *args))

    def outlook(self) -> tuple[float, str]:
        """The seconds that Run would take, and a warning if some methods will be slow."""
        if (wanted := self.setup.wanted) is None:
            return 0, ""
        earlier = self.study or wanted
        workers = len(self.server.pool.workers)

        def forecast() -> tuple[float, str]:
            study = new_study(wanted.task, wanted.design, earlier)
            return forecast_run(study, workers), slow_warning(study, workers)

        return self.remember(earlier, (Workspace.outlook, wanted.key, repr(wanted.design)), forecast)

    def open_file(self, name: str, content: bytes) -> None:
        """A table or a saved study. One that cannot be used changes nothing, unless there is nothing to lose."""
        self.refused = None
        if is_saved_study(content) or is_saved_collection(content):  # the second is told where it opens
            self.open_study(opening.read_study(self.server, content))
            return
        self.server.quotas.check_upload(content)
        setup = opening.read_file(self.server, name, content, self.setup)
        if setup.task is None and self.setup.table is not None:
            self.refused = setup if content else None
            raise InputError(f"{name} was not opened. {setup.problem}")
        self._open(self._new_table(setup))

    def open_refused(self) -> None:
        """Open the last upload after all, so that its target or its reading can be corrected."""
        if self.refused:
            self._open(self._new_table(self.refused))

    def open_sample(self, sample: Sample) -> None:
        """In a demo, a sample with the usual methods comes with its results."""
        setup = opening.read_file(self.server, sample.name, sample.path.read_bytes(), self.setup, sample.target)
        self._open(self._new_table(setup))
        if self.server.hosting.hosted and setup.wanted:
            if setup.chosen_design == Design():
                self.runs.watch_sample(setup.wanted)
            else:
                self.start()

    def resume(self, stored: Stored) -> None:
        """Open a study that is kept on disk, and finish it."""
        self.open_listed(stored.identity)

    def open_study(self, study: Study) -> None:
        """Show this study, with the set-up that it was made with."""
        self._open(self._new_table(Setup.of(study), study))

    def open_listed(self, identity: str) -> None:
        """Open a study of the library, and finish it. Only Run tries its failed methods again."""
        study = self.library.get(identity)
        if opened := next((opened for opened in self._tables if opened.runs.study is study), None):
            self.go_back(opened)
        elif not (self.study and self.study.identity == identity):
            self.open_study(study)
        fits = [fit for fit in plan(study) if fit.method not in study.failures]
        if outstanding(study, fits) and not self.busy:
            self._launch(study, fits if study.failures else None)

    def open_as_before(self, identity: str, name: str, content: bytes) -> None:
        """Open a new file with the set-up of a study of the library."""
        self.server.quotas.check_upload(content)
        if is_saved_study(content):
            raise InputError(f"{name} is a saved study. Choose a table.")
        self._open(self._new_table(opening.read_as_before(self.server, name, content, self.library.get(identity))))

    def add_saved(self, content: bytes) -> None:
        """Put a saved study in the library, without opening it."""
        self._add(opening.read_study(self.server, content))

    def rename(self, identity: str, name: str) -> None:
        """Give a study of the library another name."""
        self.library.rename(identity, name)

    def share_folds(self, first: str, second: str) -> list[str]:
        """Add whichever of these two studies must be run again for their folds to pair up. Returns the pair."""
        before = [self.library.get(identity) for identity in (first, second)]
        pair = on_shared_folds(*before)
        for study in (study for study in pair if study not in before):
            self._add(study)
        return [study.identity for study in pair]

    def go_back(self, opened: OpenTable) -> None:
        """Return to one of the `earlier` tables, as it was left."""
        if opened in self.earlier:
            self._open(opened)

    def reread(self, **changes: Any) -> None:
        """Read the file again, with these fields of `ReadOptions` changed."""
        setup = opening.read_again(self.server, self.setup, **changes)
        if setup.table is None and self.setup.table is not None:
            raise InputError(f"That was not changed. {setup.problem}")
        self._change(setup)

    def choose(self, **changes: Any) -> None:
        """Change these fields of `TaskOptions`."""
        self._change(self.setup.with_options(**changes))

    def redesign(self, **changes: Any) -> None:
        """Change these fields of `Design`."""
        self._change(self.setup.with_design(**changes))

    def decide(self, **changes: Any) -> None:
        """Change these fields of the study's `Decision`."""
        self.runs.decide(**changes)

    def start(self) -> None:
        """Fit whatever the current choices need and no earlier run has fitted."""
        if self.setup.task and not self.busy:
            self._launch(new_study(self.setup.task, self.setup.design, self.study or self.setup.inherited))

    def add_method(self, id: str) -> None:
        """Put a method in the study on screen, and fit it."""
        self._extend(lambda design: {"methods": tuple(dict.fromkeys((*design.methods, id)))})

    def repeat(self, repeats: int) -> None:
        """Deal the rows of the study on screen this many times in all."""
        self._extend(lambda _: {"repeats": repeats})

    def request(self, fits: Iterable[Fit]) -> None:
        """More fits for the study as it stands."""
        if not self.busy and (study := self.study):
            self.runs.launch(study, list(fits))

    def start_many(self, fits: Fits | None = None) -> None:
        """Run the comparison over many tables as it is chosen, or else these further fits for its results."""
        if not self.busy:
            self.many.start(fits)

    def run_aside(self, run: Work[Any]) -> None:
        """A run whose results do not join the study, such as a prediction."""
        if not self.busy and self.study:
            self.runs.run_aside(run)

    def stop(self, reason: str = "You stopped it.") -> None:
        with self.lock:
            self.runs.stop(reason)
            self.many.stop(reason)

    def shrink_to(self, room: float) -> None:
        """Let go of the earlier tables and studies for which so many bytes leave no room, and say so."""
        with self.lock:
            if self.refused and self.nbytes > room:
                self.refused = None
            room -= self.many.nbytes
            staying = history.within(self.earlier, room - self._current.nbytes)
            if gone := [opened.setup.name or "a table" for opened in self.earlier if opened not in staying]:
                self.loss = f"To make room, you can no longer go back to {listed(gone)}."
            self.earlier = staying
            if gone := self.shelf.shrink_to(room - sum(opened.nbytes for opened in self._tables), self._tables):
                self.loss = f"{self.loss} To make room, the library has let go of {listed(gone)}.".strip()

    def expire(self) -> None:
        """Delete everything."""
        with self.lock:
            self.stop()
            self.expired = True
            self.edition += 1
            self.earlier = ()
            self.shelf = Shelf()
            self.many = self._new_comparison()
            self.refused = None
            self._current = self._new_table(Setup())

    def _extend(self, changes: Callable[[Design], dict[str, Any]]) -> None:
        """Choices that were made since the last Run stay unfitted, so the study on screen is never replaced."""
        if self.busy or (shown := self.study) is None:
            return
        study = new_study(shown.task, replace(shown.design, **changes(shown.design)), shown)
        self._launch(study, plan(study))
        task = self.setup.task
        if task and (task.options.target, task.kind) == (shown.task.options.target, shown.task.kind):
            self._current.setup = self.setup.with_design(**changes(self.setup.design))

    def _change(self, setup: Setup) -> None:
        self._current.setup = setup
        study, wanted = self.study, setup.wanted
        if study and wanted and study.key == wanted.key and study.task is not wanted.task:
            self.runs.amend(task=wanted.task)  # the same fits, but a doubt may be settled

    def _new_table(self, setup: Setup, study: Study | None = None) -> OpenTable:
        return OpenTable(setup, Runs(self.server, self.store, study))

    def _new_comparison(self) -> ManyTables:
        space = weakref.proxy(self)  # a cycle would keep an unused workspace alive
        return ManyTables(self.server, self.store, lambda: space._current.nbytes)

    def _launch(self, study: Study, fits: list[Fit] | None = None) -> None:
        """The study that it replaces stays in the library."""
        self.library.shelve_open_studies()
        self.runs.launch(study, fits)
        self.loss = ""
        if self.shelf.studies:
            self.shrink_to(self.server.hosting.history_bytes)

    def _add(self, study: Study) -> None:
        room = self.server.hosting.history_bytes
        needed = self._new_table(Setup.of(study), study).nbytes
        if self.store is None and self._current.nbytes + self.many.nbytes + needed > room:
            raise InputError("There is no room for that study beside the open one. Open it on the Data page instead.")
        self.library.add(study)
        self.shrink_to(room)

    def _open(self, opened: OpenTable) -> None:
        with self.lock:
            if self.many.nbytes and self.many.nbytes + opened.nbytes > self.server.hosting.visitor_bytes:
                raise InputError(
                    "There is no room for that beside your comparison over many tables. "
                    "Save that one on the Studies page, then choose Start afresh."
                )
            interrupted = f"The run on {self.setup.name} was stopped. Go back to it on the Data page to carry on."
            self.loss = interrupted if self.runs.busy and not self.runs.is_shared else ""
            self.runs.stop("You opened another table.")
            self.library.shelve_open_studies()
            self.earlier = tuple(other for other in self.earlier if other is not opened)
            if self.setup.table is not None:
                self._current.memo = Memo()  # charts are soon drawn again, and their memory is not counted
                self.earlier = (self._current, *self.earlier)
            self._current = opened
            self.edition += 1
            self.refused = None
            self.shrink_to(self.server.hosting.history_bytes)
