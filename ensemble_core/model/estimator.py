"""A study's method as a scikit-learn estimator on DataFrames."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d
from threadpoolctl import threadpool_limits

from ensemble_core.analysis.calibration import calibration
from ensemble_core.analysis.cutoff import decide
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.data.task import FILE_ORDER, Task, TaskOptions
from ensemble_core.engine.decision import check_cutoff
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import Design, Study, new_study, rows_of
from ensemble_core.errors import InputError
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.spec import Method
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.predictions import read_new


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """`options.keep` names the columns to learn from. Nothing that a study learned is among the parameters."""

    def __init__(self, method: Method, options: TaskOptions, reading: ReadOptions, seed: int = 0) -> None:
        self.method, self.options, self.reading, self.seed = method, options, reading, seed

    def _task(self, X: pd.DataFrame, y: Any, positive: str | None = None) -> Task:
        check_consistent_length(X, y)
        frame, options = _frame(X).rename(columns=str), self.options
        if absent := [name for name in options.keep if name not in frame]:
            raise InputError(f"X lacks {', '.join(map(repr, absent))}, which the study used. Add what is missing.")
        group, time = (name if name in (*frame, FILE_ORDER) else None for name in (options.group, options.time))
        names = [name for name in frame if name in (*options.keep, group, time)]
        kinds = {name: kind for name, kind in self.reading.kinds.items() if name in (*names, options.target)}
        cases = {name: merge for name, merge in self.reading.merge_case.items() if name in names}
        frame = frame[names].reset_index(drop=True)
        frame[options.target] = y
        table = read_table(frame, replace(self.reading, kinds=kinds, merge_case=cases))
        drop = tuple(name for name in names if name not in options.keep)
        return make_task(table, replace(options, group=group, time=time, drop=drop, positive=positive))

    def _learn(self, task: Task) -> Self:
        training = rows_of(task).prepare(self.seed)
        with threadpool_limits(1):
            self.model_, self.encoder_ = fit_method(self.method, training), training.encoder
        nothing, table = np.empty(0), replace(task.table, frame=task.table.frame.iloc[:0].copy())
        self.task_ = replace(task, table=table, rows=nothing, x=nothing, y=nothing, units=nothing)
        self.feature_names_in_, self.n_features_in_ = np.array(task.used, object), len(task.used)
        return self

    def _outputs(self, X: pd.DataFrame) -> Outputs:
        check_is_fitted(self)
        x = read_new(self.task_, _frame(X)).x
        with threadpool_limits(1):
            return self.model_.predict(self.encoder_.encode(x))


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        return self._learn(self._task(X, column_or_1d(y, dtype=float)))

    def predict(self, X: pd.DataFrame) -> Array:
        return self._outputs(X)[:, 0]


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """`fit` cross-validates within its own rows, to see whether the probabilities need correcting."""

    def __init__(
        self,
        method: Method,
        options: TaskOptions,
        reading: ReadOptions,
        seed: int = 0,
        folds: int = 5,
        positive: Any = None,
        cutoff: float | None = None,
    ) -> None:
        super().__init__(method, options, reading, seed)
        self.folds, self.positive, self.cutoff = folds, positive, cutoff

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        codes, labels = pd.factorize(column_or_1d(y), sort=True)
        names = [f"class {code:03}" for code in range(len(labels))]
        positive = dict(zip(labels.tolist(), names, strict=True)).get(self.positive)
        if self.cutoff is not None and positive is None:
            raise InputError(f"The cut-off is for the class {self.positive!r}, which y lacks. Set `positive`.")
        task = self._task(X, pd.Categorical.from_codes(codes, names), positive)
        study = new_study(task, Design((), folds=self.folds, seed=self.seed))
        study = replace(study, methods=tuple(dict.fromkeys((study.baseline, self.method))))
        with Pool(start_workers(0)) as pool:
            study = pool.finish(Run(study, study.outer_fits(self.method)))
        method_to_use(study, self.method.id)
        return self.adopt(study, labels[[names.index(name) for name in task.classes]])

    def adopt(self, study: Study, labels: Array) -> Self:
        """Learn from a study that has already scored the method. `labels` stand for its classes."""
        check_cutoff(study.task, self.cutoff)
        self.labels_, self.classes_ = labels, np.sort(labels)
        self.correction_ = calibration(study, self.method).correction
        return self._learn(study.task)

    def predict(self, X: pd.DataFrame) -> Array:
        decided = decide(self._outputs(X), self.correction_, self.task_.positive, self.cutoff)
        return np.asarray(self.labels_[decided])

    def predict_proba(self, X: pd.DataFrame) -> Outputs:
        outputs = self._outputs(X)
        return self.correction_(outputs)[:, np.argsort(self.labels_)]


def fitted_estimator(study: Study, method: Method, labels: Array, cutoff: float | None) -> Classifier | Regressor:
    task, seed = study.task, study.design.seed
    check_cutoff(task, cutoff)
    options = replace(
        task.options,
        kind=task.kind,
        keep=task.used,
        group=task.group,
        find_group=False,
        time=task.time,
        find_time=False,
        sample_rows=None,
        drop_classes=(),
    )
    kinds = {column.name: column.kind for column in task.table.columns if column.name in task.used}
    known = task.table.reading
    reading = ReadOptions(day_first=known.day_first, missing=known.missing, kinds=kinds, merge_case=known.merge_case)
    if not task.classes:
        return Regressor(method, options, reading, seed)._learn(task)
    positive = None if task.positive is None else labels.tolist()[task.positive]
    return Classifier(method, options, reading, seed, study.design.folds, positive, cutoff).adopt(study, labels)


def _frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        raise InputError("Columns are matched by name, so X must be a DataFrame with the study's columns.")
    return X
