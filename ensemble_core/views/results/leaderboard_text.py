"""The leaderboard in words, for the page, the report and the terminal. It needs no Plotly."""

import math
from collections.abc import Callable, Sequence
from operator import attrgetter

import pandas as pd

from ensemble_core.analysis.scores import Entry
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval
from ensemble_core.wording import duration, number

OUT_OF_BAG = "Out of bag*"
OUT_OF_BAG_NOTE = "* A second opinion: each row, answered only by the members that never saw it."


def score_text(metric: Metric, score: float) -> str:
    """Errors can be on any scale, so small ones get a third digit to tell them apart."""
    return number(score) if metric.higher_is_better else number(score, digits=3)


def leaderboard_text(
    entries: Sequence[Entry], metric: Metric, name: Callable[[Method], str] = attrgetter("label")
) -> pd.DataFrame:
    """A row of text for each method, by id. A column that would be blank is left out."""
    columns = {
        "Method": [name(entry.method) for entry in entries],
        metric.label: [score_text(metric, entry.score.mean) for entry in entries],
        "95% interval": [_interval(entry.score) for entry in entries],
        "Gain": [_gain(e.gain.mean, name(e.base)) if e.gain and e.base else "" for e in entries],
        OUT_OF_BAG: ["" if math.isnan(entry.out_of_bag) else number(entry.out_of_bag) for entry in entries],
        "Fit time": [duration(entry.seconds) for entry in entries],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    return pd.DataFrame(filled, pd.Index([entry.method.id for entry in entries], name="method"))


def _gain(gain: float, base: str) -> str:
    return f"{number(abs(gain))} {'worse' if gain < 0 else 'better'} than {base}" if gain else f"The same as {base}"


def _interval(score: Interval) -> str:
    return "" if math.isnan(score.low) or math.isnan(score.high) else f"{number(score.low)} to {number(score.high)}"
