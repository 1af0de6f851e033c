"""What the blend is made of, and what each member adds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import over_folds, score_of
from ensemble_core.arrays import Array, evenly_spaced
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.blend.pooling import Pooled
from ensemble_core.methods.blend.portfolio import BLEND, PORTFOLIO, widens
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric, score
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.options import METRIC, OneOf, one_method, ranked, used_method
from ensemble_core.views.view import UNDEFINED, Unavailable, View, sentences
from ensemble_core.wording import listed, number, percent

_MOST_CELLS = 50_000
"""Rows times classes of one fold. Every member is taken out and scored again, so a long fold is sampled."""
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Makeup:
    weights: Array
    """[member, fold]"""
    changes: Array
    """[member, fold, metric]: the blend's held-out score less its score without that member."""


def makeup(study: Study, blend: Method) -> Makeup:
    """From stored outputs. The others keep the proportions that the fold's training rows gave them."""
    positive = study.task.positive
    weights = []
    changes = []
    for fit in study.outer_fits(blend):
        pooled = Pooled.from_facts(study.results[fit].facts)
        held_out = study.splits.test(fit.part)
        rows = evenly_spaced(len(held_out), _MOST_CELLS // (len(study.task.classes) or 1))
        y = study.task.y[held_out[rows]]
        outputs = np.array([study.results[Fit(base, fit.part)].outputs[rows] for base in blend.bases], float)
        whole = score(y, pooled.apply(outputs), positive)
        weights.append(pooled.weights)
        changes.append(
            [
                whole - (score(y, pooled.without(member).apply(outputs), positive) if weight else whole)
                for member, weight in enumerate(pooled.weights)
            ]
        )
    return Makeup(np.transpose(weights), np.swapaxes(changes, 0, 1))


def _blends(view: View) -> list[Method]:
    """Those whose members' scores are stored too."""
    study = view.study
    blends = (method for method in ranked(view) if method.spec == BLEND and len(method.bases) > 1)
    return [blend for blend in blends if all(study.has(study.outer_fits(base)) for base in blend.bases)]


class _OfBlend(View):
    tab = "Blend"
    blend = one_method(
        "Blend",
        "blend",
        _blends,
        usual=used_method,
        lacking="This needs the method Blend.",
        shown=lambda view: len(_blends(view)) > 1,
    )

    @cached_property
    def makeup(self) -> Makeup:
        return self.computed(makeup, self.blend)

    @cached_property
    def order(self) -> Array:
        """The members' positions, the one with the most weight first."""
        return np.argsort(-self.makeup.weights.mean(axis=1), kind="stable")

    @cached_property
    def members(self) -> list[Method]:
        return [self.blend.bases[place] for place in self.order]

    @property
    def names(self) -> list[str]:
        return [member.label for member in self.members]


class BlendWeights(_OfBlend):
    id = "blend"
    question = "What is the blend made of?"

    @cached_property
    def weights(self) -> Array:
        """[member, fold]"""
        return np.asarray(self.makeup.weights[self.order])

    def finding(self) -> str:
        means = self.weights.mean(axis=1)
        leaders = (f"{name} ({percent(mean)})" for name, mean in zip(self.names[:2], means, strict=False) if mean)
        out_of_time = widens(self.blend) and len(means) < len(PORTFOLIO)
        return sentences(
            f"{self.blend.label} leans most on {listed(leaders)}.",
            f"It had time for {len(means)} of its {len(PORTFOLIO)} members." if out_of_time else "",
        )

    def how_to_read(self) -> str:
        return (
            "Each fold learns the weights from its own training rows, and the bars are their averages. "
            "Members that are much alike trade weight from fold to fold."
        )

    def figure(self) -> go.Figure:
        means = self.weights.mean(axis=1).tolist()
        colours = list(map(style.colour, self.members))
        drawn = marks.bars(means, marker_color=colours, hovertemplate="%{x:.0%}<extra></extra>", showlegend=False)
        return marks.valued_rows(
            [drawn, *marks.family_key(self.members)],
            self.names,
            "Share of the weight",
            [f"{mean:.0%}" for mean in means],
            means,
            xaxis={"tickformat": ".0%"},
            legend=marks.FIXED_KEY,
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "member": self.names,
                "weight": self.weights.mean(axis=1),
                "lowest": self.weights.min(axis=1),
                "highest": self.weights.max(axis=1),
            }
        )


class BlendGains(_OfBlend):
    id = "blend_gains"
    question = "What does each member add to the blend?"
    metric: OneOf[Metric] = OneOf(
        "Measured by",
        "blend_metric",
        METRIC.choices,
        usual=lambda view: "log_loss" if view.study.task.classes else "rmse",
        label_of=METRIC.label_of,
        help="By default, the error that the weights were chosen to lower. Accuracy hardly shows one member's part.",
    )

    @cached_property
    def gains(self) -> list[Interval]:
        """Positive is better, whatever the metric."""
        changes = self.makeup.changes[self.order, :, self.study.metrics.index(self.metric)]
        if np.isnan(changes).all():
            raise Unavailable(UNDEFINED)
        return [over_folds(self.study, self.metric.sign * by_fold) for by_fold in changes]

    @cached_property
    def alone(self) -> Array:
        return np.array([score_of(self.study, member, self.metric).mean for member in self.members])

    def finding(self) -> str:
        needed = listed((name for name, gain in zip(self.names, self.gains, strict=True) if gain.low > 0), _MOST_NAMED)
        whole = score_of(self.study, self.blend, self.metric).mean
        best = int(np.nanargmax(self.metric.sign * self.alone))
        return sentences(
            f"{self.metric.label} is {number(whole)} together, and {number(self.alone[best])} for the best member "
            f"alone, {self.names[best]}.",
            f"It would clearly do worse without {needed}." if needed else "No one member is clearly needed.",
        )

    def how_to_read(self) -> str:
        return (
            "A bar is how much worse the blend scores on unseen rows when that member is taken out and the others "
            "share its weight. A good member adds little if another says much the same."
        )

    def figure(self) -> go.Figure:
        colours = list(map(style.colour, self.members))
        title = f"{self.metric.label}: how much worse without it"
        return marks.interval_bars(self.names, self.gains, colours, title, marks.family_key(self.members))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"member": name, "alone": alone, "adds": gain.mean, "low": gain.low, "high": gain.high}
            for name, alone, gain in zip(self.names, self.alone, self.gains, strict=True)
        )
