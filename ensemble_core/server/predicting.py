"""A visitor's fitted model and file to score. Each is offered only for the study and method that it was made for."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from ensemble_core.arrays import Outputs
from ensemble_core.engine.running.calls import Calls
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows, Schema, read_new
from ensemble_core.model.predictions import Predictions, predictions
from ensemble_core.model.ranges import USUAL_COVERAGE
from ensemble_core.model.training import AFFORDABLE_SECONDS, final_fit, model_key, scoring
from ensemble_core.server.setup import Setup
from ensemble_core.server.workspace import Workspace

_FORECAST_MARGIN = 3
"""A fit can take this many times its forecast, and must still end within a hosted server's limit."""
_BRIEF_SECONDS = 0.4
"""Work that ends this soon is waited for, since a progress bar would only delay the answer."""
_BYTES_FOR_AN_OUTPUT = 16
"""As it was computed, and as it is shown."""


def affordable_seconds(space: Workspace) -> float:
    """The longest forecast for which a study of a sample gets a model of all its rows."""
    return min(AFFORDABLE_SECONDS, space.server.hosting.budget.fit_seconds / _FORECAST_MARGIN)


class KeptModel:
    """The latest fitted model, or the work that is fitting it."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._key: Hashable = None
        self._fitting: Calls[FittedModel] | None = None
        self._model: FittedModel | None = None

    @property
    def nbytes(self) -> int:
        """Takes no lock, since other visitors' threads ask for it."""
        model = self._model
        fitting = self._fitting
        if model:
            return model.nbytes
        return sum(part.nbytes for part in list(fitting.values.values())) if fitting else 0

    def is_ready(self, study: Study, method: Method) -> bool:
        return self._model is not None and self._key == model_key(study, method)

    def fit(self, study: Study, method: Method) -> None:
        """Start fitting, unless this model is already kept or other work is under way."""
        with self._space.lock:
            if self.is_ready(study, method) or self._space.busy:
                return
            fitting = final_fit(study, method, affordable_seconds(self._space))
            self._space.run_aside(fitting)
            self._key = model_key(study, method)
            self._fitting = fitting
            self._model = None
        fitting.finished.wait(_BRIEF_SECONDS)

    def model(self, study: Study, method: Method) -> FittedModel | None:
        """None until `fit` has finished for this study and method. If it failed, that is raised, once."""
        with self._space.lock:
            if self._key != model_key(study, method):
                return None
            fitting = self._fitting
            if fitting and fitting.finished.is_set():
                self._fitting = None
                self._model = self._within_limit(fitting)
            return self._model

    def _within_limit(self, fitting: Calls[FittedModel]) -> FittedModel:
        model = fitting.result()
        if self._space.nbytes + model.nbytes > self._space.server.hosting.visitor_bytes:
            fitting.values.clear()
            raise InputError(
                f"{model.method.label} takes {model.nbytes / 1e6:,.0f} MB, more than one visitor may keep here. "
                "Use fewer members or another method, or run Ensemble Lab on your own computer."
            )
        return model


def kept_model(space: Workspace) -> KeptModel:
    """The workspace's one model. It goes when the table does."""
    kept: KeptModel = space.kept.setdefault("model", KeptModel(space))
    return kept


class NewFile:
    """The file to score, and the model's outputs for it."""

    def __init__(self, space: Workspace, study: Study, name: str, content: bytes) -> None:
        self._space = space
        self.setup = Setup(name, content)
        self.rows: NewRows | None = None
        self.edition = object()
        """Another one each time that the file is read."""
        self._remembered: dict[str, tuple[Hashable, Any]] = {}
        self._digest = ""
        self._asked: Hashable = None
        """The key of the model that the user asked to score the rows."""
        self._scoring: Calls[Outputs] | None = None
        self.follow(study)

    @property
    def nbytes(self) -> int:
        rows = self.rows
        if rows is None:
            return len(self.setup.content)
        outputs = _BYTES_FOR_AN_OUTPUT * len(rows.x) * (len(self._schema.classes) + 1) if self._scoring else 0
        return len(self.setup.content) + rows.nbytes + outputs

    def follow(self, study: Study) -> None:
        """Read the file afresh if the study now has other columns or rows."""
        if self._digest != study.task.digest:
            self._digest = study.task.digest
            self._schema = Schema.of(study.task, study.labels)
            self.reread()

    def reread(self, **changes: Any) -> None:
        """A file that cannot be read is kept, so that the way it is read can be corrected."""
        server = self._space.server
        setup = replace(self.setup, reading=replace(self.setup.reading, **changes))
        self.rows = None
        self.edition = object()
        self._remembered = {}
        self._ask(None)
        try:
            with server.quotas.reading():
                rows = read_new(self._schema, setup.content, setup.reading, setup.name)
            server.hosting.check_table(rows.table)
        except InputError as error:
            self.setup = replace(setup, table=None, problem=str(error))
        else:
            self.setup = replace(setup, table=rows.table, problem="")
            self.rows = rows

    def score(self, study: Study, method: Method) -> None:
        """Ask for this method's answers, fitting it first if it is not the kept model."""
        if self.rows and not self._space.busy:
            self._ask(model_key(study, method))
            kept_model(self._space).fit(study, method)

    def predictions(self, study: Study, method: Method, coverage: float = USUAL_COVERAGE) -> Predictions | None:
        """None until this study's method has answered. It starts the scoring as soon as the model is fitted."""
        with self._space.lock:
            if self.rows is None or self._asked != model_key(study, method):
                return None
            try:
                return self._advance(study, method, self.rows, coverage)
            except InputError:
                self._ask(None)
                raise

    def outputs(self, study: Study, method: Method) -> Outputs | None:
        """The method's own outputs, once `predictions` has given some."""
        work = self._scoring
        return work.result() if work and work.values and self._asked == model_key(study, method) else None

    def remember[T](self, name: str, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives for these rows. Under each name, only the value for the latest key is kept."""
        if name not in self._remembered or self._remembered[name][0] != key:
            self._remembered[name] = key, compute()
        value: T = self._remembered[name][1]
        return value

    def _advance(self, study: Study, method: Method, rows: NewRows, coverage: float) -> Predictions | None:
        model = kept_model(self._space).model(study, method)
        if model is None:
            return None
        if self._scoring is None and not self._space.busy:
            work = scoring(model, rows)
            self._space.run_aside(work)
            self._scoring = work
            work.finished.wait(_BRIEF_SECONDS)
        if self._scoring is None or not self._scoring.finished.is_set():
            return None
        # The notes speak of doubts and of the verdict.
        shown_for = (model.key, study.decision.cutoff, coverage, study.task, study.scored)
        outputs = self._scoring.result()
        return self.remember("predictions", shown_for, lambda: predictions(study, model, rows, outputs, coverage))

    def _ask(self, key: Hashable) -> None:
        self._asked = key
        self._scoring = None
