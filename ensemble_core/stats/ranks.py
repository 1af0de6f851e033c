"""Comparing methods over many tables, after Demšar (2006) and Benavoli, Corani and Mangili (2016)."""

import itertools
import math

import numpy as np
from scipy import stats

from ensemble_core.arrays import Array
from ensemble_core.metrics import ratio
from ensemble_core.stats.inference import LEVEL

_MOST_COUNTED = 13
"""Up to this many tables, SciPy also counts every pattern of signs where there are ties, but takes seconds a pair."""


def ranks_within(merits: Array) -> Array:
    """Ranks along the last axis. The highest merit has rank 1, and ties share the mean of their ranks."""
    return np.asarray(stats.rankdata(-merits, axis=-1))


def friedman(ranks: Array) -> tuple[float, float]:
    """Friedman's statistic, corrected for ties, and its p-value, from [table, method] ranks.

    NaN for one table, for two methods (where it is only a rough sign test), or if every table is one tie.
    """
    tables, methods = ranks.shape
    if tables < 2 or methods < 3:
        return math.nan, math.nan
    centred = ranks - (methods + 1) / 2
    statistic = float((methods - 1) * ratio(np.sum(centred.sum(axis=0) ** 2), np.sum(centred**2)))
    return statistic, float(stats.chi2.sf(statistic, methods - 1))


def critical_difference(methods: int, tables: int) -> float:
    """The least gap between two mean ranks that Nemenyi's test calls real."""
    q = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / math.sqrt(2)
    return float(q * math.sqrt(methods * (methods + 1) / (6 * tables)))


def signed_ranks(differences: Array) -> Array:
    """The ranks of the differences' sizes, with their signs. Zeros are left out, as Wilcoxon did."""
    nonzero = differences[differences != 0]
    return np.asarray(np.sign(nonzero) * stats.rankdata(np.abs(nonzero)))


def wilcoxon_p(differences: Array) -> float:
    """The two-sided p-value of Wilcoxon's signed-rank test. It is 1 if every difference is 0."""
    ranks = signed_ranks(differences)
    if len(ranks) and len(differences) > _MOST_COUNTED:
        return float(stats.wilcoxon(differences).pvalue)
    sums = np.zeros(1)
    for rank in ranks:
        sums = np.concatenate([sums - rank, sums + rank])
    return float(np.mean(np.abs(sums) >= abs(ranks.sum())))


def fewest_tables(methods: int) -> int:
    """With fewer, not even a win on every table passes Wilcoxon's test after Holm's correction."""
    pairs = math.comb(methods, 2)
    return next(tables for tables in itertools.count(1) if pairs * 2 / 2**tables < LEVEL)


def cliques(differ: Array) -> list[range]:
    """The longest runs of two or more neighbours in which no pair differs, from [i, j] in the order of the ranks."""
    runs: list[range] = []
    for first in range(len(differ)):
        end = first + 1
        while end < len(differ) and not differ[first:end, end].any():
            end += 1
        if end - first > 1 and (not runs or end > runs[-1].stop):
            runs.append(range(first, end))
    return runs
