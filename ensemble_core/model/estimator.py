"""A study's method as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.inputs import as_frame, as_written, named_by_position
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.data.target import MIN_ROWS
from ensemble_core.data.task import FILE_ORDER, Task, TaskOptions
from ensemble_core.engine.decision import check_cutoff
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import Design, Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method, Value
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import read_new
from ensemble_core.model.training import final_fit


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Nothing that a study learned is among the parameters, so a clone learns everything afresh.

    `options.keep` names the columns to learn from, and `layouts` the columns that an array may stand for. Each of
    the method's settings is a parameter too, such as `max_depth`; `settings` holds those that have been changed.
    """

    model_: FittedModel
    layouts_: tuple[tuple[str, ...], ...]
    feature_names_in_: Array

    def __init__(
        self,
        method: Method,
        options: TaskOptions,
        reading: ReadOptions,
        seed: int = 0,
        settings: Mapping[str, Value] | None = None,
        layouts: tuple[tuple[str, ...], ...] = (),
    ) -> None:
        self.method = method
        self.options = options
        self.reading = reading
        self.seed = seed
        self.settings = settings
        self.layouts = layouts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, the method's settings too."""
        own: dict[str, Any] = super().get_params(deep=False)
        return self._settings() | own if deep else own

    def set_params(self, **params: Any) -> Self:
        """A setting goes by its name, as `max_depth` or `method__max_depth`. Its value is checked by `fit`."""
        own = self.get_params(deep=False)
        super().set_params(**{name: value for name, value in params.items() if name in own})
        changed = {name.removeprefix("method__"): value for name, value in params.items() if name not in own}
        known = self._settings()
        for name in changed.keys() - known.keys():
            raise InputError(f"Invalid parameter {name!r}. The method's settings are: {', '.join(known) or 'none'}.")
        if changed := {name: value for name, value in changed.items() if value is not known[name]}:
            self.settings = {**(self.settings or {}), **changed}
        return self

    def _settings(self) -> dict[str, Any]:
        if not isinstance(self.method, Method):  # scikit-learn has anything stored, and checked only by `fit`
            return {}
        values = {setting.name: self.method.value(setting.name) for setting in self.method.offered}
        return values | dict(self.settings) if isinstance(self.settings, Mapping) else values

    def _task(self, X: Any, y: Any, positive: str | None = None) -> Task:
        check_consistent_length(X, y)
        options, reading = self.options, self.reading
        if _has_names(X, options.keep):
            frame = as_frame(X).rename(columns=as_written)
        else:
            frame = _from_array(X, fewest_rows=MIN_ROWS)
            if frame.shape[1] in map(len, self.layouts):
                frame = named_by_position(frame, self.layouts)
            else:  # other columns than the study's: all of them are used
                frame = frame.add_prefix("x")
                options = replace(options, target="y", keep=tuple(frame))
                reading = ReadOptions()
        if absent := [name for name in options.keep if name not in frame]:
            raise InputError(f"X lacks {', '.join(map(repr, absent))}, which the study used. Add what is missing.")
        group, time = (name if name in (*frame, FILE_ORDER) else None for name in (options.group, options.time))
        names = [name for name in frame if name in (*options.keep, group, time)]
        kinds = {name: kind for name, kind in reading.kinds.items() if name in names}
        codes = {name: found for name, found in reading.missing_codes.items() if name in (*names, options.target)}
        cases = {name: merge for name, merge in reading.merge_case.items() if name in names}
        frame = frame[names].reset_index(drop=True)
        frame[options.target] = y
        table = read_table(frame, replace(reading, kinds=kinds, merge_case=cases, missing_codes=codes, keep_notes=True))
        drop = tuple(name for name in names if name not in options.keep)
        return make_task(table, replace(options, group=group, time=time, drop=drop, positive=positive))

    def _study(self, task: Task, folds: int) -> Study:
        """Of the baseline and then the method, unless that is the baseline."""
        study = new_study(task, Design((), folds=folds, seed=self.seed))
        method = self.method.set(**(self.settings or {}))
        return replace(study, methods=tuple(dict.fromkeys((study.baseline, method))))

    def _fit(self, study: Study, X: Any) -> Self:
        with Pool(start_workers(0)) as pool:
            self._adopt(pool.result(final_fit(study, study.methods[-1])))
        if not _has_names(X, self.options.keep):
            self.n_features_in_ = np.shape(np.asarray(X))[1]
            self.layouts_ = tuple(n for n in (*self.layouts, *self.layouts_) if len(n) == self.n_features_in_)
            del self.feature_names_in_
        return self

    def _adopt(self, model: FittedModel) -> Self:
        self.model_ = model
        self.layouts_ = (model.schema.used, *self.layouts)
        self.feature_names_in_ = np.array(model.schema.used, object)
        self.n_features_in_ = len(model.schema.used)
        return self

    def _outputs(self, X: Any) -> Outputs:
        check_is_fitted(self)
        if _has_names(X, self.model_.schema.used):
            frame = as_frame(X)
        else:
            frame = _from_array(X, fewest_rows=1)
            if frame.shape[1] not in map(len, self.layouts_):
                raise InputError(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            frame = named_by_position(frame, self.layouts_)
        return self.model_.outputs(read_new(self.model_.schema, frame))


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Predicts a number. `Results.estimator` makes one."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a data frame with the study's columns, or from an array."""
        task = self._task(X, _target(y).astype(float))
        return self._fit(self._study(task, folds=2), X)

    def predict(self, X: Any) -> Array:
        """A number for each row."""
        return self._outputs(X)[:, 0]


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Predicts a class. `Results.estimator` makes one."""

    def __init__(
        self,
        method: Method,
        options: TaskOptions,
        reading: ReadOptions,
        seed: int = 0,
        settings: Mapping[str, Value] | None = None,
        layouts: tuple[tuple[str, ...], ...] = (),
        folds: int = 5,
        positive: Any = None,
        cutoff: float | None = None,
    ) -> None:
        super().__init__(method, options, reading, seed, settings, layouts)
        self.folds = folds
        self.positive = positive
        self.cutoff = cutoff

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a data frame or an array. It cross-validates, to see if the probabilities need correcting."""
        y = _target(y)
        if y.dtype.kind != "O":  # which may hold any labels
            check_classification_targets(y)
        codes, labels = pd.factorize(y, sort=True)
        names = [f"class {code:03}" for code in range(len(labels))]
        positive = dict(zip(labels.tolist(), names, strict=True)).get(self.positive)
        if self.cutoff is not None and positive is None:
            raise InputError(f"The cut-off is for the class {self.positive!r}, which y lacks. Set `positive`.")
        task = self._task(X, pd.Categorical.from_codes(codes, names), positive)
        check_cutoff(task, self.cutoff)
        study = self._study(task, self.folds)
        study = replace(study, labels=tuple(labels[[names.index(name) for name in task.classes]].tolist()))
        with Pool(start_workers(0)) as pool:
            study = pool.finish(Run(study, study.outer_fits(study.methods[-1])))
        method_to_use(study, study.methods[-1].id)  # refuses one that failed
        return self._fit(study, X)

    def predict(self, X: Any) -> Array:
        """A class for each row: the method's own or, with a cut-off, by that."""
        outputs = self._outputs(X)
        return np.asarray(self.model_.schema.labels[self.model_.answers(outputs, self.cutoff)])

    def predict_proba(self, X: Any) -> Outputs:
        """The corrected probabilities, in the order of `classes_`."""
        outputs = self._outputs(X)
        return self.model_.correction(outputs)[:, _label_order(self.model_.schema.labels)]

    def _adopt(self, model: FittedModel) -> Self:
        self.classes_ = model.schema.labels[_label_order(model.schema.labels)]
        return super()._adopt(model)


def fitted_estimator(study: Study, model: FittedModel) -> Classifier | Regressor:
    """The study's fitted model as an estimator, with the study's choices as its parameters."""
    task = study.task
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
    codes = {column.name: column.missing_codes for column in task.table.columns if column.missing_codes}
    reading = ReadOptions(
        day_first=known.day_first,
        missing=known.missing,
        kinds=kinds,
        merge_case=known.merge_case,
        missing_codes=known.missing_codes | codes,
    )
    without_target, used, _ = model.schema.layouts
    shared: dict[str, Any] = {"seed": study.design.seed, "layouts": (without_target, used)}
    if not task.classes:
        return Regressor(model.method, options, reading, **shared)._adopt(model)
    positive = None if task.positive is None else model.schema.labels.tolist()[task.positive]
    own: dict[str, Any] = {"folds": study.design.folds, "positive": positive, "cutoff": study.decision.cutoff}
    return Classifier(model.method, options, reading, **shared, **own)._adopt(model)


def _has_names(X: Any, needed: tuple[str, ...]) -> bool:
    """A data frame whose columns are only numbered is an array, unless those numbers are the study's names."""
    names = getattr(X, "column_names", None) if not hasattr(X, "dtypes") else getattr(X, "columns", None)
    if names is None:
        return False
    return any(isinstance(name, str) for name in names) or set(needed) <= set(map(as_written, names))


def _from_array(X: Any, fewest_rows: int) -> pd.DataFrame:
    return as_frame(check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest_rows))


def _target(y: Any) -> Array:
    if y is None:
        raise InputError("Fitting requires y to be passed, but the target y is None.")
    values: Array = column_or_1d(y, warn=True)
    if values.dtype.kind in "fc" and np.isinf(values).any():
        raise InputError("Input y contains infinity. Correct those rows, or leave them out.")
    return values


def _label_order(labels: Array) -> Array:
    return np.argsort(pd.factorize(labels, sort=True)[0])
