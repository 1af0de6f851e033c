"""Studies that version 0.1.0 saved or kept. What is written here describes that version, and never changes."""

import hashlib
import json
from typing import Any

from ensemble_core.engine.fits import Fit
from ensemble_core.methods.spec import Method, Value

_CLASS_METRICS = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc", "log_loss")
_NUMBER_METRICS = ("mse", "rmse", "mae", "r2")
_RENAMED_ARRAYS = {"facts.donors": "facts.grid_rows"}
_USUAL_COLUMNS = 0.0
_ALL_COLUMNS = 1.0
"""A random forest for a number took all the columns as its usual share. Today that has to be asked for."""

_FOREST: dict[str, Value] = {"members": 100, "column_share": 0.0, "max_depth": 0, "min_leaf": 1}
_DEFAULTS: dict[str, dict[str, Value]] = {
    "tree": {"max_depth": 0, "min_leaf": 1, "pruning": 0.0, "max_leaves": 0},
    "linear": {"penalty": 1.0},
    "knn": {"neighbours": 5},
    "naive_bayes": {"smoothing": 1e-09},
    "svm": {"penalty": 1.0},
    "neural_net": {"penalty": 3.0, "units": 32, "steps": 100},
    "elm": {"units": 200, "penalty": 1.0, "steepness": 0.5},
    "bayes_net": {"smoothing": 5.0},
    "id3": {"max_depth": 0},
    "c45": {"min_leaf": 2, "confidence": 0.25, "prune": True, "max_depth": 0},
    "cba": {"conditions": 8, "support": 0.02, "confidence": 0.5},
    "cmar": {"conditions": 8, "support": 0.02, "confidence": 0.5, "coverage": 4},
    "cpar": {"conditions": 8, "best": 5},
    "random_forest": _FOREST,
    "extra_trees": _FOREST,
    "gbdt": {"members": 100, "max_leaves": 31, "learning_rate": 0.1, "min_leaf": 20, "loss": "squared"},
    "xgboost": {"members": 100, "max_depth": 6, "learning_rate": 0.3, "loss": "squared"},
    "experts": {"experts": 4, "penalty": 3.0},
    "two_phase": {"members": 100, "chains": 5},
    "bagging": {"members": 100},
    "adaboost": {"members": 100, "learning_rate": 1.0, "loss": "linear"},
    "subspace": {"members": 100, "column_share": 0.5},
    "restarts": {"members": 100, "vary_settings": True},
    "flipping": {"members": 100, "flip_rate": 0.3},
    "output_codes": {"members": 100},
    "selective": {"members": 50, "selection": "gasen"},
    "tuned": {"trials": 12, "seconds": 0.0, "metric": "accuracy"},
    "voting": {"rule": "soft", "veto_class": 0, "veto_votes": 1},
    "stacking": {"meta": "linear", "with_columns": False},
    "greedy": {"steps": 50},
}
"""A kept fit's file was named after the settings that differed from these."""


def upgrade(text: bytes) -> bytes:
    """A manifest of format 1 as one of format 2. The arrays stay where they are, one to a file."""
    saved = json.loads(text)
    regression = not saved["task"]["classes"]
    for method in saved["methods"]:
        _upgrade_method(method, regression)
    for number, fit in enumerate(saved["fits"]):
        fit["arrays"] = {array_name(name): [f"fits/{number}/{name}"] for name in fit["arrays"]}
        fit["libraries"] = 0
    saved |= {
        "identity": hashlib.sha256(text).hexdigest(),
        "name": "",
        "labels": [],
        "decision": {},
        "metrics": metric_names(regression),
        "libraries": [saved["versions"]],
    }
    return json.dumps(saved).encode()


def metric_names(regression: bool) -> tuple[str, ...]:
    """The order in which scores were stored."""
    return _NUMBER_METRICS if regression else _CLASS_METRICS


def array_name(stored: str) -> str:
    """Today's name for one of a result's arrays."""
    return _RENAMED_ARRAYS.get(stored, stored)


def file_names(fit: Fit, regression: bool) -> set[str]:
    """The names under which this fit may have been kept."""
    repeat, fold, share, piece, inner, noise = fit.part[:6]
    part = f"Part({repeat=:d}, {fold=:d}, {share=:d}, {piece=:d}, {inner=:d}, {noise=:d})"
    keys = {_key(fit.method, regression, all_columns) for all_columns in (_USUAL_COLUMNS, _ALL_COLUMNS)}
    return {hashlib.sha256(f"({key}, {part}, {fit.probe!r})".encode()).hexdigest() for key in keys}


def _upgrade_method(method: dict[str, Any], regression: bool) -> None:
    if regression and method["name"] == "random_forest" and method["settings"]["column_share"] == _USUAL_COLUMNS:
        method["settings"]["column_share"] = _ALL_COLUMNS
    for base in method["bases"]:
        _upgrade_method(base, regression)


def _key(method: Method, regression: bool, all_columns: float) -> str:
    """The method as it was spelled, if a forest's taking all the columns was spelled `all_columns`."""
    settings: dict[str, Any] = dict(method.settings)
    if regression and method.spec.name == "random_forest":
        spelled = {_ALL_COLUMNS: all_columns, _USUAL_COLUMNS: "a third"}
        settings["column_share"] = spelled.get(settings["column_share"], settings["column_share"])
    defaults = {setting.name: setting.default for setting in method.spec.settings} | _DEFAULTS.get(method.spec.name, {})
    chosen = [f"{name}={value}" for name, value in sorted(settings.items()) if value != defaults[name]]
    bases = [_key(base, regression, all_columns) for base in method.bases]
    return f"{method.spec.name}({','.join([*bases, *chosen])})"
