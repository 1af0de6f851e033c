"""Two studies side by side: their scores, and the paired difference where their folds pair up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ensemble_core.analysis.comparison import compare_pairs, margin_of
from ensemble_core.analysis.recommendation import expected_score
from ensemble_core.analysis.scores import fold_scores, overlap, ranked, score_of
from ensemble_core.analysis.studies.differences import Difference, differences
from ensemble_core.analysis.verdict import open_doubts, verdict
from ensemble_core.engine.pairing import ask_the_same, why_unpaired
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval, estimate
from ensemble_core.wording import number

_OF_ONE_CLASS = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Match:
    """A method of the first study, A, against one of the second, B."""

    first: Method
    second: Method
    first_score: Interval
    second_score: Interval
    gain: Interval | None
    """Of B over A, fold by fold; positive is better, whatever the metric. None unless the folds pair up."""

    @property
    def label(self) -> str:
        if self.first.label == self.second.label:
            return self.first.label
        return f"A: {self.first.label}, B: {self.second.label}"


@dataclass(frozen=True)
class TwoStudies:
    metric: Metric
    differences: list[Difference]
    unpaired: str
    """Why the folds do not pair up; empty if they do."""
    chosen: Match | None
    """The method that each study uses. None if their scores do not measure the same thing."""
    shared: tuple[Match, ...]
    """Each method that both have, in A's order from best to worst."""
    cautions: tuple[str, ...]
    luck: float = 0.0
    """How much of B's gain comes of each side's method having been picked from several. Negative if A's was luckier."""

    @property
    def headline(self) -> str:
        if self.chosen is None:
            return "Their scores cannot be compared."
        if (gain := self.chosen.gain) is None:
            return "Their folds do not pair up."
        low = gain.low - max(self.luck, 0)
        high = gain.high - min(self.luck, 0)
        margin = margin_of(self.metric, self.chosen.first_score.mean)
        if -margin <= low and high <= margin:
            return "They are about equally good."
        if low > 0 or high < 0:
            return f"{'B' if low > 0 else 'A'} is better."
        return "Neither is clearly better."

    @property
    def finding(self) -> str:
        if self.chosen is None:
            return self.unpaired
        if (gain := self.chosen.gain) is None:
            return f"{self.unpaired} A gap between their scores may come from that alone."
        if np.isnan(gain.low):
            return f"{self.metric.label} is undefined in too many folds. Choose another metric."
        if gain.low == gain.high == 0:
            return "They score the same in every fold."
        leader, lead = ("B", gain) if gain.mean > 0 else ("A", Interval(-gain.mean, -gain.high, -gain.low))
        return (
            f"On the same folds, {leader} leads by {number(lead.mean)} in {self.metric.label} "
            f"(95% interval: {number(lead.low)} to {number(lead.high)})."
        )

    @property
    def lucky_lead(self) -> str:
        """Why the headline doubts a lead that the interval shows. Usually empty."""
        gain = self.chosen.gain if self.chosen else None
        if not gain or not (0 < gain.low <= self.luck or self.luck <= gain.high < 0):
            return ""
        leader = "B" if gain.low > 0 else "A"
        return f"About {number(abs(self.luck))} of {leader}'s lead is the luck of picking the best of its methods."

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.headline, self.finding, self.lucky_lead, *self.cautions)))

    @property
    def table(self) -> pd.DataFrame:
        """The chosen methods, then each shared one by id: both scores, and B's gain with its 95% interval."""
        matches = ({"chosen": self.chosen} if self.chosen else {}) | {match.first.id: match for match in self.shared}
        unknown = Interval(np.nan, np.nan, np.nan)
        rows = [
            (match.label, match.first_score.mean, match.second_score.mean, *vars(match.gain or unknown).values())
            for match in matches.values()
        ]
        return pd.DataFrame(rows, pd.Index(list(matches), name="method"), ["label", "a", "b", "gain", "low", "high"])


def shared_metrics(first: Study, second: Study) -> list[Metric]:
    """Those that mean the same in both."""
    one, other = (task.positive is not None and task.classes[task.positive] for task in (first.task, second.task))
    return [metric for metric in first.metrics if one == other or metric.name not in _OF_ONE_CLASS]


def two_studies(first: Study, second: Study, metric: Metric | None = None) -> TwoStudies:
    """By default they are compared by the first study's metric."""
    usable = shared_metrics(first, second)
    if metric is not None and metric not in usable:
        raise InputError(f"Their classes of interest differ, so {metric.label} does not mean the same in both.")
    metric = metric or (first.chosen_metric if first.chosen_metric in usable else usable[0])
    for study in (first, second):
        if len(study.scored) < 2:
            raise InputError(f"“{study.title}” has no results yet. Run it first.")
    found = TwoStudies(metric, differences(first, second), why_unpaired(first, second), None, (), ())
    if not ask_the_same(first, second):
        return found
    chosen = (_method_used(first), _method_used(second))
    cautions = [
        f"{letter} has an open doubt: {doubt}"
        for letter, study in zip("AB", (first, second), strict=True)
        for doubt in open_doubts(study)[:1]
    ]
    if not found.unpaired and first.design.repeats != second.design.repeats:
        cautions.append("Only the repeats that both have are compared.")
        repeats = min(first.design.repeats, second.design.repeats)
        first, second = (replace(study, design=replace(study.design, repeats=repeats)) for study in (first, second))
    theirs = {method.id: method for method in second.scored}
    shared = [(method, theirs[method.id]) for method in ranked(first, metric) if method.id in theirs]
    matches = [_match(first, second, *pair, metric, not found.unpaired) for pair in (chosen, *shared)]
    luck = _luck(second, chosen[1], metric) - _luck(first, chosen[0], metric)
    return replace(found, chosen=matches[0], shared=tuple(matches[1:]), cautions=tuple(cautions), luck=luck)


def _luck(study: Study, method: Method, metric: Metric) -> float:
    """How much better the method's score is than a verdict would tell the user to expect."""
    pairs = compare_pairs(study, metric)
    entry = pairs and next((entry for entry in pairs.entries if entry.method == method), None)
    if not pairs or not entry:
        return 0.0
    return metric.sign * (entry.score.mean - expected_score(study, pairs, entry).mean)


def _method_used(study: Study) -> Method:
    """The decision's, or else the verdict's."""
    if decided := [method for method in study.scored if method.id == study.decision.method]:
        return decided[0]
    found = verdict(study, study.chosen_metric)
    return found.recommended if found else study.scored[-1]


def _match(first: Study, second: Study, one: Method, other: Method, metric: Metric, paired: bool) -> Match:
    gain = _gain(first, second, one, other, metric) if paired else None
    return Match(one, other, score_of(first, one, metric), score_of(second, other, metric), gain)


def _gain(first: Study, second: Study, one: Method, other: Method, metric: Metric) -> Interval:
    """As between two methods of one study. Jackknives over different slices of a fold cannot be paired."""
    scores, jackknife = fold_scores(first, [one], metric)
    other_scores, other_jackknife = fold_scores(second, [other], metric)
    folds = first.splits.outer(first.design.repeats)
    same_slices = all(np.array_equal(first.splits.slices(fold), second.splits.slices(fold)) for fold in folds)
    within = metric.sign * (other_jackknife - jackknife)[0] if same_slices else None
    return estimate(metric.sign * (other_scores - scores)[0], overlap(first), within, first.design.repeats).interval()
