"""A fitted model's answers for new rows, as a table with notes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_core.analysis.calibration import describe_correction
from ensemble_core.analysis.columns import side_by_side
from ensemble_core.analysis.verdict import open_doubts, verdict
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.reading.cells import matches
from ensemble_core.data.task import Task
from ensemble_core.engine.study import Study
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows
from ensemble_core.model.ranges import USUAL_COVERAGE, Ranges
from ensemble_core.wording import count, listed, number, percent


@dataclass(frozen=True, eq=False)
class Predictions:
    new: NewRows
    answers: pd.DataFrame
    """Our columns, as `FittedModel.columns` gives them."""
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


def predictions(
    study: Study, model: FittedModel, new: NewRows, outputs: Outputs, coverage: float = USUAL_COVERAGE
) -> Predictions:
    """The model's `outputs` for the new rows, under the study's decision."""
    task = study.task
    cutoff = study.decision.cutoff
    decided = model.answers(outputs, cutoff)
    answers = model.columns(new, outputs, cutoff, coverage)
    notes = [f"{_origin(study, model)}, scored {count(len(decided), 'row')}: {_spread(task, decided)}."]
    if task.classes:
        notes.append(_rule(task, cutoff, corrected=bool(model.correction.curves)))
        notes.append(describe_correction(model.method, model.correction))
    if model.ranges:
        notes.append(_promise(model.ranges, coverage))
    if unusual := int((answers["unusual"] != "").sum()):
        notes.append(f"The column “unusual” marks {count(unusual, 'row')} unlike those studied. Trust those less.")
    if clashes := [f"“{name}”" for name in answers if name in new.cells]:
        notes.append(f"The file already has {listed(clashes)}, kept with “_in_file” added to the name.")
    if (found := verdict(study, study.metric())) and not found.beats_baseline:
        notes.append("No method of this study beat guessing, so do not rely on these predictions.")
    return Predictions(new, answers, (*notes, *open_doubts(study)))


def _origin(study: Study, model: FittedModel) -> str:
    label = model.method.label
    if model.sampled:
        return f"{label}, fitted on the study's sample of {model.rows:,} rows only"
    if model.rows > len(study.task.y):
        return f"{label}, fitted on all {model.rows:,} rows and not just the study's sample"
    return f"{label}, fitted on the study's {model.rows:,} rows"


def _spread(task: Task, decided: Array) -> str:
    if not task.classes:
        return f"from {number(decided.min())} to {number(decided.max())}, and {number(decided.mean())} on average"
    counts = np.bincount(decided, minlength=len(task.classes))
    common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return listed(f"{counts[k]:,} “{task.classes[k]}” ({percent(counts[k] / len(decided))})" for k in common)


def _promise(ranges: Ranges, coverage: float) -> str:
    if coverage > ranges.most_coverage:
        return (
            f"The study has too few rows for ranges of {percent(coverage)}. Expect the true number to lie between "
            f"“low” and “high” in about {percent(ranges.most_coverage)} of rows like those studied."
        )
    return f"For rows like those studied, the truth lies between “low” and “high” {percent(coverage)} of the time."


def _rule(task: Task, cutoff: float | None, corrected: bool) -> str:
    if cutoff is not None and task.positive is not None:
        return f"A row is “{task.classes[task.positive]}” if its probability of that is {cutoff:g} or more."
    differs = " After the correction, that is not always the likeliest one." if corrected else ""
    return f"The prediction is the method's own class, as the leaderboard scored it.{differs}"
