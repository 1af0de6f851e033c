"""One visitor's work. It lives on the server, so that clicks, page changes and refreshes lose nothing."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from ensemble_core.data.prepare import make_task, suggest_target
from ensemble_core.data.reading import read_table
from ensemble_core.data.samples import Sample
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import Task, TaskKind, TaskOptions
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import forecast_work, plan, slow_warning
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.storage.archive import open_study
from ensemble_core.engine.storage.store import Stored
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import expand

if TYPE_CHECKING:
    from ensemble_core.server.server import Server

T = TypeVar("T")
_MOST_REMEMBERED = 200
_UNKNOWN: Any = object()


@dataclass(frozen=True, eq=False)
class Setup:
    """The choices on the Data and Methods pages, and as much as could be made of them."""

    name: str = ""
    content: bytes = b""
    """Empty for a reopened study, which has the table but not its file."""
    reading: ReadOptions = ReadOptions()
    table: Table | None = None
    options: TaskOptions | None = None
    task: Task | None = None
    problem: str = ""
    """Why there is no table, or no task."""
    design: Design = Design()
    kind: TaskKind | None = None
    """The kind of task that the design was chosen for."""

    @cached_property
    def wanted(self) -> Study | None:
        """The study that these choices describe, without results; None if they describe none."""
        try:
            return new_study(self.task, self.design) if self.task else None
        except InputError:
            return None

    @cached_property
    def nbytes(self) -> int:
        table = 0 if self.table is None else int(self.table.frame.memory_usage(deep=True).sum())
        return len(self.content) + table + (self.task.x.nbytes if self.task else 0)


class Workspace:
    """A study always holds its own task, so results can be out of date but never those of another table."""

    def __init__(self, server: "Server") -> None:
        self.server, self.used, self.expired = server, time.monotonic(), False
        self.lock = threading.RLock()
        self.edition = 0
        """Goes up with each new table, so that a tab which still shows the old one cannot change the new."""
        self.setup = Setup()
        self.run: Run | None = None
        self.shared = False
        """The run is a sample's, which other visitors read too."""
        self.kept: dict[str, Any] = {}
        """What pages keep for this table: the metric shown, a cut-off, a file to score."""
        self._study: Study | None = None
        self._adopt = False
        """The run has results that `_study` lacks."""
        self._memos = WeakKeyDictionary[Study, dict[Hashable, Any]]()

    @property
    def study(self) -> Study | None:
        with self.lock:
            if self.run and self._adopt:
                self._study = self.run.study()
                self._adopt = not self.run.finished.is_set() or self._study is not self.run.study()
            study, wanted = self._study, self.setup.wanted
            if study and wanted and not self._adopt and study.key == wanted.key and study.task is not wanted.task:
                self._study = replace(study, task=wanted.task)  # the same fits, but a doubt may be settled
            return self._study

    @property
    def busy(self) -> bool:
        return self.run is not None and not self.run.finished.is_set()

    @property
    def nbytes(self) -> int:
        """Takes no lock, since other visitors' threads ask for it."""
        run = self.run
        study = None if self.shared else run.study() if run and self._adopt else self._study
        results = sum(result.nbytes for result in study.results.values()) if study else 0
        return self.setup.nbytes + results + sum(getattr(kept, "nbytes", 0) for kept in list(self.kept.values()))

    def remember(self, study: Study, key: Hashable, compute: Callable[[], T]) -> T:
        """Whatever is computed from a study is kept for as long as the study is."""
        memo = self._memos.setdefault(study, {})
        value: T = memo.get(key, _UNKNOWN)
        if value is _UNKNOWN:
            value = memo[key] = compute()
            for oldest in list(memo)[:-_MOST_REMEMBERED]:  # a copy, since other threads add to it
                memo.pop(oldest, None)
        return value

    def computed(self, function: Callable[..., T], study: Study, *args: Hashable) -> T:
        return self.remember(study, (function, args), lambda: function(study, *args))

    def outlook(self) -> tuple[float, str]:
        """The seconds that Run would take, and a warning if some methods will be slow."""
        if (wanted := self.setup.wanted) is None:
            return 0, ""
        earlier, workers = self.study or wanted, len(self.server.pool.workers)

        def forecast() -> tuple[float, str]:
            study = new_study(wanted.task, wanted.design, earlier)
            return sum(forecast_work(study, plan(study)).values()) / workers, slow_warning(study, workers)

        return self.remember(earlier, (Workspace.outlook, wanted.key, repr(wanted.design)), forecast)

    def open_file(self, name: str, content: bytes, target: str | None = None) -> None:
        """A file that cannot be read changes nothing, unless there is nothing to lose."""
        self.server.hosting.check_file(content)
        if target is None:
            self.server.check_room(5 * len(content))
        setup = self._read(Setup(name, content, options=TaskOptions(target) if target else None))
        if setup.table is None and self.setup.table is not None:
            raise InputError(f"{name} was not opened. {setup.problem}")
        self._reset(setup)

    def open_sample(self, sample: Sample) -> None:
        self.open_file(sample.name, sample.path.read_bytes(), sample.target)
        if self.server.hosting.hosted and self.setup.wanted:
            self.run, self._adopt, self.shared = self.server.sample_run(self.setup.wanted), True, True

    def open_saved(self, content: bytes) -> None:
        self.server.hosting.check_file(content)
        self.server.check_room(2 * len(content))
        with self.server.reading():
            study = open_study(content, self.server.hosting.unpacked_bytes)
        self.server.hosting.check_table(study.task.table)
        self._take_over(study)

    def resume(self, stored: Stored) -> None:
        assert self.server.store
        self._take_over(self.server.store.open(stored))
        self.start()

    def reread(self, **changes: Any) -> None:
        setup = self._read(replace(self.setup, reading=replace(self.setup.reading, **changes)))
        if setup.table is None and self.setup.table is not None:
            raise InputError(f"That was not changed. {setup.problem}")
        self.setup = setup

    def choose(self, **changes: Any) -> None:
        assert self.setup.options
        self.setup = _with_task(replace(self.setup, options=replace(self.setup.options, **changes)))

    def redesign(self, **changes: Any) -> None:
        design = replace(self.setup.design, **changes)
        settings = {id: values for id, values in design.settings.items() if id in design.methods}
        self.setup = replace(self.setup, design=replace(design, settings=settings))

    def start(self) -> None:
        """Fit whatever the current choices need and no earlier run has fitted."""
        if self.setup.task and not self.busy:
            study = new_study(self.setup.task, self.setup.design, self.study)
            self._launch(study, plan(study))

    def request(self, fits: Iterable[Fit]) -> None:
        """More fits for the study as it stands."""
        if not self.busy and (study := self.study):
            self._launch(study, list(fits))

    def add_method(self, id: str) -> None:
        """Put a method in the study, and fit it."""
        design = replace(self.setup.design, methods=tuple(dict.fromkeys((*self.setup.design.methods, id))))
        if self.setup.task and not self.busy:
            study = new_study(self.setup.task, design, self.study)
            self._launch(study, plan(study))
            self.setup = replace(self.setup, design=design)

    def run_aside(self, run: Run) -> None:
        """A run whose results do not join the study, such as a prediction."""
        if not self.busy and self.study:
            self.server.check_room()
            self.run, self.shared = self.server.pool.submit(run), False

    def stop(self, reason: str = "You stopped it.") -> None:
        with self.lock:
            if self.run and self.shared:  # others are watching it too
                self._study, self.run, self._adopt = self.study, None, False
            elif self.run:
                self.run.stop(reason)

    def expire(self) -> None:
        self.expired = self.setup.name != ""
        self._reset(Setup())

    def _launch(self, study: Study, fits: list[Fit]) -> None:
        self.server.check_room()
        self.server.hosting.check_work(forecast_work(study, fits))
        keep = None
        if store := self.server.store:
            store.begin(study)
            study, keep = store.fill(study, fits), partial(store.keep, study)
        self.run, self._adopt, self.shared = self.server.pool.submit(Run(study, fits, keep=keep)), True, False

    def _reset(self, setup: Setup, study: Study | None = None) -> None:
        with self.lock:
            self.stop()
            self.edition += 1
            self.setup, self._study, self.run, self._adopt, self.shared = setup, study, None, False, False
            self.kept = {}
            self._memos.clear()

    def _take_over(self, study: Study) -> None:
        task = study.task
        self._reset(
            Setup(task.table.name, b"", ReadOptions(), task.table, task.options, task, "", study.design, task.kind),
            study,
        )

    def _read(self, setup: Setup) -> Setup:
        try:
            with self.server.reading():
                table = read_table(setup.content, setup.reading, name=setup.name)
            self.server.hosting.check_table(table)
        except InputError as error:
            return replace(setup, table=None, task=None, problem=str(error))
        options = setup.options
        if options is None or not {options.target, *options.drop, *options.keep} <= set(table.frame):
            options = TaskOptions(suggest_target(table))
        return _with_task(replace(setup, table=table, options=options))


def _with_task(setup: Setup) -> Setup:
    assert setup.table and setup.options
    try:
        task = make_task(setup.table, setup.options)
    except InputError as error:
        return replace(setup, task=None, problem=str(error))
    design = setup.design
    if setup.kind != task.kind:
        design = replace(design, methods=expand("standard", not task.classes), settings={})
    design = replace(design, repeats=1) if task.options.time else design
    return replace(setup, task=task, problem="", design=design, kind=task.kind)
