"""Which of a study's methods is used: the one asked for, the one decided on, or the recommended one."""

from ensemble_core.analysis.scores import ranked
from ensemble_core.analysis.verdict import verdict
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric


def recommended_method(study: Study, metric: Metric) -> Method:
    """The verdict's method, whatever the decision. If nothing beats guessing, it is still the best real method."""
    if not study.scored:
        raise InputError("No method of this study has a score, so none can be recommended. Run the study again.")
    found = verdict(study, metric)
    if found and found.beats_baseline:
        return found.recommended
    return next(iter(ranked(study, metric)), study.baseline)


def chosen_method(study: Study) -> Method:
    """The method that views show: the decision's once it has a score, and until then the recommended one."""
    for method in study.scored:
        if method.id == study.decision.method:
            return method
    return recommended_method(study, study.chosen_metric)


def method_to_use(study: Study, id: str | None = None, metric: Metric | None = None) -> Method:
    """The method named, or else the decision's, or else the recommended. One without a score is refused."""
    id = id or study.decision.method
    if id is None:
        return recommended_method(study, metric or study.chosen_metric)
    method = study.method(id)
    if method not in study.scored:
        raise InputError(f"{method.label} has no score in this study. {study.failed.get(method, 'Run it first.')}")
    return method
