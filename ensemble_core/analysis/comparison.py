"""Every pair of methods, tested."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemble_core.analysis.scores import Entry, advantages, leaderboard
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import LEVEL, Estimate, holm

_SCORE_MARGIN = 0.01
_ERROR_MARGIN = 0.02
_MOST_BITS_OF_PROOF = 50
"""Beyond any doubt, and still not a p-value of zero."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """The arrays are [i, j] over `entries`, best first, and speak of i against j."""

    metric: Metric
    entries: list[Entry]
    margin: float
    """A gap smaller than this is taken not to matter."""
    gaps: Estimate
    p: Array
    adjusted_p: Array

    @property
    def gap(self) -> Array:
        return self.gaps.mean

    @cached_property
    def better(self) -> Array:
        """The chance of being ahead by more than the margin. `equal` and `worse` are the rest."""
        return 1 - self.gaps.below(self.margin)

    @cached_property
    def worse(self) -> Array:
        return self.gaps.below(-self.margin)

    @property
    def equal(self) -> Array:
        return np.asarray(1 - self.better - self.worse)

    @property
    def proven(self) -> Array:
        return np.asarray((self.gap > 0) & (self.adjusted_p < LEVEL))

    @property
    def likely(self) -> Array:
        """Ahead by a test of this pair alone, which among many pairs can be luck."""
        return np.asarray((self.gap > 0) & (self.p < LEVEL))

    @property
    def alike(self) -> Array:
        return np.asarray(self.equal > 1 - LEVEL)


def margin_of(metric: Metric, best: float) -> float:
    """One point for scores that end at 1, and 2% of the best score for errors."""
    return _SCORE_MARGIN if metric.higher_is_better else _ERROR_MARGIN * abs(best)


def compare_pairs(study: Study, metric: Metric) -> Comparison | None:
    """Of the methods whose score is defined. Holm's correction covers the pairs of real methods, and
    separately the pairs with the baseline, since those answer another question."""
    entries = [entry for entry in leaderboard(study, metric) if not np.isnan(entry.score.mean)]
    if not entries:
        return None
    methods = [entry.method for entry in entries]
    gaps = advantages(study, methods, metric)
    margin = margin_of(metric, entries[0].score.mean)
    # A gap without any spread, such as no mistakes against guessing, is as clear as these rows can make it.
    p = np.where((gaps.error == 0) & (gaps.mean != 0), 2.0 ** -min(len(study.task.y) // 2, _MOST_BITS_OF_PROOF), gaps.p)
    first, second = np.triu_indices(len(methods), 1)
    guessing = np.array([method == study.baseline for method in methods])
    adjusted = np.full(p.shape, np.nan)
    for family in (guessing[first] | guessing[second], ~(guessing[first] | guessing[second])):
        i, j = first[family], second[family]
        adjusted[i, j] = adjusted[j, i] = holm(p[i, j])
    return Comparison(metric, entries, margin, gaps, p, adjusted)
