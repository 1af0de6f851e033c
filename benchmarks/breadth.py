"""Every method, format, analysis and export, on tables of five shapes.

python -m benchmarks.breadth [methods] [formats] [studies [SHAPE ...]]
"""

import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_head, print_row
from benchmarks.measuring import command, seconds_of
from benchmarks.tables import clusters
from ensemble_core import Results, compare, load
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.task import Task, TaskOptions
from ensemble_core.engine.study import rows_of
from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.ids import resolve
from ensemble_core.wording import duration

SHAPES = {
    "800 x 20": (800, 20, 3),
    "5,000 x 20": (5_000, 20, 2),
    "30,000 x 20": (30_000, 20, 2),
    "500 x 2,000": (500, 2_000, 2),
    "4,000 x 16, 26 classes": (4_000, 16, 26),
}
_BLEND = "blend@effort=light"
_STUDY = f"tree,linear,knn,random_forest,stacking,{_BLEND}"
_LATER_ROWS = 300


@cache
def table(shape: str) -> pd.DataFrame:
    return clusters(*SHAPES[shape], decimals=3, gap=1.5)


@cache
def task(shape: str) -> Task:
    return make_task(read_table(table(shape)), TaskOptions("target"))


def later(shape: str) -> pd.DataFrame:
    """Rows like the table's, and none the same."""
    rows = table(shape).head(_LATER_ROWS)
    return (rows.drop(columns="target") * 1.01).round(4).assign(target=rows["target"])


def fit_once(id: str, shape: str) -> None:
    training = rows_of(task(shape)).prepare(0)
    method = resolve([id], {}, 10 if ":" in id else None, False, "accuracy")[-1]
    fit_method(method, training).predict(training.encoder.encode(task(shape).x[::4]))


def methods() -> None:
    print("\nOne fit and prediction, as a multiple of scikit-learn's 100-tree forest. Families have 10 members.")
    print_head("method", *SHAPES)
    forests = [seconds_of(partial(RandomForestClassifier().fit, task(shape).x, task(shape).y)) for shape in SHAPES]
    print_row("the forest", *map(duration, forests))
    boosting = HistGradientBoostingClassifier(early_stopping=False)
    theirs = (seconds_of(partial(boosting.fit, task(shape).x, task(shape).y)) for shape in SHAPES)
    print_row("scikit-learn's boosting", *(f"{s / forest:.2f}" for s, forest in zip(theirs, forests, strict=True)))
    for name, spec in SPECS.items():
        id = name + {"family": ":tree", "combiner": ":tree+linear+knn"}.get(spec.role, "")
        fit_once(id, next(iter(SHAPES)))  # loads its libraries
        times = (seconds_of(partial(fit_once, id, shape)) for shape in SHAPES)
        print_row(id, *(f"{seconds / forest:.2f}" for seconds, forest in zip(times, forests, strict=True)))


def write_arff(frame: pd.DataFrame, path: Path) -> None:
    classes = ",".join(f"'{label}'" for label in frame["target"].unique())
    head = ["@relation table", *(f"@attribute {name} numeric" for name in frame.columns[:-1])]
    rows = frame.assign(target="'" + frame["target"] + "'").to_csv(index=False, header=False)
    path.write_text("\n".join([*head, f"@attribute target {{{classes}}}", "@data", rows]))


def formats(folder: Path) -> None:
    writers: dict[str, Callable[[pd.DataFrame, Path], object]] = {
        "csv": lambda frame, path: frame.to_csv(path, index=False),
        "semicolons.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
        "parquet": lambda frame, path: frame.to_parquet(path),
        "xlsx": lambda frame, path: frame.to_excel(path, index=False),
        "arff": write_arff,
    }
    print("\nReading, typing and checking a file.")
    print_head("format", *SHAPES)
    for ending, write in writers.items():
        path, times = folder / f"table.{ending}", []
        for shape in SHAPES:
            write(table(shape), path)
            times.append(seconds_of(lambda: make_task(read_table(path), TaskOptions("target"))))  # noqa: B023
        print_row(ending, *map(duration, times))


def study_steps(shape: str, folder: Path) -> dict[str, float]:
    path, new, saved = folder / "table.csv", folder / "later.csv", folder / "study.zip"
    table(shape).to_csv(path, index=False)
    later(shape).to_csv(new, index=False)
    found: list[Results] = []
    design = ("--target", "target", "--methods", _STUDY, "--members", 20)
    blend = ("--method", _BLEND)
    scored = ("--out", folder / f"scored {shape}.csv")
    steps: dict[str, Callable[[], object]] = {
        "Python: compare": lambda: found.append(compare(path, "target", _STUDY, members=20).decide(_BLEND)),
        "Python: summary": lambda: found[0].summary(),
        "Python: the report's charts": lambda: found[0].charts(),
        "Python: report": lambda: found[0].report(folder / "report.html"),
        "Python: Excel": lambda: found[0].to_excel(folder / "tables.xlsx"),
        "Python: paper": lambda: found[0].paper(),
        "Python: save": lambda: found[0].save(saved),
        "Python: reopen": lambda: load(saved),
        "Python: drivers": lambda: found[0].importance(),
        "Python: fit and predict": lambda: found[0].predict(new),
        "Python: predict again": lambda: found[0].predict(new),
        "Python: reasons": lambda: found[0].predict(new, reasons=3),
        "Python: check": lambda: found[0].check(new),
        "Python: what if": lambda: found[0].what_if(),
        "Python: export the model": lambda: found[0].export_model(folder / "model.zip"),
        "command: inspect": partial(command, "inspect", path, "--target", "target"),
        "command: compare": partial(command, "compare", path, *design),
        "command: predict, with reasons": partial(command, "predict", saved, new, *blend, "--reasons", 3, *scored),
        "command: check": partial(command, "check", saved, new, *blend),
        "command: segments": partial(command, "segments", saved, *blend),
        "command: export": partial(command, "export", saved, *blend, "--model", folder / "model.zip"),
    }
    return {name: seconds_of(step) for name, step in steps.items()}


def studies(folder: Path, shapes: list[str]) -> None:
    print(f"\nA study of {_STUDY} with 20 members, and its blend's use on {_LATER_ROWS} later rows.")
    columns = [study_steps(shape, folder) for shape in shapes]
    print_head("step", *shapes)
    for name in columns[0]:
        print_row(name, *(duration(column[name]) for column in columns))


def main(wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if "methods" in wanted:
            with threadpool_limits(1):
                methods()
        if "formats" in wanted:
            formats(Path(folder))
        if "studies" in wanted:
            studies(Path(folder), [shape for shape in SHAPES if shape in wanted] or list(SHAPES))


if __name__ == "__main__":
    main(sys.argv[1:] or ["methods", "formats", "studies"])
