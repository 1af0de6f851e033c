"""A list to act on: new rows in order, the first so many marked, and what to expect of those."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.analysis.held_out import held_out
from ensemble_core.analysis.learned_rows import learned_rows
from ensemble_core.analysis.payoff import Payoff, Stakes, TrackRecord, values_of
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.task import Task
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.model.new_rows import NewRows
from ensemble_core.wording import count, number, whole


@dataclass(frozen=True, eq=False)
class Shortlist:
    order: Array
    """All the rows' positions in the file, from the first to act on."""
    length: int
    notes: tuple[str, ...]
    """How the rows were ranked, and what to expect of the list."""
    cautions: tuple[str, ...]
    about: int | None = None
    """The class that is looked for. None for a number, of which the highest are listed."""
    payoff: Payoff | None = None
    """With a class."""
    average: float | None = None
    """With a number: what to expect of the listed rows."""

    @property
    def rows(self) -> Array:
        return self.order[: self.length]

    @property
    def ranks(self) -> pd.Series:
        """From 1. A number has no class to mark the list with, so there only the listed rows have a rank."""
        ranks = pd.Series(np.argsort(self.order) + 1)
        return ranks.astype("Int64").where(ranks <= self.length) if self.about is None else ranks

    def marked(self, outputs: Outputs) -> Array:
        """Each row's class: the one looked for on the list, and off it the likeliest of the others."""
        answers: Array = np.where(np.arange(outputs.shape[1]) == self.about, -1, outputs).argmax(axis=1)
        answers[self.rows] = self.about
        return answers


def likeliest(
    record: TrackRecord, new: NewRows, outputs: Outputs, length: int | None, stakes: Stakes | None
) -> Shortlist:
    """The rows with the most to gain or, without stakes, the likeliest. Without a length, all that are worth it."""
    chances = np.where(new.blank, 0, record.chances_in(outputs))
    values = values_of(record.task, new.table.frame, stakes)
    order = np.lexsort((-outputs[:, record.about], -chances * values, new.blank))
    payoff = record.outlook(chances[order], values[order], stakes)
    kept = payoff.best if length is None else min(length, len(order))
    by_value = f", times “{stakes.value}”" if stakes and isinstance(stakes.value, str) else ""
    name = record.name
    notes = (
        f"“rank” orders the rows by their chance of “{name}”{by_value}, and the first {kept:,} are predicted as that.",
        describe_payoff(payoff, kept, name),
    )
    return Shortlist(
        order,
        kept,
        notes,
        tuple(_cautions(record.task, new, (chances * values)[order], length or 0)),
        record.about,
        payoff,
    )


def highest(study: Study, method: Method, new: NewRows, outputs: Outputs, length: int) -> Shortlist:
    """The rows with the highest numbers. Their average is corrected by how far such held-out rows fell short."""
    predicted = outputs[:, 0]
    order = np.lexsort((-predicted, new.blank))
    listed = predicted[order[:length]]
    held = held_out(study, method)
    as_high = max(np.count_nonzero(held.outputs[:, 0] >= listed.min()), math.isqrt(len(held.y)))
    alike = held.take(np.argsort(-held.outputs[:, 0], kind="stable")[:as_high])
    average = float(listed.mean() + (alike.y - alike.outputs[:, 0]).mean())
    notes = (
        f"“rank” marks the {count(len(listed), 'row')} with the highest predictions. Expect them to average about "
        f"{number(average)}, against {number(predicted.mean())} for the whole file.",
    )
    return Shortlist(
        order, len(listed), notes, tuple(_cautions(study.task, new, predicted[order], length)), average=average
    )


def rough_sum(gain: float) -> str:
    """The size of a gain or a loss. More than three digits would claim too much for a forecast."""
    return whole(float(f"{abs(gain):.3g}"))


def describe_payoff(payoff: Payoff, length: int, name: str) -> str:
    """How many of the class a list of this length holds, and what it saves."""
    if not length:
        return "At these figures no row is worth acting on."
    low, high = payoff.likely(length)
    found = (
        f"Among the first {length:,}, expect about {whole(payoff.found[length])} “{name}” (likely {low:,} to "
        f"{high:,}), against {whole(payoff.at_random(payoff.found, length))} in a random pick."
    )
    if payoff.gain is None:
        return found
    gain = payoff.gain[length]
    outcome = f"Acting on them {'saves' if gain >= 0 else 'loses'} about {rough_sum(gain)} after costs."
    if not payoff.best:
        return f"{found} {outcome} At these figures no row is worth acting on."
    if payoff.gain[payoff.best] <= gain:
        return f"{found} {outcome}"
    return f"{found} {outcome} The first {payoff.best:,} would save {rough_sum(payoff.gain[payoff.best])}."


def _cautions(task: Task, new: NewRows, scores: Array, length: int) -> Iterator[str]:
    """`scores` are in the list's order."""
    if learned := int(learned_rows(task, new.table.frame).sum()):
        yield (
            f"The model learned from {learned:,} of these rows, with their “{task.options.target}”. "
            "What to expect holds only for new rows."
        )
    if length > len(scores):
        yield f"The file has only {count(len(scores), 'row')}, so all are on the list."
    elif 0 < length < len(scores) and scores[length - 1] == scores[length]:
        tied = np.count_nonzero(scores == scores[length])
        yield f"{tied:,} rows are tied for the last places, and the earliest in the file were taken."
