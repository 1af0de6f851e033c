"""A fitted model's answers for new rows, as a table with notes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ensemble_core.analysis.calibration import describe_correction
from ensemble_core.analysis.columns import side_by_side
from ensemble_core.analysis.verdict import open_doubts, verdict
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.task import Task
from ensemble_core.engine.study import Study
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows
from ensemble_core.model.ranges import USUAL_COVERAGE
from ensemble_core.model.reasons import Reasons
from ensemble_core.model.shortlist import Shortlist
from ensemble_core.wording import KeyFigure, count, listed, number, percent


@dataclass(frozen=True, eq=False)
class Predictions:
    new: NewRows
    answers: pd.DataFrame
    """Our columns, as `FittedModel.columns` gives them."""
    notes: tuple[str, ...]
    """What was done, and then the `warnings`."""
    warnings: tuple[str, ...] = ()
    figures: tuple[KeyFigure, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        return side_by_side(self.answers, self.new.cells)

    def take(self, rows: Array) -> Predictions:
        """Only these rows, in this order."""
        return replace(self, new=self.new.take(rows), answers=self.answers.iloc[rows].reset_index(drop=True))

    def preview(self, rows: int, columns: int) -> pd.DataFrame:
        """Screens need distinct names, which a file's own need not be."""
        cells = self.new.cells.iloc[:rows, :columns].set_axis(self.new.table.frame.columns[:columns], axis=1)
        return side_by_side(self.answers.head(rows), cells.astype("str"), ours_first=True)


def predictions(
    study: Study,
    model: FittedModel,
    new: NewRows,
    outputs: Outputs,
    coverage: float = USUAL_COVERAGE,
    shortlist: Shortlist | None = None,
    reasons: Reasons | None = None,
) -> Predictions:
    """The model's `outputs` for the new rows, under the study's decision. A `shortlist` takes the cut-off's place."""
    task = study.task
    cutoff = study.decision.cutoff
    decided = model.answers(outputs, cutoff)
    answers = model.columns(new, outputs, cutoff, coverage)
    if shortlist and task.classes:
        decided = shortlist.marked(outputs)
        answers["prediction"] = np.array(model.schema.spellings)[decided]
    if shortlist:
        answers["rank"] = shortlist.ranks
    if reasons:
        answers = answers.join(reasons.table.reindex(answers.index, fill_value=""))
    notes = [f"{_origin(study, model)}, scored {count(len(decided), 'row')}: {_spread(task, decided)}."]
    if shortlist:
        notes += shortlist.notes
    elif task.classes:
        notes.append(_rule(task, cutoff, corrected=bool(model.correction.curves)))
    if task.classes:
        notes.append(describe_correction(model.method, model.correction))
    elif model.ranges and coverage <= model.ranges.most_coverage:
        notes.append(f"For rows like those studied, {percent(coverage)} of true values lie between “low” and “high”.")
    if unusual := int((answers["unusual"] != "").sum()):
        notes.append(f"The column “unusual” marks {count(unusual, 'row')} unlike those studied. Trust those less.")
    if reasons:
        notes.append(reasons.note)
    warnings = list(shortlist.cautions if shortlist else ())
    if clashes := [f"“{name}”" for name in answers if name in new.cells.columns]:
        warnings.append(f"The file already has {listed(clashes)}, kept with “_in_file” added to the name.")
    if (found := verdict(study, study.metric())) and not found.beats_baseline:
        warnings.append("No method of this study beat guessing, so do not rely on these predictions.")
    if model.ranges and coverage > model.ranges.most_coverage:
        warnings.append(
            f"The study has too few rows for ranges of {percent(coverage)}. "
            f"Expect these to hold the truth about {percent(model.ranges.most_coverage)} of the time."
        )
    warnings += open_doubts(study)
    figures = (
        KeyFigure("Rows scored", f"{len(decided):,}", f"by {model.method.label}"),
        *_figures(task, decided, answers),
        KeyFigure("Unusual rows", f"{unusual:,}" if unusual else "None", "unlike the rows that were studied"),
    )
    return Predictions(new, answers, (*notes, *warnings), tuple(warnings), figures)


def _figures(task: Task, decided: Array, answers: pd.DataFrame) -> tuple[KeyFigure, ...]:
    if not task.classes:
        span = f"from {number(decided.min())} to {number(decided.max())}"
        reach = float((answers["high"] - answers["low"]).median()) / 2
        return (
            KeyFigure("Average prediction", number(decided.mean()), span),
            KeyFigure("Typical range", f"± {number(reach)}", "each row has its own low and high"),
        )
    about = int(np.bincount(decided).argmax()) if task.positive is None else task.positive
    rows = int(np.count_nonzero(decided == about))
    label = f"Predicted “{task.options.target}: {task.classes[about]}”"
    return (KeyFigure(label, f"{rows:,}", f"{percent(rows / len(decided))} of the rows"),)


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


def _rule(task: Task, cutoff: float | None, corrected: bool) -> str:
    if cutoff is not None and task.positive is not None:
        return f"A row is “{task.classes[task.positive]}” if its probability of that is {cutoff:g} or more."
    before = ", before the probabilities were corrected" if corrected else ""
    return f"Each row gets the class that the method found likeliest{before}."
