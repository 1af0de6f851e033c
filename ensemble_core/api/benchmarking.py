"""Many tables in one comparison, from Python."""

from __future__ import annotations  # so that inspect.signature works without the names that are imported for types

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeGuard

import pandas as pd

from ensemble_core.analysis.many_tables.standings import standings
from ensemble_core.analysis.many_tables.verdict import OverallVerdict, outcome
from ensemble_core.api.results import Results
from ensemble_core.data.inputs import all_as_written, opened
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.reading.sources import name_of
from ensemble_core.data.table import ReadOptions
from ensemble_core.data.task import Task, TaskOptions
from ensemble_core.engine.collection import Collection, Fits, distinct_names, new_collection
from ensemble_core.engine.running.collection_run import CollectionRun
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.storage.archive import open_study
from ensemble_core.engine.storage.collection_archive import open_collection, pack_collection
from ensemble_core.engine.storage.recognising import is_saved_collection, is_saved_study
from ensemble_core.engine.storage.store import Store
from ensemble_core.engine.study import Design
from ensemble_core.errors import InputError
from ensemble_core.export.many_tables import collection_report, describe_collection
from ensemble_core.export.paper import Paper, paper_of_collection
from ensemble_core.files import write_atomically
from ensemble_core.methods.catalog import expand
from ensemble_core.methods.spec import Value

if TYPE_CHECKING:
    from ensemble_core.views.view import Chart

Targets = Hashable | Sequence[Hashable] | Mapping[str, Hashable]


@dataclass
class Benchmark:
    """Methods compared over many tables, from `benchmark` or `load_benchmark`."""

    collection: Collection
    """It gains the fits that `view` runs, so that the report and `save` have them too."""
    workers: int | None = None
    scheduler: str | None = None

    def __repr__(self) -> str:
        found = self.verdict()
        return f"{found.text if found else ''}\n\n{self.scores().to_string()}"

    def __getitem__(self, table: str) -> Results:
        """One table's own study, as `compare` would have given it."""
        return Results(self.collection.study(table), self.workers, self.scheduler)

    @property
    def tables(self) -> list[str]:
        """The names of those that have a study."""
        return list(self.collection.studies)

    @property
    def failures(self) -> dict[str, str]:
        """By name, why each of the other tables has none."""
        return dict(self.collection.failed)

    def ranked_by(self, metric: str | None) -> Benchmark:
        """The same fits, ranked by this metric on the tables that can have it. None gives each table its own."""
        return replace(self, collection=self.collection.ranked_by(metric))

    def scores(self) -> pd.DataFrame:
        """A row for each table: its metric, and then each method's mean score in it."""
        found = standings(self.collection)
        rows = {name: {"metric": found.metrics[name].name} | scores for name, scores in found.scores.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("table")

    def ranks(self) -> pd.Series:
        """By method id, the mean rank over the tables. The best, which is the lowest, comes first."""
        ranks = {method.id: rank for method, rank in standings(self.collection).mean_ranks.items()}
        return pd.Series(ranks, name="mean_rank", dtype=float).rename_axis("method")

    def pairs(self) -> pd.DataFrame:
        """For each pair `a` and `b`: a's wins, ties and losses, Wilcoxon's `p`, and Holm's `adjusted_p`."""
        return pd.DataFrame(pair.described() for pair in standings(self.collection).pairs)

    def verdict(self) -> OverallVerdict | None:
        """Which method wins and how sure that is; `.text` has it in words. None without two methods to rank."""
        return outcome(self.collection, standings(self.collection))

    def summary(self) -> dict[str, Any]:
        """What `ensemble-lab benchmark --json` prints."""
        return describe_collection(self.collection)

    def views(self) -> dict[str, str]:
        """By id, the question of every view that applies."""
        from ensemble_core.views.many_tables.catalog import applicable

        return applicable(self.collection)

    def view(self, id: str) -> Chart:
        """One of `views()`, with its `title`, `reading`, Plotly `figure` and `table`. It runs any fits it needs."""
        from ensemble_core.views.many_tables.catalog import open_view
        from ensemble_core.views.standalone import on_white

        self._fit(open_view(self.collection, id).missing_table_fits())
        chart = open_view(self.collection, id).chart()
        return replace(chart, figure=on_white(chart))

    def finish(self) -> None:
        """Run what is left of a comparison that was stopped before it was saved."""
        self._fit(self.collection.missing(self.collection.plan()))

    def paper(self) -> Paper:
        """Tables as `latex` and as `html` for Word, `fold_scores`, and a `methods` paragraph."""
        return paper_of_collection(self.collection)

    def report(self, path: str | Path) -> None:
        """Write the verdict and the charts to `path`, as one HTML file that opens offline."""
        write_atomically(path, collection_report(self.collection))

    def save(self, path: str | Path) -> None:
        """Write it to `path`, as one zip for `load_benchmark`. It contains all the tables."""
        write_atomically(path, pack_collection(self.collection))

    def _fit(self, fits: Fits) -> None:
        if fits:
            run = CollectionRun(self.collection, fits)
            with Pool(start_workers(self.workers, self.scheduler)) as pool:
                pool.wait(run)
            self.collection = run.collection()


def benchmark(
    tables: Iterable[Any] | Mapping[str, Any],
    target: Targets = None,
    methods: Sequence[str] | str = "standard",
    *,
    metric: str | None = None,
    members: int | None = None,
    settings: Mapping[str, Mapping[str, Value]] | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    scores_only: bool = False,
    resume: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Benchmark:
    """Cross-validate the same methods on many tables, and say which wins.

    Args:
        tables: A list of whatever `compare` takes, such as paths and data frames; or a dict of them by name.
            A study, saved or not, stands for its table as it was read and set up, with its own target.
        target: A column's name, or several: each table predicts the first that it has, or else its last column.
            Or a dict of them, by the table's name.
        methods: As for `compare`. One that cannot predict some table's target is not ranked.
        metric: What to rank by, on the tables that can have it. By default, the one that suits each table.
        members: As for `compare`, and so are `settings`, `folds`, `repeats`, `seed` and `scores_only`.
        resume: Keep each fit on this computer, and reuse those that are kept.
        workers: As for `compare`. All the tables share them.
        scheduler: As for `compare`.

    Returns:
        The finished comparison. A table that cannot be studied does not end it: see `Benchmark.failures`.

    Raises:
        InputError: A choice cannot be used, or none of the tables can. The message says why.
    """
    chosen = {id: dict(values) for id, values in (settings or {}).items()}
    design = Design(expand(methods, regression=False), members, chosen, folds, repeats, seed, scores_only)
    with Pool(start_workers(workers, scheduler)) as pool:  # they load their libraries while the tables are read
        collection = new_collection(read_tasks(tables, target), design).ranked_by(metric)
        run = CollectionRun(collection, collection.plan(), Store() if resume else None)
        pool.wait(run)
    return Benchmark(run.collection(), workers, scheduler)


def load_benchmark(
    path: str | Path | IO[bytes], *, workers: int | None = None, scheduler: str | None = None
) -> Benchmark:
    """Open a comparison over many tables that was saved from Python, the command line or the dashboard.

    Raises:
        InputError: The file is missing, damaged or not such a comparison.
    """
    return Benchmark(open_collection(path), workers, scheduler)


def read_tasks(tables: Iterable[Any] | Mapping[str, Any], target: Targets) -> dict[str, Task | str]:
    """By name, each table's task, or why it has none."""
    sources = _by_name(tables)
    if isinstance(target, Mapping) and (unknown := [name for name in target if name not in sources]):
        raise InputError(f"A target is given for {unknown[0]!r}, but the tables are: {', '.join(sources)}.")
    tasks: dict[str, Task | str] = {}
    for name, source in sources.items():
        try:
            tasks[name] = _read_task(name, source, target)
        except InputError as error:
            tasks[name] = str(error)
        except Exception as error:  # such as running out of memory; one table must not end the comparison
            tasks[name] = f"Reading it met an error: {type(error).__name__}: {error}"
    return tasks


def _read_task(name: str, source: Any, target: Targets) -> Task:
    if isinstance(source, Results):
        return source.study.task
    given = opened(source, ReadOptions())
    if _can_be_read_twice(given.source):
        if is_saved_study(given.source):
            return open_study(given.source).task
        if is_saved_collection(given.source):
            raise InputError("It is a saved comparison over many tables. Open it alone.")
    table = read_table(given.source, given.reading, name=name)
    if isinstance(target, Mapping):
        wanted = all_as_written(target.get(name))
    else:
        wanted = tuple(column for column in all_as_written(target) if column in table.frame)
    return make_task(table, TaskOptions(wanted[0] if wanted else table.frame.columns[-1]))


def _can_be_read_twice(source: object) -> TypeGuard[bytes | Path]:
    """Unlike a pipe."""
    return isinstance(source, bytes) or (isinstance(source, Path) and source.is_file())


def _by_name(tables: Iterable[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(tables, Mapping):
        return {str(name): source for name, source in tables.items()}
    if isinstance(tables, str | bytes | os.PathLike | pd.DataFrame) or not isinstance(tables, Iterable):
        raise InputError("Give a list of tables, or a dict of them by name. For one table, use compare.")
    sources = list(tables)
    names = (
        name_of(Path(source)) if isinstance(source, str | os.PathLike) else f"table {place}"
        for place, source in enumerate(sources, 1)
    )
    return dict(zip(distinct_names(names), sources, strict=True))
