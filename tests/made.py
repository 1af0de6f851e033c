"""Small tables and studies that many tests share."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.task import TaskOptions
from ensemble_core.engine.plan import plan
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import Design, new_study

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "ensemble_core.cli.main"]


def table(classes, rows=240, seed=0, messy=True):
    """A target `y` that follows two numbers and a category, with noise. 0 classes gives a number."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(4), columns=["mass [kg]", "age<30", "noise"])
    signal = 2 * frame["mass [kg]"] + frame["age<30"] + rng.normal(0, 0.8, rows)
    if messy:
        frame["region"] = rng.choice(["EU", "NA", "<5"], rows)
        frame["member"] = rng.random(rows) < 0.5
        signal += frame["region"] == "NA"
        frame.loc[rng.random(rows) < 0.05, "age<30"] = np.nan
    labels = ["1", "2", "5", "7"][:classes]
    frame["y"] = pd.qcut(signal, classes, labels=labels).astype(str) if classes else signal.round(4)
    return frame


def noise(rows, seed=0, columns=5):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, columns)).round(4)).add_prefix("x")
    return frame.assign(y=rng.choice(["heads", "tails"], rows))


def task_of(frame, **options):
    return make_task(read_table(frame), TaskOptions("y", **options))


def planned(frame, methods, options=None, **design):
    return new_study(task_of(frame, **(options or {})), Design(tuple(methods.split(",")), **design))


def finish(study, fits=None):
    with Pool(start_workers(0)) as pool:
        return pool.finish(Run(study, plan(study) if fits is None else fits))


def command(*arguments, **keywords):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, cwd=ROOT, **keywords)


def numbers(summary):
    """A study's JSON without what depends on the clock."""
    methods = {id: {k: v for k, v in method.items() if k != "fit_seconds"} for id, method in summary["methods"].items()}
    return methods, summary["verdict"]


def survivors(processes):
    """Those that are still running after a generous wait. An orphan may linger as a zombie, which runs nothing."""
    for _ in range(300):
        alive = []
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                alive += [process] * (process.status() != psutil.STATUS_ZOMBIE)
        if not alive:
            break
        time.sleep(0.1)
    return alive
