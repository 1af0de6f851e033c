"""Flagging the rows whose probability reaches a cut-off, counted in rows."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.calibration import calibration
from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import Array
from ensemble_core.engine.decision import Costs
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.stats.correction import Correction, decide, stated
from ensemble_core.wording import count, number, percent, whole

CUTOFFS = (0.0, 0.001, 0.002, 0.005, *(step / 100 for step in range(1, 100)), 0.995, 0.999, 1.0)
USUAL_CUTOFF = 0.5


@dataclass(frozen=True)
class Outcome:
    """What flagging some of the rows comes to."""

    flagged: int
    reached: int
    """Flagged rows that really are the class of interest."""
    wanted: int
    """All the rows that really are."""
    rows: int

    def cost(self, costs: Costs) -> float:
        return costs.false_alarm * (self.flagged - self.reached) + costs.miss * (self.wanted - self.reached)


@dataclass(frozen=True, eq=False)
class Tally:
    """`flagged` and `reached` are [fold, cut-off] counts of held-out rows."""

    cutoffs: tuple[float, ...]
    flagged: Array
    reached: Array
    own: Outcome
    """Of the method's own answers, without a cut-off."""
    correction: Correction

    def at(self, cutoff: float) -> Outcome:
        return self._outcome(np.full(len(self.flagged), self.cutoffs.index(cutoff)))

    def cheapest(self, costs: Costs) -> tuple[float, Outcome]:
        """The cheapest cut-off on all rows, and a fair outcome: each fold under the one that the others choose."""
        extra = costs.false_alarm * (self.flagged - self.reached) - costs.miss * self.reached
        total = extra.sum(axis=0)
        return self.cutoffs[int(_middle_of_least(total))], self._outcome(_middle_of_least(total - extra))

    def reaching(self, share: float) -> float:
        """The highest cut-off that reaches this share of the class."""
        return self.cutoffs[int(np.flatnonzero(self.reached.sum(axis=0) >= share * self.own.wanted)[-1])]

    def _outcome(self, places: Array) -> Outcome:
        folds = np.arange(len(places))
        flagged, reached = (int(counts[folds, places].sum()) for counts in (self.flagged, self.reached))
        return Outcome(flagged, reached, self.own.wanted, self.own.rows)


def _middle_of_least(costs: Array) -> Array:
    """Of cut-offs that cost the same, the middle one is furthest from costing more."""
    tied = np.cumsum(costs == costs.min(axis=-1, keepdims=True), axis=-1)
    return np.asarray((2 * tied >= tied[..., -1:]).argmax(axis=-1))


def count_flags(chances: Array, folds: Array, among: Array, cutoffs: tuple[float, ...]) -> Array:
    """[fold, cut-off]: how many of the rows marked in `among` are flagged."""
    ranked = [np.sort(chances[among & (folds == fold)]) for fold in np.unique(folds)]
    return np.array([len(values) - np.searchsorted(values, cutoffs) for values in ranked])


def tally(study: Study, method: Method, also: float | None = None) -> Tally:
    """At `CUTOFFS`, and `also` at one more. The correction only relabels the scale: it cannot reorder the rows."""
    held = held_out(study, method)
    positive = study.task.positive
    correction = calibration(study, method).correction
    cutoffs = CUTOFFS if also is None else tuple(sorted({*CUTOFFS, also}))
    chances = stated(held.outputs, correction)[:, positive]
    wanted = held.y == positive
    called = decide(held.outputs, correction, positive, cutoff=None) == positive
    own = Outcome(int(called.sum()), int((called & wanted).sum()), int(wanted.sum()), len(wanted))
    flagged, reached = (count_flags(chances, held.folds, among, cutoffs) for among in (np.ones_like(wanted), wanted))
    return Tally(cutoffs, flagged, reached, own, correction)


def interest(study: Study) -> str:
    """The name of the class of interest, as in “Churn: Yes”."""
    return study.task.class_name(study.task.classes[study.task.positive or 0])


def in_rows(study: Study, outcome: Outcome) -> str:
    """Words that complete “You would…”."""
    if not outcome.flagged:
        return f"flag no row, and miss all {outcome.wanted:,} that are “{interest(study)}”"
    return (
        f"flag {outcome.flagged:,} of the {outcome.rows:,} rows to reach {outcome.reached:,} of the "
        f"{outcome.wanted:,} that are “{interest(study)}” ({percent(outcome.reached / max(outcome.wanted, 1))}), "
        f"with {count(outcome.flagged - outcome.reached, 'false alarm')}"
    )


def _amount(cost: float) -> str:
    return f"{cost:,.0f}" if float(cost).is_integer() else number(cost)


def cost_reading(study: Study, counts: Tally, costs: Costs) -> str:
    """The cheapest cut-off at these costs, and what it saves."""
    cutoff, fair = counts.cheapest(costs)
    without_a_model = {
        "flagging no row": costs.miss * fair.wanted,
        "flagging every row": costs.false_alarm * (fair.rows - fair.wanted),
    }
    cheaper = min(without_a_model, key=without_a_model.__getitem__)
    saving = without_a_model[cheaper] - fair.cost(costs)
    given = (
        f"If a false alarm costs {_amount(costs.false_alarm)} and a missed “{interest(study)}” {_amount(costs.miss)}"
    )
    if saving <= 0:
        return f"{given}, the cheapest cut-off is {cutoff:g}, and it saves nothing against {cheaper}."
    return (
        f"{given}, the cheapest cut-off is {cutoff:g}. On {fair.rows:,} rows it saves about {whole(saving)} "
        f"against {cheaper}, judged on rows that took no part in choosing it."
    )
