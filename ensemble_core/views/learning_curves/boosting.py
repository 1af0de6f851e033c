"""What AdaBoost did in each round, and which rows it attended to."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.columns import as_text, cells_of, side_by_side
from ensemble_core.arrays import Array, evenly_spaced
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers, ratio
from ensemble_core.views import marks, panels, style
from ensemble_core.views.options import one_method
from ensemble_core.views.view import View, sentences
from ensemble_core.wording import number, percent

_ROUNDS_DRAWN = 400
_FEW_ROUNDS = 10
"""With fewer rounds than this, Plotly would put ticks between them."""
_ROWS_LISTED = 50
_ROWS_DRAWN = 12
_COLUMNS_PRINTED = 10
_HEAVY_SHARE = 0.1
"""However small the table, no more than this share of its rows is called heavy."""


class Rounds(NamedTuple):
    """A value for each round, as the mean over the folds."""

    member_error: Array
    """On the training rows, as they were weighted."""
    member_weight: Array
    effective_share: Array
    """The effective number of rows, (sum w)^2 / sum w^2, as a share of the training rows."""


class Heaviest(NamedTuple):
    """The rows that drew the most weight, heaviest first."""

    rows: Array
    """Positions in the task."""
    growth: Array
    """The row's mean weight over the rounds, as a multiple of the weight that it began with."""
    share: float
    """Of all the weight."""


def _boosted_fits(study: Study, method: Method) -> list[Fit]:
    return [fit for fit in study.outer_fits(method) if "round_errors" in study.results[fit].facts]


def _boosted(study: Study) -> list[Method]:
    return [method for method in study.scored if _boosted_fits(study, method)]


class _OfBoosting(View):
    expert = True
    method = one_method(
        "Method",
        "boosted",
        lambda view: view.computed(_boosted),
        lacking="This needs AdaBoost, which gives each row a weight in each round.",
    )


class BoostingRounds(_OfBoosting):
    id = "boosting_rounds"
    tab = "Boosting rounds"
    question = "What happens in each round of boosting?"

    @cached_property
    def rounds(self) -> Rounds:
        results = [self.study.results[fit] for fit in _boosted_fits(self.study, self.method)]
        by_fold = [(r.facts["round_errors"], r.facts["weights"], r.facts["effective_rows"] / r.rows) for r in results]
        return Rounds(*np.mean(by_fold, axis=0))

    def finding(self) -> str:
        errors = self.rounds.member_error
        return (
            f"By round {len(errors):,}, {self.method.label} attends as if only "
            f"{percent(self.rounds.effective_share[-1])} of the rows counted. Its members' error has gone "
            f"from {number(errors[0])} to {number(errors[-1])}."
        )

    def how_to_read(self) -> str:
        scale = "The error is on a scale from 0 to 1, set by the member's largest miss."
        return sentences(
            "Each round gives more weight to the training rows that earlier members missed. The more a member errs, "
            "the less say it gets. A very small share of rows in play means that boosting is chasing a few rows.",
            "" if self.study.task.classes else scale,
        )

    def figure(self) -> go.Figure:
        count = len(self.rounds.member_error)
        drawn = evenly_spaced(count, _ROUNDS_DRAWN)
        colour = style.colour(self.method)
        series = {
            "Member's error on the weighted rows": self.rounds.member_error,
            "Member's say in the answer": self.rounds.member_weight,
            "Share of rows still in play": self.rounds.effective_share,
        }
        x = (drawn + 1).tolist()
        lines = [
            panels.Panel(name, [marks.line(name, x, values[drawn].tolist(), colour)]) for name, values in series.items()
        ]
        across = {"dtick": 1} if count < _FEW_ROUNDS else {}
        return panels.grid(lines, "Round", "", across, {"rangemode": "tozero"}, columns=1, shared_y=False)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"round": np.arange(len(self.rounds.member_error)) + 1} | self.rounds._asdict())


class HeavyRows(_OfBoosting):
    id = "heavy_rows"
    tab = "Heavy rows"
    question = "Which rows soak up the weight?"

    @cached_property
    def heaviest(self) -> Heaviest:
        """By their means over the fits that learned from them."""
        study = self.study
        y = study.task.y
        balanced = study.task.classes and study.task.options.balance
        total, growth, seen = np.zeros((3, len(y)))
        for fit in _boosted_fits(study, self.method):
            train = study.splits.train(fit.part)
            weights = study.results[fit].facts["row_weights"]
            start = 1 / np.bincount(y[train])[y[train]] if balanced else np.ones(len(train))
            total[train] += weights
            growth[train] += weights * start.mean() / start
            seen[train] += 1
        total, growth = np.nan_to_num(ratio(np.array([total, growth]), seen))
        count = np.clip(int(_HEAVY_SHARE * np.count_nonzero(seen)), 1, _ROWS_LISTED)
        rows = np.argsort(-growth, kind="stable")[:count]
        return Heaviest(rows, growth[rows], float(total[rows].sum() / total.sum()))

    def finding(self) -> str:
        count = len(self.heaviest.rows)
        return (
            f"The {count} heaviest rows are {percent(count / len(self.study.task.y))} of those studied, and take "
            f"{percent(self.heaviest.share)} of the weight in {self.method.label}."
        )

    def how_to_read(self) -> str:
        return (
            "Such rows often have a wrong target, though some are only unusual. Check them against their source; "
            "deleting rows for being hard would flatter every score."
        )

    def figure(self) -> go.Figure:
        drawn = self.table().head(_ROWS_DRAWN)
        written = self.study.task.class_name if self.study.task.classes else number
        names = [f"Row {row:,} ({written(target)})" for row, target in zip(drawn["Row"], drawn["Target"], strict=True)]
        weights = drawn["Weight"].tolist()
        bars = marks.bars(weights, marker_color=style.colour(self.method), hoverinfo="skip")
        values = [f"{weight:.1f} times" for weight in weights]
        return marks.valued_rows([bars], names, "Weight, against what the row began with", values, weights)

    def table(self) -> pd.DataFrame:
        """The rows themselves, after four columns of its own."""
        task = self.study.task
        rows = self.heaviest.rows
        outputs = self.study.outputs_by_row(self.method)[rows]
        predicted = np.where(np.isnan(outputs[:, 0]), np.nan, answers(outputs))
        ours = {
            "Row": task.rows[rows] + 1,
            "Weight": self.heaviest.growth,
            "Target": self._targets(task.y[rows]),
            "Predicted when unseen": self._targets(np.array([float(f"{answer:.6g}") for answer in predicted])),
        }
        return side_by_side(pd.DataFrame(ours), cells_of(task, rows), ours_first=True)

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        corner = self.table().iloc[:_ROWS_DRAWN, :_COLUMNS_PRINTED]
        if not self.study.task.classes:
            numbers = corner[["Target", "Predicted when unseen"]].map(number, na_action="ignore")
            corner = corner.assign(**dict(numbers))
        return (as_text(corner.assign(Weight=corner["Weight"].map("{:.1f}".format))),)

    def footnote(self) -> str:
        return "Rows are counted from the first row of data. The download has every column of the heaviest rows."

    def _targets(self, values: Array) -> list[str | float | None]:
        """As the table has them. NaN is a row that was never held out."""
        if classes := self.study.task.classes:
            return [None if np.isnan(value) else classes[int(value)] for value in values]
        return [None if np.isnan(value) else float(value) for value in values]
