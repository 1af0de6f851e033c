"""Every way of combining the ticked members, side by side."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import score_of
from ensemble_core.methods.combiners.families import STACKING
from ensemble_core.methods.combiners.rules import RULES, Rule, Terms
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.combine.combinations import Combiner, as_method, best_first, combiners, oracle, try_out
from ensemble_core.views.combine.members import OfLearnedWeights, against
from ensemble_core.views.options import METRIC, OneOf
from ensemble_core.views.view import UNDEFINED, Unavailable, View, sentences
from ensemble_core.wording import listed, number

_KINDS = {
    "labels": ("Counts votes", style.BLUE, "circle"),
    "ranks": ("Counts ranks", style.PINK, "triangle-up"),
    "probabilities": ("Blends the outputs", style.GREEN, "square"),
    "trained": ("Learns a blend", style.ORANGE, "diamond"),
}
_VETO_PANEL = "The veto's settings"


class Standing(NamedTuple):
    combiner: Combiner
    score: Interval
    """Its interval is that of the gap to the best single member."""
    gap_is_real: bool

    @property
    def kind(self) -> str:
        return self.combiner.basis if isinstance(self.combiner, Rule) else "trained"


def _has_classes(view: View) -> bool:
    return bool(view.study.task.classes)


def _rarest_class(view: View) -> str | None:
    counts = view.study.task.class_counts
    return min(counts, key=counts.__getitem__, default=None)


class Rules(OfLearnedWeights):
    id = "rules"
    tab = "Rules"
    question = "Which way of combining does best?"
    metric = METRIC
    veto_class: OneOf[str] = OneOf(
        "Veto class",
        "veto_class",
        lambda view: {label: label for label in view.study.task.classes or ("none",)},
        usual=_rarest_class,
        shown=_has_classes,
        panel=_VETO_PANEL,
    )
    veto_votes: OneOf[int] = OneOf(
        "Votes that it needs",
        "veto_votes",
        lambda view: {votes: votes for votes in range(1, max(len(view.members), 1) + 1)},
        shown=_has_classes,
        panel=_VETO_PANEL,
    )

    def method_of(self, combiner: Combiner) -> Method:
        """The method that the study would make of these members and this combiner."""
        terms = Terms()
        if combiner == RULES["veto"]:
            terms = Terms(self.study.task.classes.index(self.veto_class), self.veto_votes)
        return self.computed(as_method, self.members, combiner, terms)

    @cached_property
    def fold_scores(self) -> dict[Combiner, list[float]]:
        """Each combination is remembered by itself, so that a change to the veto redoes nothing else."""
        column = self.study.metrics.index(self.metric)
        tried = (self.computed(try_out, combiner, self.method_of(combiner)) for combiner in combiners(self.study))
        return {each.combiner: each.scores[:, column].tolist() for each in tried if each}

    @cached_property
    def standings(self) -> list[Standing]:
        """Best first."""
        defined = {combiner: scores for combiner, scores in self.fold_scores.items() if not np.isnan(scores).all()}
        if not defined:
            raise Unavailable(UNDEFINED)
        single = self.computed(best_first, self.members, self.metric).scores[0]
        scores, real = against(self.study, np.array(list(defined.values())), single)
        standings = [Standing(*each) for each in zip(defined, scores, real, strict=True)]
        return sorted(standings, key=lambda standing: -self.metric.sign * standing.score.mean)

    @cached_property
    def single(self) -> float:
        """The score of the best member, as each fold picks it without its own rows."""
        return float(defined_mean(self.computed(best_first, self.members, self.metric).scores[0]))

    @cached_property
    def references(self) -> dict[str, float]:
        peeking = self.computed(oracle, self.members)[:, self.study.metrics.index(self.metric)]
        return {"Best single member": self.single, "Oracle": float(defined_mean(peeking))}

    def finding(self) -> str:
        best = self.standings[0]
        leads = (each for each in self.standings if self.metric.sign * (each.score.mean - self.single) > 0)
        clear = listed(each.combiner.label for each in leads if each.gap_is_real)
        drawn = {each.combiner for each in self.standings}
        undefined = listed(combiner.label for combiner in self.fold_scores if combiner not in drawn)
        return sentences(
            f"{best.combiner.label} scores best, at {number(best.score.mean)}.",
            self._describe_single(),
            f"Ahead of it by more than luck: {clear}." if clear else "No lead over it is beyond luck.",
            "" if STACKING in self.fold_scores else "Stacking is left out, since these members have not been stacked.",
            undefined and f"Left out, since {self.metric.label} is undefined: {undefined}.",
        )

    def _describe_single(self) -> str:
        scores = {member: score_of(self.study, member, self.metric).mean for member in self.members}
        best = max(scores, key=lambda member: np.nan_to_num(self.metric.sign * scores[member], nan=-np.inf))
        if number(scores[best]) == number(self.single):
            return f"The best single member, {best.label}, gets {number(self.single)}."
        return (
            f"The best single member, picked without the rows that score it, gets {number(self.single)} "
            f"(with hindsight it is {best.label}, at {number(scores[best])})."
        )

    def how_to_read(self) -> str:
        texts = [
            "Each whisker is the 95% interval of the gap to the best single member. The oracle peeks at the answer and "
            "takes the best member for each row, so it shows how much the members know between them, and cannot "
            "be used."
        ]
        if self.metric.name in ("log_loss", "roc_auc"):
            texts.append(f"Votes and ranks give only coarse probabilities, which {self.metric.label} punishes.")
        if self.study.task.classes:
            texts.append(
                f"The veto answers “{self.veto_class}” as soon as {self.veto_votes} of the {len(self.members)} "
                "members name it."
            )
        return sentences(*texts)

    def figure(self) -> go.Figure:
        traces = []
        for kind, (name, colour, symbol) in _KINDS.items():
            if scores := {row: each.score for row, each in enumerate(self.standings) if each.kind == kind}:
                traces.append(
                    go.Scatter(
                        x=[score.mean for score in scores.values()],
                        y=list(scores),
                        mode="markers",
                        name=name,
                        marker={"color": colour, "symbol": symbol, "size": 11},
                        error_x=style.whiskers(list(scores.values())),
                        hovertext=[number(score.mean) for score in scores.values()],
                        hoverinfo="text",
                    )
                )
        traces += [
            go.Scatter(
                x=[x, x],
                y=[-0.6, len(self.standings) - 0.4],
                marker={"opacity": 0},  # markers make the axis leave room around the line
                name=f"{name}: {number(x)}",
                line=style.REFERENCE_LINE | {"dash": dash},
                hoverinfo="name",
            )
            for (name, x), dash in zip(self.references.items(), ("dot", "solid"), strict=True)
        ]
        rows = style.named_rows([each.combiner.label for each in self.standings], more_height=50)
        return style.figure(traces, marks.metric_title(self.metric), **rows)

    def table(self) -> pd.DataFrame:
        rows = [
            {
                "combination": combiner.label,
                self.metric.name: score.mean,
                "gap": score.mean - self.single,
                "gap_low": score.low - self.single,
                "gap_high": score.high - self.single,
            }
            for combiner, score, _ in self.standings
        ]
        return pd.DataFrame(rows + [{"combination": name, self.metric.name: x} for name, x in self.references.items()])
