"""Ways to choose members, from their errors on rows they did not learn from.

All work on `overlap`, where overlap[i, j] is the mean product of two members' misses. The squared (or
Brier) error of any weights w that sum to 1 is then w' overlap w, whatever the number of rows.
"""

import numpy as np

from ensemble_core.arrays import Array, Outputs

_OVERSHOOT = 0.25
"""A child may lie this far beyond either parent, or the population would only ever contract."""
_MUTATED_SHARE = 0.2
_LEAST_WEIGHT = 1e-12
_TIE = 1e-12
"""Errors within this share of each other differ only by rounding."""


def error_overlap(outputs: Array, targets: Outputs, weights: Array) -> Array:
    """From [member, row, output] outputs."""
    misses = ((outputs - targets) * np.sqrt(weights / weights.sum())[:, None]).reshape(len(outputs), -1)
    return np.asarray(misses @ misses.T)


def _errors(weights: Array, overlap: Array) -> Array:
    return np.asarray(((weights @ overlap) * weights).sum(axis=-1) / weights.sum(axis=-1) ** 2)


def evolve_weights(overlap: Array, rng: np.random.Generator, population: int = 60, generations: int = 150) -> Array:
    """GASEN's genetic algorithm: the better half breeds by mixing, and children mutate a little."""
    size = len(overlap)
    half = population // 2
    weights = rng.dirichlet(np.ones(size), population)
    for generation in range(generations):
        parents = weights[np.argsort(_errors(weights, overlap))[:half]]
        mix = rng.uniform(-_OVERSHOOT, 1 + _OVERSHOOT, (half, size))
        children = mix * parents + (1 - mix) * parents[rng.permutation(half)]
        mutations = rng.normal(0, (1 - generation / generations) / size, children.shape)
        children += np.where(rng.random(children.shape) < _MUTATED_SHARE, mutations, 0)
        children = np.maximum(children, _LEAST_WEIGHT)
        weights = np.vstack([parents, children / children.sum(axis=1, keepdims=True)])
    return np.asarray(weights[_errors(weights, overlap).argmin()])


def gasen(overlap: Array, rng: np.random.Generator) -> Array:
    """The members whose evolved weight is above the average; all of them if none is."""
    kept = np.flatnonzero(evolve_weights(overlap, rng) > 1 / len(overlap))
    return kept if len(kept) else np.arange(len(overlap))


def add_greedily(overlap: Array, steps: int, replacement: bool) -> tuple[Array, Array]:
    """The member added at each step, and the error of the average after it."""
    counts = np.zeros(len(overlap))
    picks = []
    errors = []
    for step in range(1, steps + 1):
        trial = (counts @ overlap @ counts + 2 * overlap @ counts + overlap.diagonal()) / step**2
        if not replacement:
            trial[counts > 0] = np.inf
        picks.append(_first_lowest(trial))
        errors.append(trial[picks[-1]])
        counts[picks[-1]] += 1
    return np.array(picks), np.array(errors)


def best_prefix(overlap: Array, steps: int, replacement: bool) -> Array:
    """Caruana's selection with replacement, and ordered aggregation without."""
    picks, errors = add_greedily(overlap, steps, replacement)
    return picks[: _first_lowest(errors) + 1]


def _first_lowest(values: Array) -> int:
    return int(np.argmax(values <= values.min() + _TIE * abs(values.min())))
