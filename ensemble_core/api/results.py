"""A finished study, as a Python program uses it."""

from __future__ import annotations  # so that inspect.signature works without the names that are imported for types

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import EllipsisType
from typing import IO, TYPE_CHECKING, Any

import pandas as pd

from ensemble_core.analysis.columns import side_by_side
from ensemble_core.analysis.drivers import drivers, drivers_table, importance_fits
from ensemble_core.analysis.payoff import class_to_find
from ensemble_core.analysis.scores import leaderboard_table
from ensemble_core.analysis.verdict import Verdict, verdict
from ensemble_core.api.case import Case
from ensemble_core.api.checking import FileCheck
from ensemble_core.data.inputs import is_unnamed, named_by_position, opened
from ensemble_core.data.table import ReadOptions
from ensemble_core.engine.decision import Decision
from ensemble_core.engine.fits import Fit, FitResult
from ensemble_core.engine.plan import outstanding
from ensemble_core.engine.running.calls import Calls
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.export.held_out import held_out_table
from ensemble_core.export.summary import describe_study
from ensemble_core.files import write_atomically
from ensemble_core.metrics import Metric
from ensemble_core.model.cases import read_case, starting_values
from ensemble_core.model.check import checking
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.explainer import Explainer, preparing
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows, Schema, read_new
from ensemble_core.model.ranges import USUAL_COVERAGE, check_coverage
from ensemble_core.model.request import Request, fulfil
from ensemble_core.model.training import final_fit, model_key
from ensemble_core.model.what_if import trying

if TYPE_CHECKING:
    from ensemble_core.export.paper import Paper
    from ensemble_core.model.estimator import Classifier, Regressor
    from ensemble_core.views.view import Chart

_WORTH_A_PROCESS_SECONDS = 3.0
"""A shorter fit takes less time than starting a process for it. A longer one must be open to Ctrl-C."""
_STEPS_OF_ONE_FIT = 2
"""A model and its ranges. Work of more steps, such as reasons for many rows, is shared out among the workers."""


@dataclass(frozen=True)
class Results:
    """A finished study, from `compare` or `load`. It never changes: `decide` gives a new one.

    Wherever they appear, these arguments come in this order and are optional:

    - `method`: an id of the leaderboard. By default the decision's, or else the recommended one.
    - `metric`: a name such as "f1". By default the decision's, or else the one that suits the table.
    - `cutoff`: with two classes, the probability from which a row is flagged. By default the decision's.
    """

    study: Study
    workers: int | None = None
    scheduler: str | None = None
    _models: dict[Hashable, FittedModel] = field(default_factory=dict, compare=False)
    _explainers: dict[Hashable, Explainer] = field(default_factory=dict, compare=False)
    _further: dict[Fit, FitResult] = field(default_factory=dict, compare=False)
    """Fits that were run for views or drivers, kept so that none is run twice."""

    def __repr__(self) -> str:
        found = self.verdict()
        return f"{found.text if found else ''}\n\n{self.leaderboard().to_string()}"

    @property
    def decision(self) -> Decision:
        """What has been settled on: `method`, `metric`, `cutoff` and `costs`, each None until it is chosen."""
        return self.study.decision

    @property
    def failures(self) -> dict[str, str]:
        """By method id, why it failed. `traceback` says where."""
        return {method.id: reason for method, reason in self.study.failed.items()}

    def traceback(self, method: str) -> str:
        """The traceback of the error that made a method fail; empty if none was raised, or after `load`."""
        return self.study.tracebacks.get(self.study.method(method), "")

    def decide(
        self,
        method: str | EllipsisType | None = ...,
        metric: str | EllipsisType | None = ...,
        *,
        cutoff: float | EllipsisType | None = ...,
        costs: tuple[float, float] | EllipsisType | None = ...,
    ) -> Results:
        """These results with a decision, which predictions and exports follow and `save` keeps.

        Whatever is not given stays as it was, and None withdraws a choice. `costs` are those of a false alarm
        and of a missed row.
        """
        given = {"method": method, "metric": metric, "cutoff": cutoff, "costs": costs}
        study = self.study.decide(**{name: value for name, value in given.items() if value is not ...})
        if isinstance(method, str):
            method_to_use(study)  # refuses one that has no score
        return replace(self, study=study)

    def leaderboard(self, metric: str | None = None) -> pd.DataFrame:
        """A row for each method, best first: the metric with its 95% interval, then every other score."""
        return leaderboard_table(self.study, self._metric(metric))

    def verdict(self, metric: str | None = None) -> Verdict | None:
        """Which method to use and how sure that is; `.text` has it in words. None if every method failed."""
        return verdict(self.study, self._metric(metric))

    def summary(self, metric: str | None = None) -> dict[str, Any]:
        """What `ensemble-lab compare --json` prints."""
        return describe_study(self.study, self._metric(metric))

    def with_importance(self, method: str | None = None) -> Results:
        """These results with the method's drivers measured, for the report, the charts and a saved study."""
        chosen = method_to_use(self.study, method)
        more = replace(self, study=self._fitted(importance_fits(self.study, chosen)))
        if not more.study.has(importance_fits(self.study, chosen)):
            raise InputError(f"{chosen.label} could not be measured. {more.study.failures[chosen]}")
        return more

    def importance(self, method: str | None = None, metric: str | None = None) -> pd.DataFrame:
        """By column: how much worse the held-out score gets when it is shuffled, and which way it pushes."""
        decided = self._decided(method, metric)
        chosen = method_to_use(decided)
        study = self.with_importance(chosen.id).study
        return drivers_table(drivers(study, chosen, decided.chosen_metric)).set_index("column")

    def model(self, method: str | None = None) -> FittedModel:
        """The fitted model behind `predict` and `estimator`. It is fitted when first asked for, and then kept."""
        chosen = method_to_use(self.study, method)
        key = model_key(self.study, chosen)
        if key not in self._models:
            self._models[key] = self._result(final_fit(self.study, chosen))
        return self._models[key]

    def predict(
        self,
        source: Any,
        method: str | None = None,
        *,
        cutoff: float | None = None,
        coverage: float = USUAL_COVERAGE,
        reasons: int | None = None,
        top: int | None = None,
        about: Any = None,
        value: float | str | None = None,
        cost: float | None = None,
        success: float | None = None,
        reading: ReadOptions = ReadOptions(),
    ) -> pd.DataFrame:
        """Score new rows.

        Args:
            source: Anything that `compare` takes. Columns are matched by name, and an array's by position.
            method: See `Results`.
            cutoff: See `Results`.
            coverage: For a number, the share of true values that should lie between `low` and `high`.
            reasons: How many of the columns that push each row's answer most to give.
            top: Rank the rows, and predict the class for exactly this many, whatever the cut-off. With a number,
                only this many get a rank.
            about: The class that a list finds and that reasons speak of. By default that of interest; with many
                classes a list finds the rarest, and reasons speak of each row's own.
            value: What a success is worth: a number, or a column's name. The notes then give the list's saving,
                and without `top` the list holds every row that is worth acting on.
            cost: Of acting on one row; 0 by default.
            success: How often acting works on a row that really is of the class; 1 by default.
            reading: Corrections to how a file is read.

        Returns:
            The source's own columns, then `prediction` in the target's own labels, then `probability_<class>` for
            each class or else `low` and `high`, then `unusual`, which is empty or says what lies outside the
            studied rows; then `rank`, and `reason_1` and on, if asked for. `attrs["notes"]` says what was done,
            what to expect of a list, and what to beware of.
        """
        study = self._decided(method, cutoff=cutoff)
        new, frame = self._read(source, reading)
        request = Request.of(
            study.task,
            new,
            coverage=coverage,
            top=top,
            about=about,
            value=value,
            cost=cost,
            success=success,
            reasons=reasons,
        )
        model = self.model(method)
        found = fulfil(request, study, model, new, model.outputs(new), self._result)
        table = side_by_side(found.answers, new.cells if frame is None else frame.reset_index(drop=True))
        if classes := model.schema.spellings:
            table["prediction"] = model.schema.labels[pd.Index(classes).get_indexer(table["prediction"])]
        if frame is not None:
            table.index = frame.index
        table.attrs["notes"] = (*found.notes, *new.notes)
        return table

    def what_if(
        self,
        values: Mapping[str, Any] | None = None,
        method: str | None = None,
        *,
        row: int | None = None,
        about: Any = None,
        cutoff: float | None = None,
        coverage: float = USUAL_COVERAGE,
    ) -> Case:
        """One case's prediction, its range and reasons, and a curve for each leading column.

        Args:
            values: By column, those that differ from the starting row's. None is a blank.
            method: See `Results`.
            row: The row of the study's table to start from, counted from 1. By default a typical one.
            about: The class that the reasons and curves speak of. By default that of interest, or the predicted one.
            cutoff: See `Results`.
            coverage: As for `predict`.
        """
        check_coverage(coverage)
        study = self._decided(method, cutoff=cutoff)
        task = study.task
        output = None if about is None else class_to_find(task, about)
        case = read_case(
            Schema.of(task, study.labels), starting_values(task, row), dict({} if values is None else values)
        )
        model = self.model(method)
        if model.key not in self._explainers:
            self._explainers[model.key] = self._result(preparing(task, model))
        work = trying(task, model, self._explainers[model.key], case, study.decision.cutoff, coverage, output)
        return Case.of(self._result(work), model.schema)

    def export_model(
        self,
        path: str | Path,
        method: str | None = None,
        *,
        cutoff: float | None = None,
        coverage: float = USUAL_COVERAGE,
    ) -> str:
        """Write a zip to `path` that predicts without Ensemble Lab. Returns what it holds of the table, in words."""
        from ensemble_core.export.handover.bundle import handing_over

        check_coverage(coverage)
        study = self._decided(method, cutoff=cutoff)
        handover = self._result(handing_over(study.task, self.model(method)))
        write_atomically(path, handover.zip(study, coverage))
        return handover.contents

    def check(
        self,
        source: Any,
        method: str | None = None,
        metric: str | None = None,
        *,
        all_methods: bool = False,
        reading: ReadOptions = ReadOptions(),
    ) -> FileCheck:
        """Whether a method holds up on later rows, and which columns have shifted.

        Args:
            source: As for `predict`. It is scored if it has the target, but for rows that the study learned from.
            method: See `Results`.
            metric: See `Results`.
            all_methods: Fit and score every method of the study, for the result's `table()`.
            reading: Corrections to how a file is read.
        """
        study = self._decided(method, metric)
        new, _ = self._read(source, reading)
        found = checking(
            study, new, method_to_use(self.study, method), all_methods, lambda: self.model(method), self._result
        )
        return FileCheck(**vars(replace(found, notes=(*found.notes, *new.notes))))

    def held_out(self, method: str | None = None, *, cutoff: float | None = None) -> pd.DataFrame:
        """The study's rows, then each one's `prediction` from a model that had not learned from it.

        After it come `probability_<class>` for each class, the `mistake` if any, and the `fold`.
        """
        study = self._decided(method, cutoff=cutoff)
        return held_out_table(study, method_to_use(study))

    def estimator(self, method: str | None = None, *, cutoff: float | None = None) -> Classifier | Regressor:
        """The fitted model as a scikit-learn estimator, whose parameters include the method's settings."""
        from ensemble_core.model.estimator import fitted_estimator

        return fitted_estimator(self._decided(method, cutoff=cutoff), self.model(method))

    def views(self) -> dict[str, str]:
        """By id, the question of every view that applies to this study."""
        from ensemble_core.views.catalog import applicable

        return applicable(self.study)

    def view(self, id: str, **options: Any) -> Chart:
        """One chart, with its `title`, `reading`, Plotly `figure` and `table`. It runs any fits that it needs.

        Args:
            id: One of `views()`.
            **options: The view's own, such as `method`, `methods`, `metric` or `cutoff`. Each has a default.

        Raises:
            InputError: There is no such view or option, a value is not among its choices, or the view has
                nothing to show for this study.
        """
        from ensemble_core.views.catalog import open_view
        from ensemble_core.views.standalone import on_white

        study = self._fitted(open_view(self.study, id, options).missing_fits())
        chart = open_view(study, id, options).chart()
        return replace(chart, figure=on_white(chart))

    def charts(
        self, method: str | None = None, metric: str | None = None, *, cutoff: float | None = None
    ) -> dict[str, Chart]:
        """The report's charts by name, each with its `title`, `reading`, Plotly `figure` and `table`."""
        from ensemble_core.export.contents import charts_of
        from ensemble_core.views.standalone import on_white

        charts = charts_of(self._decided(method, metric, cutoff))
        return {name: replace(chart, figure=on_white(chart)) for name, chart in charts.items()}

    def report(
        self,
        path: str | Path,
        method: str | None = None,
        metric: str | None = None,
        *,
        cutoff: float | None = None,
        title: str | None = None,
    ) -> None:
        """Write one HTML file that opens offline. Its title is `title`, or else the study's name."""
        from ensemble_core.export.document import html_report

        study = self._decided(method, metric, cutoff)
        write_atomically(path, html_report(replace(study, name=title) if title else study))

    def to_excel(
        self, path: str | Path, method: str | None = None, metric: str | None = None, *, cutoff: float | None = None
    ) -> None:
        """Write a workbook to `path`: the verdict, and a sheet with the numbers of each chart."""
        from ensemble_core.export.document import workbook

        write_atomically(path, workbook(self._decided(method, metric, cutoff)))

    def paper(self, metric: str | None = None) -> Paper:
        """Output for a paper: tables as `latex` and as `html` for Word, `fold_scores`, and a `methods` paragraph."""
        from ensemble_core.export.paper import paper_of_study

        return paper_of_study(self._decided(None, metric))

    def script(self, metric: str | None = None) -> str:
        """The text of a Python program that repeats the study from its file."""
        from ensemble_core.export.script import python_script

        return python_script(self.study, self._metric(metric))

    def save(self, path: str | Path) -> None:
        """Write the study and its decision to `path`, as one zip for `load`. It contains the whole table."""
        from ensemble_core.engine.storage.archive import pack_study

        write_atomically(path, pack_study(self.study))

    def _result[T](self, work: Calls[T]) -> T:
        """On this computer, since a cluster's model may not load here."""
        here = self.workers == 0 or work.seconds < _WORTH_A_PROCESS_SECONDS
        count = 1 if work.progress(1).total <= _STEPS_OF_ONE_FIT else self.workers
        with Pool(start_workers(0 if here else count)) as pool:
            return pool.result(work)

    def _read(self, source: Any, reading: ReadOptions) -> tuple[NewRows, pd.DataFrame | None]:
        """New rows, and the data frame that they came as, if it can be given back with our columns."""
        schema = Schema.of(self.study.task, self.study.labels)
        given = opened(source, reading)
        frame = given.source if isinstance(given.source, pd.DataFrame) else None
        if frame is not None and is_unnamed(source):
            given = given._replace(source=named_by_position(frame, schema.layouts))
        new = read_new(schema, *given)
        as_given = frame is not None and len(frame) == len(new.x) and frame.columns.nlevels == 1
        return new, frame if as_given else None

    def _fitted(self, fits: Iterable[Fit]) -> Study:
        """The study with these fits too, but for any that fail."""
        todo = outstanding(self.study, fits)
        if not todo:
            return self.study
        known = {fit: self._further[fit] for fit in todo if fit in self._further}
        study = replace(self.study, results={**self.study.results, **known})
        if len(known) < len(todo):
            with Pool(start_workers(self.workers, self.scheduler)) as pool:
                study = pool.finish(Run(study, todo))
            self._further.update({fit: study.results[fit] for fit in todo if fit in study.results})
        return study

    def _metric(self, name: str | None) -> Metric:
        return self.study.metric(name or self.decision.metric)

    def _decided(self, method: str | None, metric: str | None = None, cutoff: float | None = None) -> Study:
        """The study with whichever of these are given in place of its own decision's."""
        given: dict[str, Any] = {"method": method, "metric": metric, "cutoff": cutoff}
        return self.decide(**{name: value for name, value in given.items() if value is not None}).study


def load(path: str | Path | IO[bytes], *, workers: int | None = None, scheduler: str | None = None) -> Results:
    """Open a study that was saved from Python, the command line or the dashboard.

    Args:
        path: The zip's path, or the zip as an open file.
        workers: As for `compare`, for any further fits.
        scheduler: As for `compare`.

    Raises:
        InputError: The file is missing, damaged or not a saved study.
    """
    from ensemble_core.engine.storage.archive import open_study

    return Results(open_study(path), workers, scheduler)
