"""Which method to use and how sure that is."""

from dataclasses import dataclass, replace

import numpy as np

from ensemble_core.analysis import sentences
from ensemble_core.analysis.comparison import Comparison, compare_pairs
from ensemble_core.analysis.guessing import Signal, signal
from ensemble_core.analysis.recommendation import expected_score, recommend, rivals_of_best, simpler_alternative
from ensemble_core.analysis.scores import score_of
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric


@dataclass(frozen=True)
class Verdict:
    metric: Metric
    best: Method
    """The top scorer."""
    tied: tuple[Method, ...]
    """Near the best, and not shown to be worse by a gap that matters."""
    recommended: Method
    beats_baseline: bool
    expected: float
    """The recommended method's score, less the luck of having been picked."""
    expected_range: tuple[float, float]
    """The 95% interval around `expected`."""
    guessing: float
    """The baseline's score."""
    simpler: Method | None
    """A simpler or quicker method that is shown to be about as good as the recommended one."""
    headline: str
    sentences: tuple[str, ...]
    doubts: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join((self.headline, *self.sentences, *self.doubts))


def verdict(study: Study, metric: Metric) -> Verdict | None:
    """None until the baseline and one more method have a score."""
    pairs = compare_pairs(study, metric)
    if pairs is None or study.baseline not in study.scored or len(study.scored) < 2:
        return None
    learned = signal(study)
    if learned is None:
        return _nothing_learned(study, pairs)
    leader = pairs.entries[0].method
    if leader not in learned.methods and metric != learned.metric:
        found = verdict(study, learned.metric)
        why = sentences.poor_guide(metric, leader, learned.metric)
        return found and replace(found, sentences=(why, *found.sentences))
    return _recommending(study, pairs, learned)


def open_doubts(study: Study) -> tuple[str, ...]:
    """The questions about the table that could make the results wrong."""
    return tuple(notice.message for notice in (*study.task.table.notices, *study.task.notices) if notice.doubt)


def _nothing_learned(study: Study, pairs: Comparison) -> Verdict:
    guess = score_of(study, study.baseline, pairs.metric)
    return Verdict(
        metric=pairs.metric,
        best=pairs.entries[0].method,
        tied=tuple(entry.method for entry in rivals_of_best(pairs).tied),
        recommended=study.baseline,
        beats_baseline=False,
        expected=guess.mean,
        expected_range=(guess.low, guess.high),
        guessing=guess.mean,
        simpler=None,
        headline="Nothing beats guessing.",
        sentences=sentences.no_signal(study.task),
        doubts=open_doubts(study),
    )


def _recommending(study: Study, pairs: Comparison, learned: Signal) -> Verdict:
    best = pairs.entries[0].method
    choice = recommend(study, pairs)
    others = rivals_of_best(pairs, passed_over=study.baseline)
    tied = tuple(entry.method for entry in pairs.entries if entry in others.tied)
    simpler = simpler_alternative(study, pairs, choice, learned.methods)
    expected = expected_score(study, pairs, choice)
    guess = score_of(study, study.baseline, pairs.metric).mean
    said = (
        sentences.why_chosen(study, pairs, choice),
        sentences.rivals(pairs, choice, others),
        sentences.alternative(pairs, choice, simpler) if simpler else "",
        sentences.only_ranks(study.task, learned.metric),
        sentences.undefined(study, pairs),
        sentences.expectation(pairs.metric, expected, guess) if not np.isnan(expected.mean) else "",
        sentences.few_rows(study, choice.method, pairs.metric),
        sentences.ensembles(pairs),
        sentences.cutoff(study, choice.method, [best, *tied]),
        sentences.more(study, pairs, choice.method),
    )
    return Verdict(
        metric=pairs.metric,
        best=best,
        tied=tied,
        recommended=choice.method,
        beats_baseline=True,
        expected=expected.mean,
        expected_range=(expected.low, expected.high),
        guessing=guess,
        simpler=simpler.method if simpler else None,
        headline=f"Use {choice.method.label}.",
        sentences=tuple(filter(None, said)),
        doubts=open_doubts(study),
    )
