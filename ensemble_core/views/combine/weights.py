"""The say that a trained combiner gives each member."""

from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.engine.fits import Fit
from ensemble_core.methods.combiners.families import GREEDY, STACKING
from ensemble_core.methods.combiners.rules import Rule
from ensemble_core.views import marks, style
from ensemble_core.views.combine.combinations import Combiner, as_method, combiners, try_out
from ensemble_core.views.combine.members import OfLearnedWeights
from ensemble_core.views.options import OneOf
from ensemble_core.views.view import Request, Unavailable, View, sentences
from ensemble_core.wording import number

_MEANINGS = {
    STACKING.name: "A weight near zero or below it marks a member that adds nothing which the others do not say; "
    "it may still be good alone. Members that are much alike share their weight, or trade it from fold to fold.",
    GREEDY.name: "A weight is the member's share of the picks, so the weights add up to 1; 0 means never picked.",
    "weighted": "A weight grows with the member's own accuracy, and is 0 if that is no better than chance.",
    "weighted_mean": "The weights add up to 1, and a member with half the squared error gets twice the weight.",
}


def _weighing(view: View) -> dict[str, Combiner]:
    return {each.name: each for each in reversed(combiners(view.study)) if not isinstance(each, Rule) or each.weigh}


def _stacker_or_greedy(view: Weights) -> str:
    """Stacking if the study has its weights already. Greedy selection needs no fit of its own."""
    if len(view.members) < 2:
        return GREEDY.name
    stacked = view.computed(try_out, STACKING, view.computed(as_method, view.members, STACKING))
    return STACKING.name if stacked and stacked.weights.size else GREEDY.name


class Weights(OfLearnedWeights):
    id = "weights"
    tab = "Weights"
    question = "How much say does each member get?"
    combiner: OneOf[Combiner] = OneOf(
        "Weights of", "weights_of", _weighing, usual=_stacker_or_greedy, label_of=attrgetter("label")
    )

    def fits(self) -> Iterable[Fit]:
        if self.combiner == STACKING:
            return self.study.outer_fits(self.computed(as_method, self.members, STACKING))
        return super().fits()

    def request(self) -> Request:
        return Request("Stack these members", "") if self.combiner == STACKING else super().request()

    @cached_property
    def weights(self) -> pd.DataFrame:
        """[fold, member], the member with the most say first."""
        found = self.computed(try_out, self.combiner, self.computed(as_method, self.members, self.combiner))
        if found is None:
            raise Unavailable("These members have not been stacked yet. The other weights are ready.")
        if not found.weights.size:
            raise Unavailable("This way of stacking has no weights that can be read.")
        order = np.argsort(-found.weights.mean(axis=0), kind="stable")
        return pd.DataFrame(found.weights[:, order], columns=[found.method.bases[member].label for member in order])

    def finding(self) -> str:
        means = self.weights.mean()
        return (
            f"{self.combiner.label} gives most say to {means.index[0]} ({number(means.iloc[0])}) and least to "
            f"{means.index[-1]} ({number(means.iloc[-1])})."
        )

    def how_to_read(self) -> str:
        return sentences(_MEANINGS[self.combiner.name], self.learned_from())

    def figure(self) -> go.Figure:
        hover = "%{x:.3~g}"
        colour = style.FAMILIES["mixed"].colour
        folds = self.weights.head(self.study.design.folds).to_numpy()
        traces = [
            marks.bars(
                self.weights.mean(), name="Average", marker_color=style.faint(colour, 0.45), hovertemplate=hover
            ),
            go.Scatter(
                x=folds.ravel(),
                y=np.tile(np.arange(folds.shape[1]), len(folds)),
                mode="markers",
                name="One fold",
                marker={"color": colour, "size": 6},
                hovertemplate=hover,
            ),
        ]
        values = [number(weight) for weight in self.weights.mean()]
        ends = self.weights.max().tolist()
        return marks.valued_rows(traces, list(self.weights), "Weight", values, ends, folds.min(), aligned=True)

    def table(self) -> pd.DataFrame:
        columns = {"weight": self.weights.mean(), "lowest": self.weights.min(), "highest": self.weights.max()}
        return pd.DataFrame(columns).rename_axis("member").reset_index()
