"""AutoGluon's side of `benchmarks.accuracy`, which runs this file with the Python that has AutoGluon.

python benchmarks/autogluon_side.py OUT_FOLDER BUDGET NAME.train.csv ...

With a budget of 0 it is the default fit; otherwise `best_quality` for that many seconds of the processor. Either is
told the metric that it is judged by. Each table leaves NAME.csv, its answers for the held-back rows, and NAME.json.
"""

import importlib
import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor

_METRICS = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "root_mean_squared_error"}
_LOADED_IN_FIT = ("catboost", "fastai.tabular.all", "lightgbm", "sklearn.ensemble", "torch._dynamo", "xgboost")


def _kind(target: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(target):
        return "regression"
    return "binary" if target.nunique() == 2 else "multiclass"


def run(train_path: Path, out: Path, budget: int) -> None:
    name = train_path.name.removesuffix(".train.csv")
    train, test = pd.read_csv(train_path), pd.read_csv(train_path.with_name(f"{name}.test.csv"))
    kind = _kind(train["target"])
    in_this_process = {
        "ag_args_ensemble": {"fold_fitting_strategy": "sequential_local"},
        "ds_args": {"memory_safe_fits": False},
    }
    options = {"presets": "best_quality", "time_limit": budget, **in_this_process} if budget else {}
    with tempfile.TemporaryDirectory() as models:
        started = time.process_time()
        predictor = TabularPredictor("target", kind, _METRICS[kind], path=models, verbosity=1)
        predictor.fit(train, num_cpus=1, **options)
        seconds = time.process_time() - started
        new = test.drop(columns="target")
        answers = predictor.predict(new) if kind == "regression" else predictor.predict_proba(new)
        answers.to_csv(out / f"{name}.csv", index=False)
        (out / f"{name}.json").write_text(json.dumps({"seconds": seconds, "models": predictor.model_names()}))


if __name__ == "__main__":
    for library in _LOADED_IN_FIT:  # so that the first table does not pay for them
        importlib.import_module(library)
    time.time = time.process_time  # its time limits then mean the same on a busy machine
    for path in sys.argv[3:]:
        run(Path(path), Path(sys.argv[1]), int(sys.argv[2]))
