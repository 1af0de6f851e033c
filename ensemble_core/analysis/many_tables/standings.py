"""Scores by table and method, their ranks, and the tests on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ensemble_core.analysis.scores import fold_scores
from ensemble_core.arrays import Array
from ensemble_core.engine.collection import Collection
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import NUMBER_METRICS, Metric, defined_mean, ratio
from ensemble_core.stats.inference import LEVEL, holm
from ensemble_core.stats.ranks import fewest_tables, friedman, ranks_within, signed_ranks, wilcoxon_p

Scores = dict[str, dict[str, float]]
"""By table, and then by method id."""

UNFINISHED = "Its fits are not done."
_DIGITS = 12
"""Means of the same fold scores in another order differ beyond this many digits, and are still a tie."""


@dataclass(frozen=True)
class Pair:
    """Method `a` against method `b`, over the tables."""

    a: Method
    b: Method
    wins: int
    ties: int
    losses: int
    p: float
    """Wilcoxon's, for this pair alone."""
    adjusted_p: float
    """After Holm's correction for all the pairs."""
    favours_a: bool
    """By the signed ranks, which the count of wins need not agree with."""

    @property
    def differs(self) -> bool:
        return self.adjusted_p < LEVEL

    def described(self) -> dict[str, str | float]:
        """As a row of a table, or of JSON."""
        record = {"wins": self.wins, "ties": self.ties, "losses": self.losses}
        return {"a": self.a.id, "b": self.b.id, **record, "p": self.p, "adjusted_p": self.adjusted_p}

    def reversed(self) -> Pair:
        return Pair(self.b, self.a, self.losses, self.ties, self.wins, self.p, self.adjusted_p, not self.favours_a)


@dataclass(frozen=True, eq=False)
class Standings:
    """Ranks need every method on every table, so `methods` and `tables` may be fewer than those of `scores`."""

    scores: Scores
    """NaN where a score is undefined, and absent where a method has none."""
    metrics: dict[str, Metric]
    methods: tuple[Method, ...]
    """Those that are ranked, the best mean rank first."""
    tables: tuple[str, ...]
    ranks: Array
    """[table, method]"""
    pairs: tuple[Pair, ...]
    """Each once, in the order of the design."""
    tables_left_out: dict[str, str]
    """By name, why a table that has a study is not ranked."""
    methods_left_out: dict[Method, str]

    @cached_property
    def mean_ranks(self) -> dict[Method, float]:
        return {method: float(self.ranks[:, place].mean()) for place, method in enumerate(self.methods)}

    @cached_property
    def firsts(self) -> dict[Method, int]:
        """On how many tables each has the best score, alone or shared."""
        return {
            method: int(np.sum(self.ranks[:, place] == self.ranks.min(axis=1)))
            for place, method in enumerate(self.methods)
        }

    @property
    def friedman_statistic(self) -> float:
        return friedman(self.ranks)[0]

    @property
    def friedman_p(self) -> float:
        return friedman(self.ranks)[1]

    @property
    def tables_needed(self) -> int:
        return fewest_tables(len(self.methods))

    @property
    def too_few(self) -> bool:
        """Whether no pair could have been shown to differ, whatever the scores."""
        return len(self.tables) < self.tables_needed

    def pair(self, a: Method, b: Method) -> Pair:
        return self._by_ids[a.id, b.id]

    @cached_property
    def _by_ids(self) -> dict[tuple[str, str], Pair]:
        both_ways = (*self.pairs, *map(Pair.reversed, self.pairs))
        return {(pair.a.id, pair.b.id): pair for pair in both_ways}


def standings(collection: Collection) -> Standings:
    """A method that lacks a score on some table is not ranked, unless that would leave nothing to compare."""
    scores = {name: table_scores(study) for name, study in collection.studies.items()}
    metrics = {name: study.chosen_metric for name, study in collection.studies.items()}
    methods = list(dict.fromkeys(collection.methods.values()))  # two ids can name one method
    tables_left_out = _unusable_tables(collection, scores, methods)
    tables = [name for name in scores if name not in tables_left_out]
    while tables and len(_complete(methods, tables, scores)) < min(len(methods), 2):
        sparsest = min(tables, key=lambda name: len(_complete(methods, [name], scores)))
        tables.remove(sparsest)
        tables_left_out[sparsest] = "Too few of the methods have a score on it."
    ranked = _complete(methods, tables, scores) if tables else []
    lacking = {m: _why_not(collection, m, tables, scores) for m in methods if tables and m not in ranked}
    shape = (len(tables), len(ranked))
    grid = np.array([[scores[name][method.id] for method in ranked] for name in tables]).reshape(shape)
    ranks = ranks_within(grid * np.array([metrics[name].sign for name in tables])[:, None]) if tables else grid
    order = np.argsort(ranks.sum(axis=0), kind="stable")
    return Standings(
        scores,
        metrics,
        tuple(ranked[place] for place in order),
        tuple(tables),
        ranks[:, order],
        _pairs(ranked, grid, [metrics[name] for name in tables]),
        tables_left_out,
        lacking,
    )


def table_scores(study: Study) -> dict[str, float]:
    """By id, each method's mean score in the study's metric, as on its leaderboard. The baseline is left out."""
    scores = {}
    first_of_tie: dict[str, float] = {}
    for method in (method for method in study.methods[1:] if method in study.scored):
        mean = float(defined_mean(fold_scores(study, [method], study.chosen_metric)[0][0]))
        scores[method.id] = first_of_tie.setdefault(f"{mean:.{_DIGITS}g}", mean)
    return scores


def advantage(first: float, second: float, metric: Metric) -> float:
    """How much better the first score is, on a scale that tables share.

    An error in the target's units is taken relative to its size, which orders the gaps as their ratios would.
    """
    gap = metric.sign * (first - second)
    if gap and metric in NUMBER_METRICS and not metric.higher_is_better:
        gap = float(ratio(gap, (first + second) / 2))
    return float(f"{gap:.{_DIGITS - 3}g}")  # equal gaps between different scores are a tie too


def _pairs(methods: Sequence[Method], grid: Array, metrics: Sequence[Metric]) -> tuple[Pair, ...]:
    places = list(combinations(range(len(methods)), 2))
    gaps = [np.array(list(map(advantage, grid[:, a], grid[:, b], metrics, strict=True))) for a, b in places]
    p = np.array(list(map(wilcoxon_p, gaps)))
    return tuple(
        Pair(
            methods[a],
            methods[b],
            wins=int(np.sum(gap > 0)),
            ties=int(np.sum(gap == 0)),
            losses=int(np.sum(gap < 0)),
            p=float(alone),
            adjusted_p=float(adjusted),
            favours_a=bool(signed_ranks(gap).sum() > 0),
        )
        for (a, b), gap, alone, adjusted in zip(places, gaps, p, holm(p), strict=True)
    )


def _unusable_tables(collection: Collection, scores: Scores, methods: Sequence[Method]) -> dict[str, str]:
    reasons = {}
    first_with: dict[str, str] = {}
    for name, study in collection.studies.items():
        if any(method not in (*study.scored, *study.failed) for method in study.methods):
            reasons[name] = UNFINISHED
        elif not _complete(methods, [name], scores):
            undefined = f"{study.chosen_metric.label} is undefined on it."
            reasons[name] = undefined if scores[name] else "Every method failed on it."
        elif (first := first_with.setdefault(study.task.digest, name)) != name:
            reasons[name] = f"It is the same table as {first}, which counts once."
    return reasons


def _complete(methods: Sequence[Method], tables: Sequence[str], scores: Mapping[str, dict[str, float]]) -> list[Method]:
    """The methods that have a defined score on all these tables."""
    return [m for m in methods if all(np.isfinite(scores[name].get(m.id, np.nan)) for name in tables)]


def _why_not(collection: Collection, method: Method, tables: Sequence[str], scores: Scores) -> str:
    name = next(name for name in tables if not _complete([method], [name], scores))
    study = collection.studies[name]
    if method.id in scores[name]:
        return f"Its {study.chosen_metric.label} is undefined on {name}."
    failures = {failed.id: reason for failed, reason in study.failed.items()}
    if method.id in failures:
        return f"It failed on {name}. {failures[method.id]}"
    return f"It cannot predict the target of {name}."
