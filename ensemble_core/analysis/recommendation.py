"""Which method to expect the most of on new rows, and how the others stand beside it."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.comparison import Comparison
from ensemble_core.analysis.scores import Entry, advantages, score_of, slice_scores
from ensemble_core.engine.study import Study
from ensemble_core.methods.cost import forecast
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS, Metric
from ensemble_core.stats.inference import Interval, winners_luck

_ROLES_BY_SIMPLICITY = {"learner": 0, "ensemble": 1, "family": 1, "combiner": 2}
_CLEARLY_QUICKER = 4
"""Forecasts of time are rough, so a smaller factor may not be real."""
_COUNTS_OF_HITS = ("accuracy", "balanced_accuracy")
"""These jump when a row near the boundary changes sides, so log loss says more about which is really ahead."""
_SAME_ERROR = 0.005
"""Errors within this share of each other are equal for any purpose, and the simpler method wins."""
_FAR_IN_MARGINS = 3
_FAR_IN_ERROR = 0.25
"""A method is far behind if it errs this much more than the best, and the gap is at least `_FAR_IN_MARGINS`."""
_AS_GOOD_IN_MARGINS = 2
_AS_GOOD_CERTAINTY = 0.9
"""A simpler method is about as good if it is this sure to be within `_AS_GOOD_IN_MARGINS` of the choice."""


@dataclass(frozen=True)
class Rivals:
    """How the other methods stand beside the top scorer. One that is in none of these is clearly behind."""

    alike: tuple[Entry, ...]
    """Shown to be within the margin that matters."""
    close: tuple[Entry, ...]
    """Near the best, by a gap that could be luck."""
    probably_behind: tuple[Entry, ...]
    """Near the best, by a gap that is probably real."""
    unproven: tuple[Entry, ...]
    """Far behind, but with scores too unsteady for a test to confirm it."""

    @property
    def tied(self) -> tuple[Entry, ...]:
        return (*self.alike, *self.close, *self.probably_behind)


def rivals_of_best(pairs: Comparison, passed_over: Method | None = None) -> Rivals:
    """Where each other method stands beside the top scorer."""
    alike = []
    close = []
    probably_behind = []
    unproven = []
    reach = _reach(pairs)
    for place, entry in enumerate(pairs.entries[1:], 1):
        if entry.method == passed_over:
            continue
        if pairs.alike[0, place]:
            alike.append(entry)
        elif pairs.proven[0, place]:
            continue
        elif pairs.gap[0, place] > reach:
            unproven.append(entry)
        elif pairs.likely[0, place]:
            probably_behind.append(entry)
        else:
            close.append(entry)
    return Rivals(tuple(alike), tuple(close), tuple(probably_behind), tuple(unproven))


def recommend(study: Study, pairs: Comparison) -> Entry:
    """The top scorer, unless its lead over a blend could be luck.

    Where a count of hits cannot tell the leaders apart, the probabilities decide.
    """
    entries = [entry for entry in pairs.entries if entry.method != study.baseline]
    top = pairs.entries.index(entries[0])
    luck = np.minimum(pairs.gaps.error[top], _FAR_IN_MARGINS * pairs.margin)
    within_luck = pairs.gap[top] <= np.nan_to_num(luck)
    leaders = [entry for entry in entries if within_luck[pairs.entries.index(entry)]]
    counts_hits = pairs.metric.name in _COUNTS_OF_HITS
    deciding = METRICS["log_loss"] if counts_hits else pairs.metric
    errors = {
        entry: _error(deciding, score_of(study, entry.method, deciding).mean)
        for entry in (leaders if counts_hits else entries)
    }
    least = min(errors.values())
    choice = _simplest(study, [entry for entry, error in errors.items() if error <= least * (1 + _SAME_ERROR)])
    # One of many methods often edges ahead by luck. A blend has already spread its bets, so it holds up better.
    blend = min((entry for entry in leaders if entry.method.spec.learn), key=errors.__getitem__, default=None)
    if blend is None or not least:
        return choice
    lead = advantages(study, [choice.method, blend.method], deciding)[0, 1]
    return blend if lead.mean <= min(lead.error, _FAR_IN_ERROR * least) else choice


def simpler_alternative(study: Study, pairs: Comparison, choice: Entry, useful: list[Method]) -> Entry | None:
    """The simplest method that is shown to be about as good as the choice, unless that is the choice itself."""
    place = pairs.entries.index(choice)
    chances = pairs.gaps.below(_AS_GOOD_IN_MARGINS * pairs.margin)[place]
    shown = (pairs.gap[place] <= pairs.margin) & (chances >= _AS_GOOD_CERTAINTY)
    as_good = [entry for entry, good in zip(pairs.entries, shown, strict=True) if good and entry.method in useful]
    simplest = _simplest(study, [choice, *as_good])
    return None if simplest == choice else simplest


def simpler_and_ahead(study: Study, pairs: Comparison, choice: Entry) -> Entry | None:
    """The simplest method that scores at least as well as the choice, unless that is the choice itself."""
    gaps = zip(pairs.entries, pairs.gap[pairs.entries.index(choice)], strict=True)
    ahead = [entry for entry, gap in gaps if gap <= 0 and entry.method != study.baseline]
    simplest = _simplest(study, [choice, *ahead])
    return None if simplest == choice else simplest


def expected_score(study: Study, pairs: Comparison, choice: Entry) -> Interval:
    """The choice's score, but no better than the best score less the luck of having come first."""
    metric = pairs.metric
    slices = slice_scores(study, [entry.method for entry in pairs.entries], metric)
    luck = winners_luck(metric.sign * slices[:, ~np.isnan(slices).any(axis=0)])
    lead = metric.sign * (pairs.entries[0].score.mean - choice.score.mean)
    shift = -metric.sign * max(luck - lead, 0)
    mean, low, high = np.clip(
        np.array([choice.score.mean, choice.score.low, choice.score.high]) + shift, *metric.bounds
    )
    return Interval(float(mean), float(low), float(high))


def _error(metric: Metric, score: float) -> float:
    """How far a score is from perfect."""
    return max(1 - score, 0) if metric.higher_is_better else score


def _reach(pairs: Comparison) -> float:
    """The widest gap that still counts as near. It rests on the best method alone, so being unsteady is no help."""
    best = pairs.entries[0].score
    far = max(_FAR_IN_MARGINS * pairs.margin, _FAR_IN_ERROR * _error(pairs.metric, best.mean))
    uncertainty = best.mean - best.low if pairs.metric.higher_is_better else best.high - best.mean
    return float(max(np.fmin(far, uncertainty), pairs.margin))


def _simplest(study: Study, entries: list[Entry]) -> Entry:
    """Single learners before ensembles, then the clearly quicker, then the first.

    Speed is the forecast and not the clock, so that the same study always gets the same verdict.
    """
    rank = {entry.method: _ROLES_BY_SIMPLICITY[entry.method.spec.role] for entry in entries}
    entries = [entry for entry in entries if rank[entry.method] == min(rank.values())]
    seconds = [forecast(entry.method, study.task.size) for entry in entries]
    return next(entry for entry, cost in zip(entries, seconds, strict=True) if cost <= _CLEARLY_QUICKER * min(seconds))
