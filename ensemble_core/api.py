"""Ensemble Lab from Python."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ensemble_core.analysis.drivers import drivers, drivers_table, importance_fits
from ensemble_core.analysis.scores import leaderboard_table
from ensemble_core.analysis.verdict import Verdict, verdict
from ensemble_core.arrays import Array
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.data.task import Task, TaskKind, TaskOptions
from ensemble_core.engine.decision import check_cutoff
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import outstanding, plan, slow_warning
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.export.summary import describe_study
from ensemble_core.files import write_atomically
from ensemble_core.methods.catalog import expand
from ensemble_core.methods.spec import Value
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.predictions import prediction_run, predictions, read_new

if TYPE_CHECKING:
    from ensemble_core.model.estimator import Classifier, Regressor
    from ensemble_core.views.style import Chart

__all__ = ["ReadOptions", "Results", "compare", "load"]

Source: TypeAlias = pd.DataFrame | str | Path | bytes


@dataclass(frozen=True)
class Results:
    """A finished study. `metric` is by default the one that suits the table, and `method` the recommended."""

    study: Study
    workers: int | None = None
    scheduler: str | None = None
    labels: Array | None = field(default=None, compare=False)
    """The classes as a DataFrame had them, which need not be text."""

    def __repr__(self) -> str:
        found = self.verdict()
        return f"{found.text if found else ''}\n\n{self.leaderboard().to_string()}"

    def leaderboard(self, metric: str | None = None) -> pd.DataFrame:
        return leaderboard_table(self.study, self.study.metric(metric))

    def verdict(self, metric: str | None = None) -> Verdict | None:
        return verdict(self.study, self.study.metric(metric))

    def summary(self, metric: str | None = None) -> dict[str, Any]:
        """What `ensemble-lab compare --json` prints."""
        return describe_study(self.study, self.study.metric(metric))

    def extend(self, fits: Iterable[Fit]) -> "Results":
        """These results and those of some more fits, such as a deeper view needs."""
        todo = outstanding(self.study, fits)
        return replace(self, study=self._finish(Run(self.study, todo))) if todo else self

    def with_importance(self, method: str | None = None) -> "Results":
        """These results with the method's drivers measured, for the report, the charts and a saved study."""
        chosen = method_to_use(self.study, method)
        more = self.extend(importance_fits(self.study, chosen))
        if not more.study.has(importance_fits(self.study, chosen)):
            raise InputError(f"{chosen.label} could not be measured. {more.study.failures[chosen]}")
        return more

    def importance(self, method: str | None = None, metric: str | None = None) -> pd.DataFrame:
        """By column: how much worse the held-out score gets when it is shuffled, and which way it pushes."""
        decided = self._decided(metric, method)
        chosen = method_to_use(decided)
        study = self.with_importance(chosen.id).study
        return drivers_table(drivers(study, chosen, decided.chosen_metric)).set_index("column")

    def predict(
        self,
        source: Source,
        method: str | None = None,
        *,
        cutoff: float | None = None,
        reading: ReadOptions = ReadOptions(),
    ) -> pd.DataFrame:
        """The source's own columns, `prediction` and the probabilities. `attrs["notes"]` says what was done."""
        check_cutoff(self.study.task, cutoff)
        chosen = method_to_use(self.study, method)
        with Pool(start_workers(0 if self.workers == 0 else 1, self.scheduler)) as pool:  # it starts while we read
            new = read_new(self.study.task, source, reading)
            finished = pool.finish(prediction_run(self.study, chosen, new))
        if as_given := isinstance(source, pd.DataFrame) and (len(source), source.columns.nlevels) == (len(new.x), 1):
            new = replace(new, cells=pd.DataFrame(source).reset_index(drop=True))
        found = predictions(finished, chosen, new, cutoff)
        table = found.table
        if classes := self.study.task.classes:
            table["prediction"] = self._labels()[pd.Index(classes).get_indexer(table["prediction"])]
        if as_given:
            table.index = pd.DataFrame(source).index
        table.attrs["notes"] = (*found.notes, *new.notes)
        return table

    def estimator(self, method: str | None = None, *, cutoff: float | None = None) -> "Classifier | Regressor":
        """The method, fitted on all of the study's rows, as a scikit-learn estimator."""
        from ensemble_core.model.estimator import fitted_estimator

        return fitted_estimator(self.study, method_to_use(self.study, method), self._labels(), cutoff)

    def charts(
        self, metric: str | None = None, *, method: str | None = None, cutoff: float | None = None
    ) -> "dict[str, Chart]":
        """The report's charts by name, each with its `title`, `reading`, Plotly `figure` and `table`."""
        from ensemble_core.export.contents import charts_of
        from ensemble_core.views.standalone import on_white

        charts = charts_of(self._decided(metric, method, cutoff))
        return {name: replace(chart, figure=on_white(chart)) for name, chart in charts.items()}

    def report(
        self, path: str | Path, metric: str | None = None, *, method: str | None = None, cutoff: float | None = None
    ) -> None:
        """One HTML file that opens offline."""
        from ensemble_core.export.document import html_report

        write_atomically(path, html_report(self._decided(metric, method, cutoff)))

    def to_excel(
        self, path: str | Path, metric: str | None = None, *, method: str | None = None, cutoff: float | None = None
    ) -> None:
        """The verdict, and a sheet with the numbers of each chart."""
        from ensemble_core.export.document import workbook

        write_atomically(path, workbook(self._decided(metric, method, cutoff)))

    def script(self, metric: str | None = None) -> str:
        """Python that repeats the study from its file."""
        from ensemble_core.export.script import python_script

        return python_script(self.study, self.study.metric(metric))

    def save(self, path: str | Path) -> None:
        """One zip, which contains the table."""
        from ensemble_core.engine.storage.archive import pack_study

        write_atomically(path, pack_study(self.study))

    def _finish(self, run: Run) -> Study:
        with Pool(start_workers(self.workers, self.scheduler)) as pool:
            return pool.finish(run)

    def _decided(self, metric: str | None, method: str | None, cutoff: float | None = None) -> Study:
        """The study with whichever of these are given in place of its own decision's."""
        given = {"metric": metric, "method": method and method_to_use(self.study, method).id, "cutoff": cutoff}
        return self.study.decide(**{name: value for name, value in given.items() if value is not None})

    def _labels(self) -> Array:
        """For a file, the classes as pandas would read them."""
        task = self.study.task
        if self.labels is not None:
            return self.labels
        if {label.lower() for label in task.classes} == {"true", "false"}:
            return np.array([label.lower() == "true" for label in task.classes])
        labels = np.array(task.classes, object)
        return pd.to_numeric(labels) if task.table.frame[task.options.target].dtype.kind == "f" else labels


def compare(
    source: Source,
    target: str,
    methods: Sequence[str] | str = "standard",
    *,
    task: TaskKind | None = None,
    members: int | None = None,
    settings: Mapping[str, Mapping[str, Value]] | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    scores_only: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    reading: ReadOptions = ReadOptions(),
    **choices: Any,
) -> Results:
    """Run a study on a DataFrame or a file. `choices` are those of `TaskOptions`, such as `drop` or `group`."""
    for name in choices.keys() & {"drop", "keep", "drop_classes"}:
        choices[name] = (choices[name],) if isinstance(choices[name], str) else tuple(map(str, choices[name]))
    chosen = {id: dict(values) for id, values in (settings or {}).items()}
    with Pool(start_workers(workers, scheduler)) as pool:
        made = make_task(read_table(source, reading), TaskOptions(str(target), task, **choices))
        ids = expand(methods, regression=not made.classes)
        study = new_study(made, Design(ids, members, chosen, folds, repeats, seed, scores_only))
        if warning := slow_warning(study, len(pool.workers)):
            warnings.warn(f"{warning} To study a sample of the rows, pass sample_rows.", stacklevel=2)
        return Results(pool.finish(Run(study, plan(study))), workers, scheduler, _own_labels(source, made))


def _own_labels(source: Source, task: Task) -> Array | None:
    if not (isinstance(source, pd.DataFrame) and task.classes and source.shape == task.table.frame.shape):
        return None
    column = source.iloc[:, task.table.frame.columns.get_loc(task.options.target)]
    return np.asarray(column.iloc[task.rows[np.unique(task.y, return_index=True)[1]]].to_numpy())


def load(path: str | Path) -> Results:
    """A study saved from Python, the command line or the dashboard."""
    from ensemble_core.engine.storage.archive import open_study

    return Results(open_study(path))
