"""Rows that describe one case although no identifier says so: copies with jitter or rounding, or monthly snapshots.

On a sample, the search finds the columns in which a row's closest match stays close, and looks in those for tight
clusters. They count only if a row's target is far more like its own cluster's than like the next one's, which is not so
where near neighbours are honest. The rule that was learned from the sample is then applied to every row.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.checks.likeness import (
    BEYOND_LUCK,
    comparable,
    comparable_target,
    compared_features,
    difference,
    linked,
    one_of_each,
    squared_distances,
)
from ensemble_core.data.checks.repeats import row_keys
from ensemble_core.data.task import Task
from ensemble_core.stats.spanning import spanning_tree

_FEWEST_ROWS = 40
_MOST_ROWS = 1500  # every pair of these is compared
_NEAR_ENOUGH = (_MOST_ROWS / 4, 1.25 * _MOST_ROWS)  # tied values keep a cut from leaving exactly that many
_SAMPLES = 3  # of a long table, since a sample that is cut along unsteady columns parts the copies
_PROBES = 200
_MATCHES = 48  # so many rows are each compared closely with so many of their best matches
_BEST_PROBES = 20  # the columns are judged by these alone, so that a tenth of the rows having copies is enough
_STEADY = 0.15  # the most that close matches differ in a steady column, where strangers differ by 1
_TIGHTEST = 0.03  # no column counts for more than one in which they differ by this much
_GAP = 2.0  # a cluster is at least this many times as far from other rows as its own rows are from each other
_LARGEST_SHARE = 1 / 15  # a cluster with more of the rows is a region of the data, and no case
_WIDE_GAP = 5.0  # the points of a grid or a track are seldom so far apart
# The most that targets differ within clusters, as a share of how much they do from the next, to be the same or alike.
_SAME = 0.15
_ALIKE = 0.5
# What remembering a near copy gains, as a share of how much strangers' targets differ. The wider the gap, the less is
# needed. Successive rows of a smooth series gain about 0.1.
_SMALL_GAIN = 0.03
_FAIR_GAIN = 0.2
_LARGE_GAIN = 0.4
_STANDARD_ERRORS = 3.5
_LABEL_DIMENSIONS = 3
_MOST_PASSES = 30
_PAIRS_A_PASS = 200_000
_TURNED_DIMENSIONS = 8
_NEXT_TO_NOTHING = 0.001  # of the links so far
_MOST_ROWS_SEARCHED = 3_000_000  # over all the patterns of gaps, each of which is a search of the whole table
_STRANGERS_RANK_GAP = 6**-0.5  # the root mean square difference of two random ranks


@dataclass(frozen=True, eq=False)
class _Space:
    """The steady features, on a scale where near copies lie about 1 apart in each."""

    features: Array
    is_label: Array
    weights: Array
    reference: Array
    """[row, feature] of a sample, each column sorted: a value's place among these is its rank."""

    def points(self, x: Array, rows: Array) -> Array:
        columns = []
        for j, is_label, weight, seen in zip(self.features, self.is_label, self.weights, self.reference.T, strict=True):
            values = np.nan_to_num(x[rows, j], nan=np.inf)
            if is_label:  # at random places, since neighbouring codes are no more alike than others
                codes = np.where(np.isinf(values), 0, values + 1).astype(np.intp)
                places = np.random.default_rng(j).random((codes.max() + 1, _LABEL_DIMENSIONS))
                columns += list(places[codes].T * weight / np.sqrt(_LABEL_DIMENSIONS))
            else:
                distinct, counts = np.unique(seen, return_counts=True)
                ranks = (np.cumsum(counts) - counts / 2) / len(seen)
                columns.append(np.interp(values, np.nan_to_num(distinct), ranks) * weight)
        return np.column_stack(columns)

    def gaps(self, x: Array) -> Array:
        """[row, dimension of `points`]: whether the cell behind it is blank."""
        return np.repeat(np.isnan(x[:, self.features]), np.where(self.is_label, _LABEL_DIMENSIONS, 1), axis=1)


class NearCopies(NamedTuple):
    clusters: Array
    """A number for each row, shared by its near copies."""
    certain: bool
    """Otherwise they could be honest neighbours, such as runs of one experiment."""


def find_near_copies(task: Task) -> NearCopies | None:
    """None if there are none beyond the task's units."""
    rows = one_of_each(task.units)
    if len(rows) < _FEWEST_ROWS:
        return None
    features = compared_features(task)
    rng = np.random.default_rng(0)
    for _ in range(_SAMPLES if len(rows) > _SAMPLES * _MOST_ROWS else 1):
        sample = _neighbourhood(task.x, rows, features, rng)
        sample = sample[~pd.Index(row_keys(task.x[sample])).duplicated()]  # exact repeats have a check of their own
        if len(sample) < _FEWEST_ROWS:
            continue
        reference = rng.choice(rows, min(len(rows), _MOST_ROWS), replace=False)
        columns = [comparable(task.x[sample, j], not task.features[j].is_number) for j in features]
        target = comparable_target(task, sample)
        space = _steady_space(task, features, _spreads_of_best_matches(columns), reference)
        links = space and _tight_links(space.points(task.x, sample), target)
        if not space or not links:
            continue
        # The links are many more pairs to judge the columns by, which helps where the jitter is large.
        spreads = np.array([difference(values, links.these, links.those).mean() for values in columns])
        finer = _steady_space(task, features, spreads, reference)
        radius = links.radius
        if finer and (finer_links := _tight_links(finer.points(task.x, sample), target)):
            space = finer
            radius = finer_links.radius
        points = space.points(task.x, np.arange(len(task.y)))
        clusters = _joined_across_gaps(_clusters(points, radius), points, space.gaps(task.x), radius)
        return NearCopies(clusters, links.certain)
    return None


def _neighbourhood(x: Array, rows: Array, features: Array, rng: np.random.Generator) -> Array:
    """Rows that are close in two columns, in random order. A plain sample would seldom hold a row and its copy."""
    columns = rng.permutation(features)
    for place, column in enumerate(columns):
        if len(rows) <= _MOST_ROWS:
            break
        wanted = _MOST_ROWS if place else int(np.sqrt(len(rows) * _MOST_ROWS))
        values = np.nan_to_num(x[rows, column], nan=np.inf)
        seen = np.sort(rng.choice(values, _MOST_ROWS))
        width = len(seen) * wanted // len(rows)
        start = rng.integers(len(seen) - width)
        inside = rows[(values >= seen[start]) & (values <= seen[start + width])]
        rows = inside if len(inside) >= _NEAR_ENOUGH[0] else rows
        if len(rows) <= _NEAR_ENOUGH[1]:
            break
    return rng.permutation(rows)[:_MOST_ROWS]


def _steady_space(task: Task, features: Array, spreads: Array, reference: Array) -> _Space | None:
    """`spreads` says how much near copies differ in each feature, where strangers differ by 1."""
    steady = spreads <= _STEADY
    if steady.sum() < 2:
        return None
    is_label = np.array([not task.features[j].is_number for j in features[steady]])
    weights = 1 / np.maximum(np.sqrt(spreads[steady]), _TIGHTEST) / _STRANGERS_RANK_GAP
    seen = np.sort(np.nan_to_num(task.x[np.ix_(reference, features[steady])], nan=np.inf), axis=0)
    return _Space(features[steady], is_label, weights, seen)


def _spreads_of_best_matches(columns: list[Array]) -> Array:
    """How much rows differ in each column from the rows that match them best in all the others."""
    size = len(columns[0])
    probes = np.arange(min(_PROBES, size))
    evidence = np.stack([_evidence(values, probes) for values in columns])  # [column, probe, row]
    total = evidence.sum(axis=0)
    total[probes, probes] = -np.inf
    count = min(_MATCHES, size - 1)
    matches = np.argpartition(-total, count - 1, axis=1)[:, :count]
    evidence = np.take_along_axis(evidence, matches[None], axis=2)

    spreads = np.ones(len(columns))
    for j, (values, of_others) in enumerate(zip(columns, evidence.sum(axis=0) - evidence, strict=True)):
        best = np.argsort(-of_others.max(axis=1), kind="stable")[:_BEST_PROBES]
        differences = np.sort(difference(values, best, matches[best, of_others[best].argmax(axis=1)]))
        spreads[j] = differences[: -len(best) // 10].mean()  # a few of the matches are wrong
    return spreads


def _evidence(values: Array, probes: Array) -> Array:
    """[probe, row]: how surprisingly close the two are, as minus the logarithm of the chance of it."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    ties = (counts[codes[probes], None] / len(values)).astype(np.float32)
    if values.dtype.kind != "f":
        return np.where(values[probes, None] == values, -np.log(ties), np.float32(0))
    ranks = values.astype(np.float32)
    return np.asarray(-np.log(np.minimum(2 * np.abs(ranks[probes, None] - ranks) + ties, 1)))


class _Links(NamedTuple):
    """Pairs of rows no further apart than `radius`."""

    these: Array
    those: Array
    radius: float
    certain: bool


def _tight_links(points: Array, target: Array) -> _Links | None:
    """The links within tight clusters, if those stand out and share their targets."""
    distances = np.sqrt(np.maximum(squared_distances(points, points), 0))
    these = np.arange(1, len(points))
    those = spanning_tree(distances)[these]
    noise = np.sqrt(points.shape[1]) / 2  # differences below this are all the same: tiny
    lengths = np.maximum(distances[these, those], noise)
    radius = _parting(lengths)
    if radius is None:
        return None
    these, those, lengths = (values[lengths <= radius] for values in (these, those, lengths))
    clusters = linked(len(points), these, those)
    outside = np.where(clusters[these, None] == clusters, np.inf, distances[these])
    strangers = outside.argmin(axis=1)
    small = np.bincount(clusters)[clusters[these]] <= max(_LARGEST_SHARE * len(points), 2)
    gap = np.median(outside.min(axis=1)[small] / lengths[small]) if small.mean() >= 0.5 else 0
    if gap < _GAP:
        return None

    # Each cluster is one observation.
    pairs = {"own": difference(target, these, those), "next": difference(target, these, strangers)}
    means = pd.DataFrame(pairs)[small].groupby(clusters[these][small]).mean()
    gains = means["next"] - means["own"]
    if len(gains) < BEYOND_LUCK or gains.mean() <= _STANDARD_ERRORS * gains.sem():
        return None
    own = means["own"].mean()
    following = means["next"].mean()
    if own > _ALIKE * following or gains.mean() < (_SMALL_GAIN if gap >= _WIDE_GAP else _FAIR_GAIN):
        return None
    certain = gains.mean() >= _LARGE_GAIN or (gap >= _WIDE_GAP and own <= _SAME * following)
    return _Links(these[small], those[small], radius, bool(certain))


def _parting(lengths: Array) -> float | None:
    """The length that best parts short links from long ones: Otsu's threshold, on logarithms."""
    logs = np.log(np.sort(lengths))
    if logs[-1] - logs[0] < np.log(_GAP):
        return None
    short = np.arange(1, len(logs))
    between = np.cumsum(logs - logs.mean())[:-1] ** 2 / (short * short[::-1])
    place = between.argmax()
    return float(np.exp((logs[place] + logs[place + 1]) / 2))


def _clusters(points: Array, radius: float) -> Array:
    """Each row's cluster, in time that grows with the rows and not with their pairs.

    A k-d tree lists close points near each other, except across its cuts. So each pass turns the points at random,
    and links each to those that follow it in the list, until passes find next to nothing new.
    """
    from scipy.spatial import KDTree

    rng = np.random.default_rng(0)
    points = points.astype(np.float32)
    count = len(points)
    clusters = np.arange(count)
    for _ in range(_MOST_PASSES):
        turned = points @ rng.normal(size=(points.shape[1], min(points.shape[1], _TURNED_DIMENSIONS)))
        order = KDTree(turned, leafsize=4, balanced_tree=False, compact_nodes=False).indices
        listed = points[order]
        labels = clusters[order]
        links = []
        for step in range(1, min(max(3, _PAIRS_A_PASS // count), count)):
            apart = np.flatnonzero(labels[step:] != labels[:-step])
            gaps = listed[apart + step] - listed[apart]
            close = apart[np.einsum("ij,ij->i", gaps, gaps) <= radius**2]
            links.append((labels[close], labels[close + step]))
        before = int(clusters.max()) + 1
        clusters = linked(before, *np.hstack(links))[clusters]
        if before - clusters.max() - 1 <= _NEXT_TO_NOTHING * (count - before):
            break
    # Rows of a dense region stand alone.
    crowded = np.bincount(clusters)[clusters] > max(_LARGEST_SHARE * count, 2)
    return np.asarray(pd.factorize(np.where(crowded, -1 - np.arange(count), clusters))[0])


def _joined_across_gaps(clusters: Array, points: Array, gaps: Array, radius: float) -> Array:
    """A copy with a blank cell lies far from the others. So it joins the closest row in the columns that it has."""
    from scipy.spatial import KDTree

    gappy = np.flatnonzero(gaps.any(axis=1))
    if not len(gappy):
        return clusters
    patterns = pd.factorize(row_keys(gaps[gappy].astype(float)))[0]
    commonest = np.argsort(-np.bincount(patterns), kind="stable")[: max(_MOST_ROWS_SEARCHED // len(points), 1)]
    links = [(clusters, clusters)]
    for rows in (gappy[patterns == pattern] for pattern in commonest):
        known = ~gaps[rows[0]]
        others = np.delete(np.arange(len(points)), rows)
        if known.sum() < 2 or not len(others):
            continue
        tree = KDTree(points[np.ix_(others, known)], balanced_tree=False, compact_nodes=False)
        reach = radius * np.sqrt(known.mean())
        distances, closest = tree.query(points[np.ix_(rows, known)], distance_upper_bound=reach)
        found = np.isfinite(distances)
        links.append((clusters[rows[found]], clusters[others[closest[found]]]))
    joined = linked(clusters.max() + 1, *np.hstack(links))[clusters]
    crowded = np.bincount(joined)[joined] > max(_LARGEST_SHARE * len(points), 2)
    return np.asarray(pd.factorize(np.where(crowded, -1 - clusters, joined))[0])
