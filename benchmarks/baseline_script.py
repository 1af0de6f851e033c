"""The standard study as a data scientist would script it, on all cores. It prints the numbers as JSON.

python -m benchmarks.baseline_script FILE TARGET classification|regression
"""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from mlxtend.evaluate import bias_variance_decomp
from sklearn import ensemble, model_selection
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

SHARES = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0]
MEMBERS = [1, 3, 10, 30, 100]
CLASS_METRICS = ["accuracy", "balanced_accuracy", "f1_macro", "roc_auc_ovr", "neg_log_loss"]
NUMBER_METRICS = ["r2", "neg_mean_squared_error", "neg_mean_absolute_error"]


def classifiers() -> dict[str, Any]:
    learners = {
        "tree": DecisionTreeClassifier(),
        "linear": LogisticRegression(max_iter=500),
        "knn": KNeighborsClassifier(),
        "naive_bayes": GaussianNB(),
    }
    return learners | {
        "bagging:tree": ensemble.BaggingClassifier(DecisionTreeClassifier(), n_estimators=100),
        "adaboost:tree": ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), n_estimators=100),
        "random_forest": ensemble.RandomForestClassifier(100),
        "gbdt": ensemble.HistGradientBoostingClassifier(max_iter=100, early_stopping=False),
        "xgboost": XGBClassifier(n_estimators=100),
        "voting": ensemble.VotingClassifier(list(learners.items()), voting="soft"),
        "stacking": ensemble.StackingClassifier(list(learners.items()), LogisticRegression(max_iter=500)),
    }


def regressors() -> dict[str, Any]:
    learners = {"tree": DecisionTreeRegressor(), "linear": Ridge(), "knn": KNeighborsRegressor()}
    return learners | {
        "bagging:tree": ensemble.BaggingRegressor(DecisionTreeRegressor(), n_estimators=100),
        "adaboost:tree": ensemble.AdaBoostRegressor(DecisionTreeRegressor(max_depth=3), n_estimators=100),
        "random_forest": ensemble.RandomForestRegressor(100),
        "gbdt": ensemble.HistGradientBoostingRegressor(max_iter=100, early_stopping=False),
        "xgboost": XGBRegressor(n_estimators=100),
        "voting": ensemble.VotingRegressor(list(learners.items())),
        "stacking": ensemble.StackingRegressor(list(learners.items())),
    }


def preparation(table: pd.DataFrame) -> Any:
    """Columns go by position, since mlxtend passes plain arrays."""
    is_number = np.array([pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes])
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    if is_number.all():
        return numbers if table.isna().any(axis=None) else StandardScaler()
    categories = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    return make_column_transformer((numbers, is_number), (categories, ~is_number))


def diversity(pipeline: Any, x: Any, classify: bool) -> float | None:
    """The mean disagreement of two members, or the variance of their numbers."""
    members = getattr(pipeline[-1], "estimators_", None)
    if members is None:
        return None
    x = pipeline[0].transform(x)
    columns = getattr(pipeline[-1], "estimators_features_", [slice(None)] * len(members))
    votes = np.array([member.predict(x[:, used]) for member, used in zip(members, columns, strict=True)])
    return float(np.mean([np.mean(votes != vote) for vote in votes]) if classify else votes.var(axis=0).mean())


def examine(pipeline: Any, x: Any, y: Any, classify: bool) -> dict[str, Any]:
    splitter = model_selection.StratifiedKFold if classify else model_selection.KFold
    shared = {"cv": splitter(5, shuffle=True, random_state=0), "n_jobs": -1}
    metrics = CLASS_METRICS if classify else NUMBER_METRICS
    folds = model_selection.cross_validate(
        pipeline, x, y, scoring=metrics, return_estimator=True, return_indices=True, **shared
    )
    fitted = zip(folds["estimator"], folds["indices"]["test"], strict=True)
    _, train, test = model_selection.learning_curve(
        pipeline, x, y, train_sizes=SHARES, shuffle=True, random_state=0, **shared
    )
    found = {
        "scores": {metric: folds[f"test_{metric}"].mean() for metric in metrics},
        "diversity": [diversity(model, x[rows], classify) for model, rows in fitted],
        "learning_curve": [train.mean(axis=1).tolist(), test.mean(axis=1).tolist()],
    }
    boosts = hasattr(pipeline[-1], "max_bins")
    if boosts or hasattr(pipeline[-1], "n_estimators"):
        size = "model__max_iter" if boosts else "model__n_estimators"
        _, test = model_selection.validation_curve(pipeline, x, y, param_name=size, param_range=MEMBERS, **shared)
        found["size_curve"] = test.mean(axis=1).tolist()
    return found


def main(path: str, target: str, task: str) -> None:
    table, classify = pd.read_csv(path), task == "classification"
    y = pd.factorize(table.pop(target), sort=True)[0] if classify else table.pop(target).to_numpy(float)
    x = table.to_numpy()
    pipelines = {
        name: Pipeline([("prepare", preparation(table)), ("model", model)])
        for name, model in (classifiers() if classify else regressors()).items()
    }
    found = {name: examine(pipeline, x, y, classify) for name, pipeline in pipelines.items()}
    x_train, x_test, y_train, y_test = model_selection.train_test_split(
        x, y, test_size=0.2, stratify=y if classify else None, random_state=0
    )
    parts = Parallel(n_jobs=-1, batch_size=1)(  # mlxtend uses one core, so the methods run side by side
        delayed(bias_variance_decomp)(
            clone(pipeline), x_train, y_train, x_test, y_test, "0-1_loss" if classify else "mse", 10, 0
        )
        for pipeline in pipelines.values()
    )
    for name, part in zip(pipelines, parts, strict=True):
        found[name]["bias_variance"] = [float(value) for value in part]
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
