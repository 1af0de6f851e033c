"""Several studies from Python: the library, the same set-up on a new file, and two studies side by side."""

from __future__ import annotations  # so that inspect.signature works without the names that are imported for types

import warnings
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ensemble_core.analysis.studies.listing import Listed, Summary, list_kept, newest_first
from ensemble_core.analysis.studies.two import TwoStudies, two_studies
from ensemble_core.api.comparing import own_labels
from ensemble_core.api.results import Results
from ensemble_core.data.inputs import opened
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.engine import pairing
from ensemble_core.engine.running.budgeted import main_run
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.same_setup import options_as_before, read_as_before, study_as_before
from ensemble_core.engine.storage.store import Store, Stored, checked_name
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.wording import quote, quoted, unused_name

if TYPE_CHECKING:
    from ensemble_core.views.view import Chart


class Library:
    """The studies that are kept on this computer: the dashboard's, and those that you `add`.

    A study is picked by its name, or by its id in `list()`.

    Args:
        folder: Where they are kept, if not in the dashboard's own place.
        workers: As for `compare`, for any further fits of a study that is opened.
        scheduler: As for `compare`.
    """

    def __init__(self, folder: str | Path | None = None, *, workers: int | None = None, scheduler: str | None = None):
        self._store = Store(None if folder is None else Path(folder))
        self._workers = workers
        self._scheduler = scheduler

    def __repr__(self) -> str:
        return str(self.list()[["name", "table", "target", "verdict", "date"]].to_string(index=False))

    def list(self) -> pd.DataFrame:
        """A row for each study, the newest first: its name, table, target, size, verdict and date."""
        rows = {
            study.identity: {"name": study.name, **asdict(study.summary), "date": datetime.fromtimestamp(study.date)}
            for study in newest_first(list_kept(self._store, self._store.studies()))
        }
        columns = ["name", *asdict(Summary()), "date"]
        return pd.DataFrame(rows.values(), pd.Index(rows, name="id"), columns)

    def open(self, study: str) -> Results:
        """The study with every result that was kept, and its decision. `save` then writes it as a zip."""
        return Results(self._store.open_whole(self._find(study)), self._workers, self._scheduler)

    def add(self, results: Results, name: str | None = None) -> str:
        """Keep a study, so that the dashboard lists it too. Returns its id."""
        identity = results.study.identity
        if name is not None:
            self._check_free(name, identity)
        self._store.begin(results.study)
        stored = self._store.find(identity)
        if stored is None or not self._store.open_whole(stored).has(results.study.results):
            raise InputError(f"The study could not be kept whole in {self._store.root}. Use `save` instead.")
        self._store.rename(stored, stored.name if name is None else name)
        return identity

    def rename(self, study: str, name: str) -> None:
        """List it under another name."""
        stored = self._find(study)
        self._check_free(name, stored.identity)
        self._store.rename(stored, name)

    def delete(self, study: str) -> None:
        """Delete it with its copy of the table. No other study loses anything."""
        self._store.delete(self._find(study))

    def _names(self) -> dict[str, str]:
        """Identities, by the names that `list` gives."""
        kept = (Listed(each.identity, each.name, each.modified, Summary()) for each in self._store.studies())
        return {study.name: study.identity for study in newest_first(kept)}

    def _check_free(self, name: str, identity: str) -> None:
        name = checked_name(name)
        if name != unused_name(name, [taken for taken, other in self._names().items() if other != identity]):
            raise InputError("Another study has that name. Choose a new one.")

    def _find(self, study: str) -> Stored:
        names = self._names()
        if stored := self._store.find(names.get(study, study)):
            return stored
        raise InputError(f"The library has no study {quote(study)}. It has: {quoted(list(names)) or 'none'}.")


@dataclass(frozen=True)
class SideBySide:
    """Two studies, called A and B, from `side_by_side`."""

    _found: TwoStudies

    def __repr__(self) -> str:
        return "\n\n".join([self.text, *(part.to_string() for part in (self.differences, self.table) if len(part))])

    @property
    def paired(self) -> bool:
        """Whether each fold holds out the same rows in both. If not, see `on_shared_folds`."""
        return not self._found.unpaired

    @property
    def text(self) -> str:
        """Which is better, and how sure that is."""
        return self._found.text

    @property
    def differences(self) -> pd.DataFrame:
        """What differs in the set-up, with a column for each study."""
        return pd.DataFrame(self._found.differences, columns=["what", "a", "b"]).set_index("what")

    @property
    def table(self) -> pd.DataFrame:
        """The row "chosen" for the method that each study uses, then one for each method that both have.

        `a` and `b` are the scores. If the folds pair up, `gain` is how much better B is, from `low` to `high`.
        """
        return self._found.table

    def charts(self) -> dict[str, Chart]:
        """The "scores" and, if the folds pair up, the "gain": each with a `reading`, `figure` and `table`."""
        from ensemble_core.views.standalone import on_white
        from ensemble_core.views.two_studies import charts_of

        return {name: replace(chart, figure=on_white(chart)) for name, chart in charts_of(self._found).items()}


def side_by_side(a: Results, b: Results, metric: str | None = None) -> SideBySide:
    """What differs between two studies, and the paired difference of their scores where their folds pair up.

    Args:
        a: The first study.
        b: The second. A positive gain says that this one is better.
        metric: A name such as "f1". By default, the first study's.
    """
    return SideBySide(two_studies(a.study, b.study, a.study.metric(metric) if metric else None))


def on_shared_folds(a: Results, b: Results) -> tuple[Results, Results]:
    """The two studies on the same rows and folds, for `side_by_side`. Only one whose folds change is run again.

    Raises:
        InputError: They predict different things, or have no rows that both set-ups can use.
    """
    first, second = pairing.on_shared_folds(a.study, b.study)
    return (a if first is a.study else _run(first, a)), (b if second is b.study else _run(second, b))


def same_setup(results: Results, source: Any) -> Results:
    """Study a new table as these results were: the same reading, columns, folds, methods and decision.

    A warning says each thing that no longer applies.

    Args:
        results: The earlier study.
        source: Anything that `compare` takes.

    Raises:
        InputError: The table cannot be used, or lacks the target.
    """
    old = results.study
    given = opened(source, ReadOptions())

    def read(reading: ReadOptions) -> Table:
        return read_table(
            given.source, replace(reading, encoding=given.reading.encoding or reading.encoding), name=given.name
        )

    table, _, unread = read_as_before(old.task.table, read)
    options, unchosen = options_as_before(old.task, table)
    if options.target.casefold() != old.task.options.target.casefold():
        raise InputError(f"The table has no column {quote(old.task.options.target)}, which the study predicts.")
    study, undecided = study_as_before(old, make_task(table, options))
    for remark in (*unread, *unchosen, *undecided):
        warnings.warn(remark, stacklevel=2)
    return _run(replace(study, labels=own_labels(given.source, study.task)), results)


def _run(study: Study, like: Results) -> Results:
    with Pool(start_workers(like.workers, like.scheduler)) as pool:
        return Results(pool.finish(main_run(study, len(pool.workers))), like.workers, like.scheduler)
