"""Each ensemble beside its average member, and the usual measures of diversity."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.diversity import Diversity, diversity
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS
from ensemble_core.stats.diversity import CLASS_MEASURES, NUMBER_MEASURES, Measure
from ensemble_core.views import compact, crowds, marks, style
from ensemble_core.views.diversity.voters import OfMembers, ensembles
from ensemble_core.views.view import Glance, LeftOut, for_numbers
from ensemble_core.wording import number, percent


def _diversities(study: Study) -> list[Diversity]:
    return [found for method in study.scored if (found := diversity(study, method))]


class AloneAndTogether(OfMembers):
    id = "diversity"
    tab = "Alone and together"
    question = "Is the ensemble better than its members?"
    rows = crowds.rows_option("diversity_rows", ensembles)

    @cached_property
    def found(self) -> list[Diversity]:
        return sorted(self.computed(_diversities), key=lambda each: each.ensemble_error)

    @property
    def gains_most(self) -> Diversity:
        return max(self.found, key=lambda each: each.member_error - each.ensemble_error)

    @cached_property
    def undrawn(self) -> list[Method]:
        return crowds.beyond_the_rows(self.rows, [each.method for each in self.found], {self.gains_most.method})

    def left_out(self) -> LeftOut:
        return {**super().left_out(), "they err more": self.undrawn}

    def finding(self) -> str:
        most = self.gains_most
        if most.member_error <= most.ensemble_error:
            return "No ensemble errs less than its average member."
        return f"{most.method.label} gains most. {self._describe(most, 'Its members')}"

    def _describe(self, found: Diversity, members: str) -> str:
        alone = marks.error_text(self.study, found.member_error)
        together = marks.error_text(self.study, found.ensemble_error)
        if self.study.task.classes:
            return f"{members} miss {alone} of rows alone, and {together} together."
        if found.ensemble_error < found.member_error:
            gain = percent(1 - found.ensemble_error / found.member_error)
            return f"{members} have {gain} less squared error together than alone."
        return f"{members} have a squared error of {alone} alone, and {together} together."

    def how_to_read(self) -> str:
        return (
            "Members that make different mistakes correct each other. The longer the line from the average member to "
            "the whole ensemble, the more they gain by it."
        )

    def _dumbbells(self, found: Sequence[Diversity]) -> tuple[list[go.Scatter], list[float]]:
        """The marks, and a range that has room for their values."""
        alone = [each.member_error for each in found]
        together = [each.ensemble_error for each in found]
        rows = list(range(len(found)))
        pairs = list(zip(alone, together, strict=True))
        thick = {"color": style.faint(style.GREY, 0.4), "width": 4}
        traces = [marks.backdrop(((pair, (row, row)) for row, pair in enumerate(pairs)), line=thick)]
        traces.append(marks.swatch("Error together", style.GREY))
        texts = []
        for name, errors, look, sides in (
            (None, together, {"color": [style.colour(each.method) for each in found]}, ("left", "right")),
            (
                "A member alone",
                alone,
                {"color": style.GREY, "symbol": "circle-open", "line_width": 2.5},
                ("right", "left"),
            ),
        ):
            texts = [marks.error_text(self.study, error) for error in errors]
            dots = go.Scatter(x=errors, y=rows, mode="markers+text", name=name, marker=look | {"size": 14}, text=texts)
            beside = [f"middle {sides[0] if both <= one else sides[1]}" for one, both in pairs]
            traces.append(dots.update(textposition=beside, hoverinfo="name+text", cliponaxis=False))
        room = 1.5 * marks.room_for(texts)
        return traces, marks.padded([*alone, *together], room, room)

    def figure(self) -> go.Figure:
        drawn = [each for each in self.found if each.method not in self.undrawn]
        traces, reach = self._dumbbells(drawn)
        across = marks.error_axis(self.study) | marks.score_axis(METRICS["mse"], reach)
        rows = style.named_rows([each.method.label for each in drawn], 20, xaxis=across)
        return style.figure(traces, f"{marks.error_title(self.study)} (left is better)", **rows)

    def compact(self, method: Method) -> Glance:
        shown = sorted(self.found, key=lambda each: each.method != method)[: compact.MOST_ROWS]
        traces, reach = self._dumbbells(shown)
        figure = compact.rows(traces, [each.method.label for each in shown], reach)
        return Glance(self._describe(shown[0], f"The members of {shown[0].method.label}"), figure)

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
        whole = most.measures["member_error"]
        removed = percent(most.measures["ambiguity"] / whole if whole else 0)
        return f"For {most.method.label}, averaging removes {removed} of a member's squared error."

    def how_to_read(self) -> str:
        return (
            "A whole bar is the error of an average member; averaging removes exactly as much as the members disagree."
        )

    def figure(self) -> go.Figure:
        terms = {
            "average_error": ("Left after averaging", style.SLATE),
            "ambiguity": ("Removed by averaging", style.GREEN),
        }
        bars = [
            marks.bars([e.measures[key] for e in self.found], name=name, marker_color=colour, hovertemplate="%{x:.4~g}")
            for key, (name, colour) in terms.items()
        ]
        wholes = [each.measures["member_error"] for each in self.found]
        removed = [
            percent(e.measures["ambiguity"] / whole if whole else 0)
            for e, whole in zip(self.found, wholes, strict=True)
        ]
        return marks.valued_rows(
            bars,
            [each.method.label for each in self.found],
            "Mean squared error of a member alone",
            [f"{share} less" for share in removed],
            wholes,
            barmode="stack",
        )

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
        return f"The members of {most.method.label} differ most (their {name} is {number(most.measures[name])})."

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
