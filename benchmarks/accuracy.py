"""The recommended model's error on rows held back, and the study's time, beside AutoGluon's.

python -m benchmarks.accuracy TABLES RESULTS --autogluon PYTHON [--budget SECONDS] [--only NAME ...]

TABLES is a folder from `benchmarks.real_tables`, and PYTHON has AutoGluon. Without a budget, Standard meets AutoGluon's
default fit; with one, Best meets `best_quality`. Error is 1 - ROC AUC, log loss or RMSE. AutoGluon is told which, and
Ensemble Lab is not. Time is the processor's, on one core, without loading libraries.

Each side's answers are kept in a folder of RESULTS, and reused. Delete a side's folder to measure it again.
"""

import argparse
import importlib
import json
import os
import subprocess
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error

from benchmarks.markdown import print_head, print_row
from ensemble_core import Results, compare

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_LOADED_IN_FITS = ("lightgbm", "xgboost", "sklearn.neighbors", "sklearn.neural_network")
_STUDY_SHARE = 0.75
"""Of the budget. AutoGluon's covers its finished model, so the rest is left for our fit on all the rows."""


def run_autogluon(python: str, tables: list[Path], out: Path, budget: int) -> None:
    if left := [path for path in tables if not (out / f"{_name(path)}.json").exists()]:
        script = Path(__file__).with_name("autogluon_side.py")
        subprocess.run([python, script, out, str(budget), *left], check=True, env=os.environ | _ONE_THREAD)


def run_ours(train: Path, out: Path, budget: int) -> None:
    """Leaves NAME.csv and NAME.top.csv, the answers of the recommended method and of the top scorer, and NAME.json."""
    name = _name(train)
    task = "regression" if pd.api.types.is_numeric_dtype(_truth(train)) else "classification"
    preset = "best" if budget else "standard"
    started = time.process_time()
    with patch("ensemble_core.engine.running.budgeted.time", wraps=time, monotonic=time.process_time):
        results = compare(
            train, "target", preset, task=task, scores_only=True, budget=_STUDY_SHARE * budget or None, workers=0
        )
    verdict = results.verdict()
    assert verdict
    seconds = time.process_time() - started
    results.model()
    about = {
        "seconds": seconds,
        "seconds_with_model": time.process_time() - started,
        "rows": len(results.study.task.y),
        "recommended": results.model().method.label,
        "members": len(results.study.methods[-1].bases),
    }
    _answers(results, train, None).to_csv(out / f"{name}.csv", index=False)
    _answers(results, train, verdict.best.id).to_csv(out / f"{name}.top.csv", index=False)
    (out / f"{name}.json").write_text(json.dumps(about))


def error(truth: pd.Series, answers: pd.DataFrame) -> float:
    """`answers` has one column of numbers, or a column of probabilities for each class, under its name."""
    if answers.shape[1] == 1:
        return float(root_mean_squared_error(truth, answers))
    answers = answers.sort_index(axis=1)
    if answers.shape[1] == 2:
        return float(1 - roc_auc_score(truth == answers.columns[1], answers.iloc[:, 1]))
    # Both sides' probabilities are kept from zero alike, and so is that of a class which a side left out as too rare.
    answers = answers.reindex(columns=sorted({*answers, *truth}), fill_value=0).clip(lower=1e-6)
    return float(log_loss(truth, answers.div(answers.sum(axis=1), axis=0), labels=list(answers)))


def report(tables: list[Path], ours: Path, theirs: Path) -> None:
    print_head("table", "rows", "recommended", "error", "AutoGluon's", "ratio", "seconds", "with model", "AutoGluon's")
    rows = []
    for train in tables:
        name = _name(train)
        truth = _truth(train)
        row = json.loads((ours / f"{name}.json").read_text())
        row["their_seconds"] = json.loads((theirs / f"{name}.json").read_text())["seconds"]
        files = {"error": ours / f"{name}.csv", "top": ours / f"{name}.top.csv", "theirs": theirs / f"{name}.csv"}
        row |= {key: error(truth, pd.read_csv(path)) for key, path in files.items()}
        rows.append(row)
        errors = (f"{row['error']:.4g}", f"{row['theirs']:.4g}", f"{row['error'] / row['theirs']:.2f}")
        seconds = (f"{row[key]:.1f}" for key in ("seconds", "seconds_with_model", "their_seconds"))
        print_row(name, row["rows"], row["recommended"], *errors, *seconds)
    found = pd.DataFrame(rows)
    ratios = found["error"] / found["theirs"]
    times = found["seconds"] / found["their_seconds"]
    print_head(f"over {len(found)} tables", "")
    print_row("error over AutoGluon's, geometric mean", f"{gmean(ratios):.3f}")
    print_row("tables won", np.sum(ratios < 1))
    print_row("worst table", f"{ratios.max():.2f}")
    print_row("leaderboard's time over AutoGluon's, geometric mean", f"{gmean(times):.2f}")
    print_row("the same, of the totals", f"{found['seconds'].sum() / found['their_seconds'].sum():.2f}")
    print_row("the same, on the worst table", f"{times.max():.2f}")
    print_row("error over the top scorer's, geometric mean", f"{gmean(found['error'] / found['top']):.3f}")
    print_row("members of the blend", f"{found['members'].min()} to {found['members'].max()}")


def _name(train: Path) -> str:
    return train.name.removesuffix(".train.csv")


def _held_back(train: Path) -> Path:
    return train.with_name(f"{_name(train)}.test.csv")


def _truth(train: Path) -> pd.Series:
    return pd.read_csv(_held_back(train))["target"]


def _answers(results: Results, train: Path, method: str | None) -> pd.DataFrame:
    """As a user gets them."""
    scored = results.predict(_held_back(train), method)
    if classes := results.study.task.classes:
        return pd.DataFrame({label: scored[f"probability_{label}"] for label in classes})
    return scored[["prediction"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--autogluon", required=True, metavar="PYTHON")
    parser.add_argument("--budget", type=int, default=0, metavar="SECONDS")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    args = parser.parse_args()
    found = sorted(args.tables.glob("*.train.csv"))
    tables = [path for path in found if not args.only or _name(path) in args.only]
    if not tables:
        parser.error(f"{args.tables} holds no such tables. Make them with benchmarks.real_tables.")
    preset = f"best_{args.budget}" if args.budget else "default"
    ours = args.results / f"lab_{preset}"
    theirs = args.results / f"ag_{preset}"
    for folder in (ours, theirs):
        folder.mkdir(parents=True, exist_ok=True)
    run_autogluon(args.autogluon, tables, theirs, args.budget)
    for library in _LOADED_IN_FITS:
        importlib.import_module(library)
    for train in tables:
        if not (ours / f"{_name(train)}.json").exists():
            run_ours(train, ours, args.budget)
    report(tables, ours, theirs)


if __name__ == "__main__":
    main()
