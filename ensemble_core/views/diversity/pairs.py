"""How good and how alike each pair of an ensemble's members is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.diversity import member_votes
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean
from ensemble_core.stats.diversity import error_correlation, label_agreement, over_pairs
from ensemble_core.views import style
from ensemble_core.views.diversity.voters import NO_VOTERS, OfMembers, ensembles
from ensemble_core.views.members import one_ensemble
from ensemble_core.views.options import SomeMethods
from ensemble_core.views.style import plain
from ensemble_core.wording import listed, number, percent

_MEMBERS_IN_HEAT_MAP = 30
_MEMBERS_WITH_NUMBERS = 10
"""With more, a cell is too small for its number."""
_NARROWEST_SCALE = 0.9
"""The colours start at this likeness or lower, so that members which hardly differ do not look far apart."""
_MEMBERS_IN_CLOUD = 16
_USUAL_CLOUDS = 5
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


def member_pairs(study: Study, method: Method, most: int) -> Pairs:
    """A combiner's members are the same methods in every fold, so its folds are pooled. Any other
    ensemble draws new members in each fold, so only the first is used."""
    folds = list(member_votes(study, method))
    if method.spec.role == "combiner":
        names = [base.label for base in method.bases][:most]
    else:
        folds = folds[:1]
        names = [str(place + 1) for place in range(min(most, len(folds[0].votes)))]
    votes = np.hstack([fold.votes[:most] for fold in folds])
    y = np.concatenate([fold.y for fold in folds])
    errors = np.average([fold.member_errors[:most] for fold in folds], axis=0, weights=[len(fold.y) for fold in folds])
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
    member_error: float
    """Over all the members and all the folds."""


class KappaError(OfMembers):
    """For numbers, the correlation of errors stands in for kappa."""

    id = "kappa_error"
    tab = "Good and different"
    question = "Are the members both good and different?"
    methods = SomeMethods(
        "Ensembles",
        "clouds",
        ensembles,
        lambda view: ensembles(view)[:_USUAL_CLOUDS],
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
            sharing.setdefault(method.bases if method.spec.role == "combiner" else method, []).append(method)
        return [self._cloud(methods[0], listed(method.label for method in methods)) for methods in sharing.values()]

    def _cloud(self, method: Method, label: str) -> Cloud:
        pairs = member_pairs(self.study, method, _MEMBERS_IN_CLOUD)
        likeness = over_pairs(pairs.likeness if pairs.kappa is None else pairs.kappa)
        error = over_pairs((pairs.errors[:, None] + pairs.errors) / 2)
        member_error = np.mean([fold.member_errors.mean() for fold in member_votes(self.study, method)])
        return Cloud(method, label, likeness, error, float(member_error))

    def finding(self) -> str:
        best = min(self.clouds, key=lambda cloud: cloud.member_error)
        likeness = pd.Series({cloud.label: float(defined_mean(cloud.likeness)) for cloud in self.clouds}).dropna()
        if likeness.empty:
            return "The members never differ, so their likeness is undefined."
        return (
            f"The members of {likeness.idxmin()} are the least alike ({self.measure} {number(likeness.min())}). "
            f"Over all the folds, those of {best.label} err least."
        )

    def how_to_read(self) -> str:
        return (
            "Each dot is a pair of members; the bottom left, different and accurate, is best. Likeness is 1 for "
            "members that always agree, and 0 for ones that agree only by chance."
        )

    def figure(self) -> go.Figure:
        traces = []
        for cloud in self.clouds:
            crowded = len(cloud.error) > _CROWDED
            look = style.marker(self.study, cloud.method, 8 if crowded else 12) | {"opacity": 0.55 if crowded else 1}
            traces.append(
                go.Scatter(
                    x=cloud.likeness.astype(np.float32),
                    y=cloud.error,
                    mode="markers",
                    name=plain(cloud.label, 34),
                    marker=look,
                    hovertemplate="%{x:.2f}, %{y:.3~g}",
                )
            )
        titles = (f"How alike the two members are ({self.measure})", "The pair's average error")
        return style.figure(traces, *titles, 480, showlegend=True, legend={"itemsizing": "constant"})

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
        return member_pairs(self.study, self.method, _MEMBERS_IN_HEAT_MAP)

    def finding(self) -> str:
        mean = float(defined_mean(over_pairs(self.pairs.likeness)))
        if self.study.task.classes:
            return f"On average, two members of {self.method.label} give the same class on {percent(mean)} of rows."
        return f"On average, two members of {self.method.label} have errors that correlate at {number(mean)}."

    def how_to_read(self) -> str:
        return (
            "Dark pairs differ most, and add most to each other. "
            f"Shown: {len(self.pairs.names)} members on {self.pairs.rows:,} held-out rows."
        )

    def figure(self) -> go.Figure:
        pairs = self.pairs
        count = len(pairs.names)
        title, digits = ("Agree", ".0%") if self.study.task.classes else ("Correlation", ".2f")
        heat = go.Heatmap(
            z=np.where(np.eye(count), np.nan, pairs.likeness).round(4).tolist(),
            zmin=float(np.nanmin(over_pairs(pairs.likeness), initial=_NARROWEST_SCALE)),
            zmax=1,
            colorscale="Cividis",
            colorbar={"title": {"text": title}, "tickformat": digits, "thickness": 14},
            texttemplate=f"%{{z:{digits}}}" if count <= _MEMBERS_WITH_NUMBERS else None,
            hovertemplate="%{z:.3f}<extra></extra>",
            hoverongaps=False,
            xgap=1,
            ygap=1,
        )
        ticks = {
            "tickvals": list(range(count)),
            "ticktext": [plain(name, 18) for name in pairs.names],
            "showgrid": False,
        }
        axis = "" if self.method.spec.role == "combiner" else "Member"
        return style.figure([heat], axis, axis, 500, xaxis=ticks, yaxis=ticks | {"autorange": "reversed"})

    def table(self) -> pd.DataFrame:
        names = self.pairs.names
        return pd.DataFrame(self.pairs.likeness, pd.Index(names, name="member"), names).reset_index()
