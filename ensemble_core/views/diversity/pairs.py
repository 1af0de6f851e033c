"""How good and how alike each pair of an ensemble's members is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.diversity import MemberVotes, member_votes
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean
from ensemble_core.stats.diversity import error_correlation, label_agreement, over_pairs
from ensemble_core.views import marks, panels, style
from ensemble_core.views.diversity.voters import NO_VOTERS, OfMembers, ensembles
from ensemble_core.views.members import one_ensemble
from ensemble_core.views.options import SomeMethods
from ensemble_core.views.refits import family_leaders
from ensemble_core.views.view import View
from ensemble_core.wording import listed, number, percent

_MEMBERS_IN_HEAT_MAP = 30
_MEMBERS_WITH_NUMBERS = 10
"""With more, a cell is too small for its number."""
_NARROWEST_SCALE = 0.9
"""The colours start at this likeness or lower, so that members which hardly differ do not look far apart."""
_MEMBERS_IN_CLOUD = 12
"""Of each fold. They make 66 pairs, and more would hide each other."""
_SCALE = {"orientation": "h", "thickness": 10, "outlinewidth": 0, "len": 0.9, "nticks": 4}
_MOST_TICKS = 10
_USUAL_CLOUDS = 4
_CROWDED = 30
"""A cloud of more dots than this is drawn smaller and fainter."""


@dataclass(frozen=True, eq=False)
class Pairs:
    names: list[str]
    rows: int
    errors: Array
    likeness: Array
    """[member, member]: the share of rows with the same label, or the correlation of errors."""
    kappa: Array | None


def member_pairs(study: Study, method: Method, most: int) -> list[Pairs]:
    """A combiner's members are the same methods in every fold, so its folds are pooled into one. Any other
    ensemble draws new members in each fold, and has pairs for each."""
    folds = list(member_votes(study, method))
    if method.spec.role == "combiner":
        return [_pairs(study, folds, [base.label for base in method.bases][:most])]
    return [_pairs(study, [fold], [str(place + 1) for place in range(min(most, len(fold.votes)))]) for fold in folds]


def _pairs(study: Study, folds: Sequence[MemberVotes], names: list[str]) -> Pairs:
    """Of the first members, as many as are named."""
    count = len(names)
    votes = np.hstack([fold.votes[:count] for fold in folds])
    y = np.concatenate([fold.y for fold in folds])
    errors = np.average([fold.member_errors[:count] for fold in folds], axis=0, weights=[len(fold.y) for fold in folds])
    if study.task.classes:
        return Pairs(names, len(y), errors, *label_agreement(votes))
    return Pairs(names, len(y), errors, error_correlation(votes, y), None)


@dataclass(frozen=True, eq=False)
class Cloud:
    """A dot for each pair of members."""

    method: Method
    label: str
    likeness: Array
    error: Array
    rows: int
    """The held-out rows that it rests on."""


def _usual_clouds(view: View) -> list[Method]:
    """The best of each family first, with the combiners that would share their clouds."""
    shown = list(dict.fromkeys(map(_members_of, family_leaders(ensembles(view)))))[:_USUAL_CLOUDS]
    return [method for method in ensembles(view) if _members_of(method) in shown]


def _members_of(method: Method) -> object:
    """Equal for combiners of the same methods."""
    return method.bases if method.spec.role == "combiner" else method


class KappaError(OfMembers):
    """For numbers, the correlation of errors stands in for kappa."""

    id = "kappa_error"
    tab = "Good and different"
    question = "Are the members both good and different?"
    methods = SomeMethods(
        "Ensembles",
        "clouds",
        ensembles,
        _usual_clouds,
        lacking=NO_VOTERS,
        too_few="Choose an ensemble.",
    )

    @property
    def measure(self) -> str:
        return "kappa" if self.study.task.classes else "correlation of errors"

    @cached_property
    def clouds(self) -> list[Cloud]:
        """Combiners of the same methods would hide each other's dots, so they share one cloud."""
        sharing: dict[object, list[Method]] = {}
        for method in self.methods:
            sharing.setdefault(_members_of(method), []).append(method)
        return [self._cloud(methods[0], listed(method.label for method in methods)) for methods in sharing.values()]

    def _cloud(self, method: Method, label: str) -> Cloud:
        folds = member_pairs(self.study, method, _MEMBERS_IN_CLOUD)
        likeness = [over_pairs(pairs.likeness if pairs.kappa is None else pairs.kappa) for pairs in folds]
        error = [over_pairs((pairs.errors[:, None] + pairs.errors) / 2) for pairs in folds]
        return Cloud(method, label, np.concatenate(likeness), np.concatenate(error), sum(pairs.rows for pairs in folds))

    def finding(self) -> str:
        best = min(self.clouds, key=lambda cloud: cloud.error.mean())
        likeness = pd.Series({cloud.label: float(defined_mean(cloud.likeness)) for cloud in self.clouds}).dropna()
        if likeness.empty:
            return "The members never differ."
        if len(self.clouds) == 1:
            error = marks.error_text(self.study, best.error.mean())
            return f"The members of {best.label} have a likeness of {likeness.min():.2f} and an error of {error}."
        if likeness.idxmin() == best.label:
            return f"The members of {best.label} both differ most and err least."
        return f"The members of {likeness.idxmin()} differ most. Those of {best.label} err least."

    def how_to_read(self) -> str:
        return (
            "Each dot is a pair of members, and the large mark is their average. The bottom left, different and "
            f"accurate, is best. Likeness ({self.measure}) is 1 for members that always agree, and 0 for ones that "
            f"agree only by chance. The dots come from every fold: {max(cloud.rows for cloud in self.clouds):,} "
            "unseen rows in all."
        )

    def figure(self) -> go.Figure:
        centres = [(float(defined_mean(cloud.likeness)), float(cloud.error.mean())) for cloud in self.clouds]
        across, up = zip(*centres, strict=True)
        drawn: list[panels.Panel] = []
        for cloud, (x, y) in zip(self.clouds, centres, strict=True):
            colour = style.colour(cloud.method)
            crowded = len(cloud.error) > _CROWDED
            dots = go.Scatter(
                x=cloud.likeness.round(3),
                y=[float(f"{error:.4g}") for error in cloud.error],
                name="A pair of members",
                marker={"color": style.faint(colour, 0.35 if crowded else 0.7), "size": 5 if crowded else 9},
            )
            diamond = {"symbol": "diamond", "size": 14, "color": colour, "line": {"color": "white", "width": 1.5}}
            centre = go.Scatter(x=[x], y=[y], name="Their average", marker=diamond)
            ring = {"symbol": "diamond-open", "size": 9, "color": style.GREY}
            others = go.Scatter(x=across, y=up, name="Other panels' averages", marker=ring, visible=len(centres) > 1)
            traces = [
                trace.update(mode="markers", showlegend=not drawn, hovertemplate="%{x:.2f}, %{y:.3~g}")
                for trace in (dots, others, centre)
            ]
            drawn.append(panels.Panel(cloud.label, traces, colour))
        titles = ("Likeness (left is better)", "The pair's error")
        return panels.grid(drawn, *titles, yaxis=marks.error_axis(self.study), showlegend=True, legend=marks.FIXED_KEY)

    def table(self) -> pd.DataFrame:
        frames = (pd.DataFrame({"method": c.label, "agreement": c.likeness, "error": c.error}) for c in self.clouds)
        return pd.concat(frames, ignore_index=True)


class MemberPairs(OfMembers):
    id = "member_pairs"
    tab = "Pairs"
    question = "Which members make the same mistakes?"
    expert = True
    method = one_ensemble("ensemble", ensembles, NO_VOTERS)

    @cached_property
    def pairs(self) -> Pairs:
        return member_pairs(self.study, self.method, _MEMBERS_IN_HEAT_MAP)[0]

    def finding(self) -> str:
        mean = float(defined_mean(over_pairs(self.pairs.likeness)))
        two = "Two" if self.method.spec.role == "combiner" else "In the first fold, two"
        typical = f"{two} members of {self.method.label} typically"
        if self.study.task.classes:
            return f"{typical} give the same class on {percent(mean)} of rows."
        return f"{typical} have errors that correlate at {number(mean)}."

    def how_to_read(self) -> str:
        return (
            "The strongest colour marks the pairs that differ most, and so add most to each other. "
            f"Shown: {len(self.pairs.names)} members on {self.pairs.rows:,} unseen rows."
        )

    def figure(self) -> go.Figure:
        pairs = self.pairs
        count = len(pairs.names)
        title, digits = ("Same answer", ".0%") if self.study.task.classes else ("Correlation of errors", ".2f")
        heat = go.Heatmap(
            z=np.where(np.eye(count), np.nan, pairs.likeness).round(4).tolist(),
            zmin=float(np.nanmin(over_pairs(pairs.likeness), initial=_NARROWEST_SCALE)),
            zmax=1,
            colorscale=[(0, style.colour(self.method)), (1, style.faint(style.colour(self.method), 0.08))],
            colorbar=_SCALE | {"title": {"text": title, "side": "top"}, "tickformat": digits},
            textfont={"color": style.INK},
            texttemplate=f"%{{z:{digits}}}" if count <= _MEMBERS_WITH_NUMBERS else None,
            hovertemplate="%{z:.3f}<extra></extra>",
            hoverongaps=False,
            xgap=1,
            ygap=1,
        )
        places = list(range(0, count, 1 + (count - 1) // _MOST_TICKS))
        across = {"tickvals": places, "ticktext": [place + 1 for place in places], "showgrid": False, "side": "bottom"}
        if self.method.spec.role == "combiner":
            rows = style.named_rows(
                [f"{name} ({place})" for place, name in enumerate(pairs.names, 1)], 80, xaxis=across
            )
            return style.figure([heat], "The member with this number", **rows)
        return style.figure(
            [heat], "", "Member", 520, xaxis=across, yaxis=across | {"side": "left", "autorange": "reversed"}
        )

    def table(self) -> pd.DataFrame:
        names = self.pairs.names
        return pd.DataFrame(self.pairs.likeness, pd.Index(names, name="member"), names).reset_index()
