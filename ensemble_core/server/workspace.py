"""One visitor's work. It lives on the server, so that clicks, page changes and refreshes lose nothing."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from ensemble_core.data.reading import read_table
from ensemble_core.data.samples import Sample
from ensemble_core.data.task import TaskOptions
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import forecast_work, plan, slow_warning
from ensemble_core.engine.running.work import Work
from ensemble_core.engine.storage.archive import open_study
from ensemble_core.engine.storage.store import Stored
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.server.memo import Memo
from ensemble_core.server.runs import Runs
from ensemble_core.server.server import Server
from ensemble_core.server.setup import Setup

T = TypeVar("T")


class Workspace:
    """What pages call. A study holds its own task, so results can be out of date but never another table's."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.lock = threading.RLock()
        self.used = time.monotonic()
        self.expired = False
        self.edition = 0
        """Goes up with each new table, so that a tab which still shows the old one cannot change the new."""
        self.setup = Setup()
        self.runs = Runs(server)
        self.memo = Memo()
        self.kept: dict[str, Any] = {}
        """What pages keep for this table: the view shown, a file to score."""
        server.quotas.count(self)

    @property
    def study(self) -> Study | None:
        return self.runs.study

    @property
    def run(self) -> Work[Any] | None:
        return self.runs.latest

    @property
    def busy(self) -> bool:
        return self.runs.busy

    @property
    def nbytes(self) -> int:
        """Takes no lock, since other visitors' threads ask for it."""
        kept = sum(getattr(value, "nbytes", 0) for value in list(self.kept.values()))
        return self.setup.nbytes + self.runs.nbytes + kept

    def remember(self, study: Study, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, worked out once for this study and key."""
        return self.memo.remember(study, key, compute)

    def computed(self, function: Callable[..., T], study: Study, *args: Hashable) -> T:
        """`function(study, *args)`, worked out once."""
        return self.remember(study, (function, args), lambda: function(study, *args))

    def decide(self, **changes: Any) -> None:
        """Change fields of the study's decision."""
        self.runs.decide(**changes)

    def outlook(self) -> tuple[float, str]:
        """The seconds that Run would take, and a warning if some methods will be slow."""
        if (wanted := self.setup.wanted) is None:
            return 0, ""
        earlier = self.study or wanted
        workers = len(self.server.pool.workers)

        def forecast() -> tuple[float, str]:
            study = new_study(wanted.task, wanted.design, earlier)
            return sum(forecast_work(study, plan(study)).values()) / workers, slow_warning(study, workers)

        return self.remember(earlier, (Workspace.outlook, wanted.key, repr(wanted.design)), forecast)

    def open_file(self, name: str, content: bytes, target: str | None = None) -> None:
        """A file that cannot be read changes nothing, unless there is nothing to lose."""
        if target is None:
            self.server.quotas.check_upload(content)
        setup = self._read(Setup(name, content, options=TaskOptions(target) if target else None))
        if setup.table is None and self.setup.table is not None:
            raise InputError(f"{name} was not opened. {setup.problem}")
        self._reset(setup)

    def open_sample(self, sample: Sample) -> None:
        self.open_file(sample.name, sample.path.read_bytes(), sample.target)
        if self.server.hosting.hosted and self.setup.wanted:
            self.runs.watch_sample(self.setup.wanted)

    def open_saved(self, content: bytes) -> None:
        self.server.quotas.check_upload(content)
        with self.server.quotas.reading():
            study = open_study(content, self.server.hosting.unpacked_bytes)
        self.server.hosting.check_table(study.task.table)
        self._reset(Setup.of(study), study)

    def resume(self, stored: Stored) -> None:
        assert self.server.store
        study = self.server.store.open(stored)
        self._reset(Setup.of(study), study)
        self.start()

    def reread(self, **changes: Any) -> None:
        """Read the file again, with these fields of `ReadOptions` changed."""
        setup = self._read(replace(self.setup, reading=replace(self.setup.reading, **changes)))
        if setup.table is None and self.setup.table is not None:
            raise InputError(f"That was not changed. {setup.problem}")
        self._change(setup)

    def choose(self, **changes: Any) -> None:
        """Change these fields of `TaskOptions`."""
        self._change(self.setup.with_options(**changes))

    def redesign(self, **changes: Any) -> None:
        """Change these fields of `Design`."""
        self._change(self.setup.with_design(**changes))

    def start(self) -> None:
        """Fit whatever the current choices need and no earlier run has fitted."""
        if self.setup.task and not self.busy:
            study = new_study(self.setup.task, self.setup.design, self.study)
            self.runs.launch(study, plan(study))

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

    def run_aside(self, run: Work[Any]) -> None:
        """A run whose results do not join the study, such as a prediction."""
        if not self.busy and self.study:
            self.runs.run_aside(run)

    def stop(self, reason: str = "You stopped it.") -> None:
        with self.lock:
            self.runs.stop(reason)

    def expire(self) -> None:
        self.expired = self.setup.name != ""
        self._reset(Setup())

    def _extend(self, changes: Callable[[Design], dict[str, Any]]) -> None:
        """Choices that were made since the last Run stay unfitted, so the study on screen is never replaced."""
        if self.busy or (shown := self.study) is None:
            return
        study = new_study(shown.task, replace(shown.design, **changes(shown.design)), shown)
        self.runs.launch(study, plan(study))
        task = self.setup.task
        if task and (task.options.target, task.kind) == (shown.task.options.target, shown.task.kind):
            self.setup = self.setup.with_design(**changes(self.setup.design))

    def _change(self, setup: Setup) -> None:
        self.setup = setup
        study, wanted = self.study, setup.wanted
        if study and wanted and study.key == wanted.key and study.task is not wanted.task:
            self.runs.amend(task=wanted.task)  # the same fits, but a doubt may be settled

    def _reset(self, setup: Setup, study: Study | None = None) -> None:
        with self.lock:
            self.stop()
            self.edition += 1
            self.setup = setup
            self.runs = Runs(self.server, study)
            self.memo = Memo()
            self.kept = {}

    def _read(self, setup: Setup) -> Setup:
        try:
            with self.server.quotas.reading():
                table = read_table(setup.content, setup.reading, name=setup.name)
            self.server.hosting.check_table(table)
        except InputError as error:
            return replace(setup, table=None, task=None, problem=str(error))
        return setup.with_table(table)
