"""Every way of combining the chosen members, side by side."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import score_of
from ensemble_core.methods.combiners.families import STACKING
from ensemble_core.methods.combiners.rules import RULES, Rule, RuleSettings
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
    "labels": ("Counts votes", "circle"),
    "ranks": ("Counts ranks", "triangle-up"),
    "probabilities": ("Blends the answers", "square"),
    "trained": ("Learns a blend", "diamond"),
}
_REFERENCES = {"Oracle": "If it could peek (oracle)", "Best single member": "Best single member"}
"""The names of their rows in the chart."""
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


def _veto_remark(view: Rules) -> str:
    """With two classes, a veto moves only the line between them."""
    if view.metric.name == "roc_auc" and len(view.study.task.classes) == 2:
        return (
            f"These settings cannot change {view.metric.label}, which looks only at the order of the rows. Choose "
            "Recall or Accuracy to see what they do."
        )
    return ""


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
        remark=_veto_remark,
    )

    def method_of(self, combiner: Combiner) -> Method:
        """The method that the study would make of these members and this combiner."""
        settings = RuleSettings()
        if combiner == RULES["veto"]:
            settings = RuleSettings(self.study.task.classes.index(self.veto_class), self.veto_votes)
        return self.computed(as_method, self.members, combiner, settings)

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
        clear = listed((each.combiner.label for each in leads if each.gap_is_real), 3)
        return sentences(
            f"{best.combiner.label} scores best, at {number(best.score.mean)}, against {number(self.single)} for the "
            "best single member.",
            f"Ahead by more than luck: {clear}." if clear else "No rule is ahead by more than luck.",
        )

    def footnote(self) -> str:
        drawn = {each.combiner for each in self.standings}
        undefined = listed(combiner.label for combiner in self.fold_scores if combiner not in drawn)
        return sentences(
            "" if STACKING in self.fold_scores else "Stacking is left out, since these members have not been stacked.",
            undefined and f"Left out, since {self.metric.label} is undefined: {undefined}.",
            super().footnote(),
        )

    def _describe_single(self) -> str:
        scores = {member: score_of(self.study, member, self.metric).mean for member in self.members}
        best = max(scores, key=lambda member: np.nan_to_num(self.metric.sign * scores[member], nan=-np.inf))
        if number(scores[best]) == number(self.single):
            return f"The best single member is {best.label}."
        return (
            f"The best single member is picked without the rows that score it (with hindsight it is {best.label}, "
            f"at {number(scores[best])})."
        )

    def how_to_read(self) -> str:
        texts = [
            "A thin line that crosses the dotted one means that the gap to the best single member could be luck.",
            self._describe_single(),
            "The oracle peeks at the answer and takes the best member for each row. It shows how much the members "
            "know between them, and cannot be used.",
        ]
        if self.metric.name in ("log_loss", "roc_auc"):
            texts.append(f"Votes and ranks give only coarse chances, which {self.metric.label} punishes.")
        if self.study.task.classes:
            texts.append(
                f"The veto answers “{self.study.task.class_name(self.veto_class)}” as soon as it is named by "
                f"{self.veto_votes} of the {len(self.members)} members."
            )
        return sentences(*texts, self.learned_from())

    def figure(self) -> go.Figure:
        """The two references come first, and then the rules."""
        references = [self.references[name] for name in _REFERENCES]
        rings = {"color": style.GREY, "symbol": "circle-open", "size": 11, "line_width": 2}
        traces = [go.Scatter(x=references, y=[0, 1], mode="markers", marker=rings, hoverinfo="x", showlegend=False)]
        colour = style.FAMILIES["mixed"].colour
        for kind, (name, symbol) in _KINDS.items():
            rows = enumerate(self.standings, len(references))
            if scores := {row: each.score for row, each in rows if each.kind == kind}:
                traces.append(
                    go.Scatter(
                        x=[score.mean for score in scores.values()],
                        y=list(scores),
                        mode="markers",
                        name=name,
                        marker={"color": colour, "symbol": symbol, "size": 11},
                        error_x=style.whiskers(list(scores.values()), style.faint(colour, 0.5)),
                        hovertext=[number(score.mean) for score in scores.values()],
                        hoverinfo="text",
                    )
                )
        values = [number(x) for x in (*references, *(each.score.mean for each in self.standings))]
        ends = [end for _, score, _ in self.standings for end in (score.low, score.mean, score.high)]
        reach = marks.padded([*references, *ends], 0.04, 0.04 + marks.room_for(values))
        traces += [marks.value_column(reach, range(len(values)), values), marks.range_key(style.LIKELY_GAP)]
        names = [*_REFERENCES.values(), *(each.combiner.label for each in self.standings)]
        layout = style.named_rows(names, 20, xaxis=marks.score_axis(self.metric, reach))
        traces.append(marks.reference_line([np.nan], [np.nan], "Best single member"))
        return style.figure(
            traces, marks.metric_title(self.metric), shapes=[style.vertical_line(self.single)], **layout
        )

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
