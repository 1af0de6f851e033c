"""Whether a share differs between two sets of rows, by enough to matter and by more than luck."""

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.metrics import ratio

_SMALL_EFFECT = 0.2
"""Cohen's h for a small effect: 50% against 60%, or 5% against 10%."""
_SMALL_GAP = 0.03
"""Two shares near nothing can be far apart by Cohen's h, and still concern hardly any rows."""


def design_effect(marked: Array, units: Array) -> float:
    """How many rows are worth one independent row, as rows of one unit tend to be `marked` together (Kish)."""
    if not marked.any() or marked.all():
        return 1.0
    centred = marked - marked.mean()
    return max(float(np.sum(np.bincount(units, centred) ** 2) / np.sum(centred**2)), 1.0)


def p_of_gap(hits: Array, rows: Array, other_hits: Array, other_rows: Array, effect: Array | float = 1.0) -> Array:
    """Fisher's exact test, one-sided in the direction of each gap, on counts divided by the design `effect`.

    It is 1 where the gap is too small to matter, which in a large table would otherwise always be found.
    """
    share = ratio(hits, rows)
    other_share = ratio(other_hits, other_rows)
    cohens_h = 2 * np.abs(np.arcsin(np.sqrt(share)) - np.arcsin(np.sqrt(other_share)))
    matters = (cohens_h >= _SMALL_EFFECT) & (np.abs(share - other_share) >= _SMALL_GAP)
    p = np.ones(len(share))
    if matters.any():
        from scipy.stats import hypergeom

        counts = (np.rint(count / effect)[matters] for count in (hits, rows, other_hits, other_rows))
        hits, rows, other_hits, other_rows = counts
        chances = (rows + other_rows, hits + other_hits, rows)
        tails = np.where(
            (share > other_share)[matters], hypergeom.sf(hits - 1, *chances), hypergeom.cdf(hits, *chances)
        )
        p[matters] = np.nan_to_num(tails, nan=1.0)
    return p
