"""Each ensemble beside its average member, and the usual measures of diversity."""

from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.diversity import Diversity, diversity
from ensemble_core.engine.study import Study
from ensemble_core.stats.diversity import CLASS_MEASURES, NUMBER_MEASURES, Measure
from ensemble_core.views import marks, style
from ensemble_core.views.diversity.voters import OfMembers
from ensemble_core.views.view import for_numbers
from ensemble_core.wording import number


def _diversities(study: Study) -> list[Diversity]:
    return [found for method in study.scored if (found := diversity(study, method))]


class AloneAndTogether(OfMembers):
    id = "diversity"
    tab = "Alone and together"
    question = "Is the ensemble better than its members?"

    @cached_property
    def found(self) -> list[Diversity]:
        return sorted(self.computed(_diversities), key=lambda each: each.ensemble_error)

    def finding(self) -> str:
        most = max(self.found, key=lambda each: each.member_error - each.ensemble_error)
        if most.member_error <= most.ensemble_error:
            return "No ensemble errs less than its average member."
        return (
            f"{most.method.label} gains most: its members' error is {number(most.member_error)} alone and "
            f"{number(most.ensemble_error)} together."
        )

    def how_to_read(self) -> str:
        return "The gap is what the members gain by making different mistakes."

    def figure(self) -> go.Figure:
        alone = [each.member_error for each in self.found]
        together = [each.ensemble_error for each in self.found]
        rows = list(range(len(self.found)))
        links = go.Scatter(
            x=[x for pair in zip(alone, together, strict=True) for x in (*pair, None)],
            y=[y for row in rows for y in (row, row, None)],
            mode="lines",
            line={"color": style.faint(style.GREY, 0.5), "width": 3},
            showlegend=False,
            hoverinfo="skip",
        )
        ends = [
            go.Scatter(x=x, y=rows, mode="markers", name=name, marker=look | {"size": 13}, hovertemplate="%{x:.4~g}")
            for name, x, look in (
                ("The ensemble", together, {"color": style.BLUE}),
                ("Its average member, alone", alone, {"color": style.ORANGE, "symbol": "diamond"}),
            )
        ]
        layout = style.named_rows([each.method.label for each in self.found])
        return style.figure([links, *ends], f"{marks.error_title(self.study)} (left is better)", **layout)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": each.method.label, "member_error": each.member_error, "ensemble_error": each.ensemble_error}
            for each in self.found
        )


class Averaging(OfMembers):
    id = "averaging"
    tab = "Averaging"
    question = "How much error does averaging remove?"
    expert = True
    suits = staticmethod(for_numbers)

    @cached_property
    def found(self) -> list[Diversity]:
        return sorted(self.computed(_diversities), key=lambda each: each.measures["average_error"])

    def finding(self) -> str:
        most = max(self.found, key=lambda each: each.measures["ambiguity"])
        return (
            f"For {most.method.label}, averaging removes {number(most.measures['ambiguity'])} of a member's error of "
            f"{number(most.measures['member_error'])}."
        )

    def how_to_read(self) -> str:
        return (
            "A whole bar is the error of an average member; averaging removes exactly as much as the members disagree."
        )

    def figure(self) -> go.Figure:
        terms = {
            "average_error": ("Error of the members' plain average", style.BLUE),
            "ambiguity": ("Removed by averaging (ambiguity)", style.GREEN),
        }
        bars = [
            marks.bars([each.measures[key] for each in self.found], name=name, marker_color=colour)
            for key, (name, colour) in terms.items()
        ]
        layout = style.named_rows([each.method.label for each in self.found])
        figure = style.figure(bars, "Mean squared error of a member alone", barmode="stack", **layout)
        return figure.update_traces(hovertemplate="%{x:.4~g}")

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"method": each.method.label} | each.measures for each in self.found)


class Measures(OfMembers):
    id = "diversity_measures"
    tab = "Measures"
    question = "How diverse is each ensemble?"
    expert = True
    is_table = True

    @property
    def measures(self) -> tuple[Measure, ...]:
        return CLASS_MEASURES if self.study.task.classes else NUMBER_MEASURES

    def finding(self) -> str:
        name = "disagreement" if self.study.task.classes else "ambiguity"
        most = max(self.computed(_diversities), key=lambda each: each.measures[name])
        return f"By {name}, the members of {most.method.label} differ most ({number(most.measures[name])})."

    def how_to_read(self) -> str:
        return "These are means over the folds. Diversity alone is no virtue: coin tosses have plenty."

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"Ensemble": each.method.label} | {measure.label: each.measures[measure.name] for measure in self.measures}
            for each in self.computed(_diversities)
        )

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        values = self.table().set_index("Ensemble").map(number).reset_index()
        meanings = [(measure.label, measure.direction, measure.help) for measure in self.measures]
        return values, pd.DataFrame(meanings, columns=["Measure", "More diverse when", "What it is"])
