"""New rows, and a method's answers for them. The dashboard, the command line and Python all come through here."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_core.analysis.calibration import calibration, describe_correction
from ensemble_core.analysis.columns import side_by_side
from ensemble_core.analysis.cutoff import decide, stated
from ensemble_core.analysis.verdict import open_doubts, verdict
from ensemble_core.arrays import Array
from ensemble_core.data.reading import read_like
from ensemble_core.data.reading.cells import is_marker, matches
from ensemble_core.data.reading.column import INFINITE
from ensemble_core.data.schema import matrix
from ensemble_core.data.splits import Part
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.data.task import Task
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.wording import listed, number, percent, quoted


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    cells: pd.DataFrame
    """As the file has them."""
    x: Array
    notes: tuple[str, ...]

    @cached_property
    def nbytes(self) -> int:
        return self.x.nbytes + sum(int(frame.memory_usage(deep=True).sum()) for frame in (self.table.frame, self.cells))


@dataclass(frozen=True, eq=False)
class Predictions:
    new: NewRows
    answers: pd.DataFrame
    """`prediction`, then each class's probability."""
    notes: tuple[str, ...]

    @property
    def table(self) -> pd.DataFrame:
        return side_by_side(self.answers, self.new.cells)

    def preview(self, rows: int, columns: int) -> pd.DataFrame:
        """Screens need distinct names, which a file's own need not be."""
        cells = self.new.cells.iloc[:rows, :columns].set_axis(self.new.table.frame.columns[:columns], axis=1)
        return side_by_side(self.answers.head(rows), cells.astype("str"), ours_first=True)

    @property
    def typed_table(self) -> pd.DataFrame:
        """For a workbook, where plainly written numbers should be numbers. Codes such as 007 stay text."""
        pairs = zip(self.new.cells.items(), self.new.table.frame.items(), strict=True)
        columns = [typed if _is_plain(written, typed) else written for (_, written), (_, typed) in pairs]
        return side_by_side(self.answers, pd.concat(columns, axis=1).set_axis(self.new.cells.columns, axis=1))


def _is_plain(written: pd.Series, typed: pd.Series) -> bool:
    if typed.dtype.kind != "f":
        return False
    cells = pc.utf8_trim_whitespace(pa.array(written.astype("str")).fill_null(""))
    if not matches(cells, r"^(-?(0|[1-9]\d{0,14})(\.\d+)?)?$").all():
        return False
    numbers = pc.if_else(pc.equal(cells, ""), "nan", cells).cast(pa.float64())
    return bool(np.allclose(np.asarray(numbers), typed.to_numpy(), 1e-12, 0, equal_nan=True))


def read_new(
    task: Task, source: pd.DataFrame | str | Path | bytes, options: ReadOptions = ReadOptions(), name: str = ""
) -> NewRows:
    table, cells = read_like(source, task.table, task.used, options, name=name)
    x, unseen = matrix(table.frame, task.features)
    notes = []
    if unseen:
        counts = listed(f"{count:,} in “{column}”" for column, count in unseen.items())
        notes.append(f"Values that the study never saw are treated as blanks: {counts}.")
    used = set(task.used)
    if empty := [column.name for column in table.columns if column.name in used and column.missing == len(x)]:
        for column in empty:
            _refuse_words(column, cells.iloc[:, table.frame.columns.get_loc(column)], table.reading.missing)
        named = listed(f"“{column}”" for column in empty)
        notes.append(f"No row has a value for {named}, so the predictions may be worse than the study's.")
    return NewRows(table, cells, x, (*notes, *(notice.message for notice in table.notices)))


def _refuse_words(column: str, written: pd.Series, missing: tuple[str, ...]) -> None:
    """For a column in which nothing could be read. One word may stand for "unknown"; several are other data."""
    texts = written.dropna().astype("str").str.strip().unique()
    blanks = {"", *missing}
    words = [text for text in texts if not (text in blanks or is_marker(text) or text.lower() in INFINITE)]
    if len(words) > 1:
        raise InputError(
            f"No cell of “{column}” can be read as it was in the study: it holds {quoted(words, 3)}. "
            "Check that the names stand over the right columns, or empty this one."
        )


def final_fit(method: Method) -> Fit:
    return Fit(method, Part(0, 0), "predict")


def prediction_run(study: Study, method: Method, new: NewRows) -> Run:
    """Refits the method on every row of the study, and predicts the new ones."""
    return Run(study, [final_fit(method)], replace(study.problem(), new=new.x))


def predictions(finished: Study, method: Method, new: NewRows, cutoff: float | None = None) -> Predictions:
    """From the study that a `prediction_run` ended with."""
    if final_fit(method) not in finished.results:
        raise InputError(f"{method.label} could not score these rows. {finished.failures.get(method, '')}")
    task, outputs = finished.task, finished.results[final_fit(method)].outputs
    correction = calibration(finished, method).correction
    decided = decide(outputs, correction, task.positive, cutoff)
    answers = pd.DataFrame({"prediction": np.array(task.classes)[decided] if task.classes else decided})
    notes = [
        f"{method.label}, refitted on the study's {len(task.y):,} rows, scored {len(decided):,} "
        f"row{'s' * (len(decided) != 1)}: {_spread(task, decided)}."
    ]
    if task.classes:
        chances = pd.DataFrame(stated(outputs, correction), columns=[f"probability_{c}" for c in task.classes])
        answers = pd.concat([answers, chances], axis=1)
        notes += [_rule(task, cutoff, bool(correction.curves)), describe_correction(method, correction)]
    if clashes := [f"“{name}”" for name in answers if name in new.cells]:
        notes.append(f"The file already has {listed(clashes)}, kept with “_in_file” added to the name.")
    if (found := verdict(finished, finished.metric())) and not found.beats_baseline:
        notes.append("No method of this study beat guessing, so do not rely on these predictions.")
    return Predictions(new, answers, (*notes, *open_doubts(finished)))


def _spread(task: Task, decided: Array) -> str:
    if not task.classes:
        return f"from {number(decided.min())} to {number(decided.max())}, and {number(decided.mean())} on average"
    counts = np.bincount(decided, minlength=len(task.classes))
    common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return listed(f"{counts[k]:,} “{task.classes[k]}” ({percent(counts[k] / len(decided))})" for k in common)


def _rule(task: Task, cutoff: float | None, corrected: bool) -> str:
    if cutoff is not None and task.positive is not None:
        return f"A row is “{task.classes[task.positive]}” if its probability of that is {cutoff:g} or more."
    differs = " After the correction, that is not always the likeliest one." if corrected else ""
    return f"The prediction is the method's own class, as the leaderboard scored it.{differs}"
