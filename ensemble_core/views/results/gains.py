"""What each ensemble gains over the learner that it is built on."""

from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.comparison import compare_pairs
from ensemble_core.methods.spec import Method
from ensemble_core.stats.inference import Interval
from ensemble_core.views import crowds, marks, style
from ensemble_core.views.results.leaderboard import OfScores
from ensemble_core.views.view import LeftOut, NeedsMethod
from ensemble_core.wording import count, listed, number

_CLEARLY = "clearly better"
_PROBABLY = "probably better"
_TOO_CLOSE = "too close to call"
_WORSE = "probably worse"
_STANDINGS = (_CLEARLY, _PROBABLY, _TOO_CLOSE, _WORSE)


class EnsembleGains(OfScores):
    id = "ensemble_gains"
    tab = "Gains"
    question = "Does each ensemble beat the learner it is built on?"
    rows = crowds.rows_option("gains_rows", lambda view: view.gains)

    @cached_property
    def gains(self) -> list[tuple[Method, Method, Interval]]:
        """Each ensemble, its base, and its gain over that. The largest first."""
        gains = [(entry.method, entry.base, entry.gain) for entry in self.entries if entry.gain and entry.base]
        return sorted(gains, key=lambda each: -np.nan_to_num(each[2].mean, nan=-np.inf))

    @cached_property
    def undrawn(self) -> list[Method]:
        """A large loss is as worth seeing as a large gain."""
        by_size = sorted(self.gains, key=lambda each: -abs(np.nan_to_num(each[2].mean)))
        return crowds.beyond_the_rows(self.rows, [method for method, _, _ in by_size], {self.gains[0][0]})

    def check(self) -> None:
        if not self.gains:
            raise NeedsMethod("Add an ensemble and its base learner to see this.")

    def finding(self) -> str:
        standings = Counter(self._standing(*each) for each in self.gains)
        counted = listed(f"{standings[words]} {words}" for words in _STANDINGS if standings[words])
        method, base, gain = self.gains[0]
        most = f" {method.label} gains most: {number(gain.mean)} over {base.label}." if gain.mean > 0 else ""
        return f"Of {count(len(self.gains), 'ensemble')}: {counted}.{most}"

    def _standing(self, method: Method, base: Method, gain: Interval) -> str:
        """As in the verdict, a gain is clear only if it allows for the number of methods compared."""
        if gain.high < 0:
            return _WORSE
        if not gain.low > 0:
            return _TOO_CLOSE
        pairs = self.computed(compare_pairs, self.metric)
        assert pairs, "an ensemble with a gain has a score"
        methods = [entry.method for entry in pairs.entries]
        return _CLEARLY if pairs.proven[methods.index(method), methods.index(base)] else _PROBABLY

    def how_to_read(self) -> str:
        return (
            "Each bar is how much better an ensemble scores than the learner that it is built on. A thin line that "
            "crosses zero means that the gain could be luck. Voting and stacking are held against the best of the "
            "learners that they combine."
        )

    def left_out(self) -> LeftOut:
        without_base = [e.method for e in self.entries if e.method.spec.role != "learner" and e.base is None]
        return {
            "the study has no base learner to compare with": without_base,
            "they make less difference": self.undrawn,
        }

    def figure(self) -> go.Figure:
        drawn = [(method, base, gain) for method, base, gain in self.gains if method not in self.undrawn]
        methods = [method for method, _, _ in drawn]
        return marks.interval_bars(
            [m.label if m.bases == (base,) else f"{m.label} over {base.label}" for m, base, _ in drawn],
            [gain for _, _, gain in drawn],
            [style.colour(method) for method in methods],
            f"Gain in {self.metric.label} (right is better)",
            marks.family_key(methods),
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label, "base": base.label} | vars(gain) for method, base, gain in self.gains
        )
