"""Any column's values in a few named bands: its labels, or ranges of its numbers or dates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ensemble_core.analysis.columns import cell_text
from ensemble_core.arrays import Array
from ensemble_core.wording import in_full

BLANK = "(blank)"
OTHER = "(other)"
_SAMPLE_ROWS = 20_000
_FEWEST_DIGITS = 2
_MOST_DIGITS = 12
_MOST_MOVED = 0.03
"""The share of the rows that may change bands so that an edge is a round number."""


@dataclass(frozen=True, eq=False)
class Bands:
    """The last band is for blanks. For labels, the one before it is for all that are not named."""

    names: tuple[str, ...]
    labels: pd.Index | None = None
    edges: Array | None = None
    """Each is the least value of the next band."""

    @classmethod
    def of(cls, column: pd.Series, ranges: int, most_labels: int) -> Bands:
        """Up to so many `ranges` of about equal counts. Numbers with few values are taken as labels."""
        values = column.dropna()
        sample = values.sample(_SAMPLE_ROWS, random_state=0) if len(values) > _SAMPLE_ROWS else values
        if column.dtype.kind in "fM" and sample.nunique() > min(2 * ranges, most_labels):
            return cls.of_ranges(sample, np.arange(1, ranges) / ranges)
        counts = sample.value_counts(sort=False).sort_index()
        named = counts[counts > (1 if (counts > 0).sum() > most_labels else 0)].nlargest(most_labels).sort_index()
        labels = pd.Index(np.asarray(named.index))
        return cls((*map(cell_text, labels), OTHER, BLANK), labels=labels)

    @classmethod
    def of_ranges(cls, values: pd.Series, shares: Array) -> Bands:
        """Cut at these quantiles of numbers or dates, none of them blank."""
        ranked = np.sort(values.to_numpy())
        edges = ranked[(shares * len(ranked)).astype(np.intp)]
        if edges[0] == ranked[0] < ranked[-1]:  # a commonest least value, such as 0, gets a band of its own
            edges[edges == ranked[0]] = ranked[np.searchsorted(ranked, ranked[0], "right")]
        edges = np.unique([_rounded(edge, ranked) for edge in edges])
        return cls((*(_range_name(edges, code, code) for code in range(len(edges) + 1)), BLANK), edges=edges)

    def joined(self, included: Array) -> tuple[str, ...]:
        """The names of the marked bands, with neighbouring ranges as one."""
        if self.edges is None or included[:-1].all():
            return tuple(name for name, marked in zip(self.names, included, strict=True) if marked)
        changes = np.flatnonzero(np.diff(included[:-1], prepend=False, append=False))
        ranges = [_range_name(self.edges, first, after - 1) for first, after in changes.reshape(-1, 2).tolist()]
        return (*ranges, BLANK) if included[-1] else tuple(ranges)

    def codes(self, column: pd.Series) -> Array:
        """Each row's position in `names`."""
        if self.edges is not None:
            codes = np.searchsorted(self.edges, column.to_numpy(), "right")
        else:
            assert self.labels is not None
            places, values = pd.factorize(column, use_na_sentinel=False)
            codes = self.labels.get_indexer(np.asarray(values))[places]
            codes[codes < 0] = len(self.labels)
        return np.asarray(np.where(column.isna(), len(self.names) - 1, codes))

    def counts(self, column: pd.Series) -> Array:
        return np.bincount(self.codes(column), minlength=len(self.names))


def _range_name(edges: Array, first: int, last: int) -> str:
    """For the bands from the first to the last, which are not all of them."""
    is_date = edges.dtype.kind == "M"
    below, above = ("before {}", "from {}") if is_date else ("under {}", "{} or more")

    def edge(place: int) -> str:
        return cell_text(pd.Timestamp(edges[place])) if is_date else in_full(edges[place])

    if last == len(edges):
        return above.format(edge(first - 1))
    return f"{edge(first - 1)} to {below.format(edge(last))}" if first else below.format(edge(last))


def _rounded(edge: Any, ranked: Array) -> Any:
    """The roundest number, or the day, that parts the rows nearly as the edge does."""
    if ranked.dtype.kind == "M":
        rounder = [edge.astype(f"datetime64[{unit}]").astype(ranked.dtype) for unit in "MDhm"]
    else:
        rounder = [np.float64(f"{edge:.{digits}g}") for digits in range(_FEWEST_DIGITS, _MOST_DIGITS)]
    moved = np.abs(np.searchsorted(ranked, rounder) - np.searchsorted(ranked, edge)) / len(ranked)
    return next((value for value, share in zip(rounder, moved, strict=True) if share <= _MOST_MOVED), edge)
