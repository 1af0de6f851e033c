"""The columns that a method relies on, and which way each pushes its answer."""

from operator import attrgetter

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.drivers import (
    Driver,
    Effect,
    direction,
    drivers,
    drivers_table,
    importance_fits,
    reliance,
    worth_naming,
)
from ensemble_core.engine.fits import Fit
from ensemble_core.views import marks, style
from ensemble_core.views.options import METHOD, METRIC, OneOf
from ensemble_core.views.style import plain
from ensemble_core.views.view import Request, View, sentences
from ensemble_core.wording import number, percent

_MOST_BARS = 15


class _OfDrivers(View):
    starts_itself = True
    method = METHOD
    metric = METRIC

    def fits(self) -> list[Fit]:
        return importance_fits(self.study, self.method)

    def request(self) -> Request:
        about = "Each column is shuffled in turn among unseen rows, to see how much the score suffers."
        return Request("Measure the columns", about)

    @property
    def drivers(self) -> list[Driver]:
        return self.computed(drivers, self.method, self.metric)


class Drivers(_OfDrivers):
    id = "drivers"
    tab = "Drivers"
    question = "Which columns does the method rely on?"

    def finding(self) -> str:
        return reliance(self.method, self.drivers) or f"Shuffling no single column clearly hurts {self.method.label}."

    def how_to_read(self) -> str:
        columns = len(self.study.task.used)
        measured = len(self.drivers)
        texts = [
            "Each column was shuffled in turn: the longer its bar, the more the score suffered. The thin line is the "
            "likely range (95%), and a pale bar could be luck. Columns that say the same thing can hide or inflate "
            "each other, and relying on a column does not show that it is a cause."
        ]
        if (drawn := min(measured, _MOST_BARS)) < columns:
            texts.append(f"The top {drawn} of {columns:,} columns are drawn.")
        if measured < columns:
            texts.append(f"Only the {measured} that move the answers most were measured one by one.")
        return sentences(*texts)

    def figure(self) -> go.Figure:
        drawn = self.drivers[:_MOST_BARS]
        losses = [driver.loss for driver in drawn]
        colour = style.colour(self.method)
        pale = style.faint(colour, 0.35)
        colours = [colour if loss.low > 0 else pale for loss in losses]
        key = [
            marks.swatch(*each) for each in (("Clearly matters", colour), ("Could be luck", pale)) if each[1] in colours
        ]
        title = f"How much worse {self.metric.label} gets when shuffled"
        return marks.interval_bars([driver.column for driver in drawn], losses, colours, title, key)

    def table(self) -> pd.DataFrame:
        return drivers_table(self.drivers)

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        """The direction of each leading column that the finding could name."""
        rows = [(each.column, direction(each.effect)) for each in worth_naming(self.drivers) if each.effect]
        return (pd.DataFrame(rows, columns=["Column", "With everything else left as it is"]),)


class ColumnEffect(_OfDrivers):
    id = "column_effect"
    tab = "Effects"
    question = "Which way does a column push the answer?"
    column: OneOf[Driver] = OneOf(
        "Column",
        "driver",
        lambda view: {driver.column: driver for driver in view.drivers if driver.effect},
        label_of=attrgetter("column"),
        lacking="No column moves this method's answers.",
        after_fits=True,
    )

    @property
    def effect(self) -> Effect:
        assert self.column.effect
        return self.column.effect

    def finding(self) -> str:
        return direction(self.effect)

    def how_to_read(self) -> str:
        return (
            f"Unseen rows were each given these values of “{self.column.column}” in turn, with their other columns "
            "left as they are."
        )

    def figure(self) -> go.Figure:
        effect = self.effect
        places = list(range(len(effect.values)))
        task = self.study.task
        if effect.about is None:
            title = f"Average predicted {task.options.target}"
            values = [number(answer) for answer in effect.answers]
        else:
            title = f"Average chance of “{effect.about}”"
            values = [percent(answer) for answer in effect.answers]
        digits = {"tickformat": ".0%"} if effect.about else {}
        answers = effect.answers.tolist()
        colour = style.colour(self.method)
        if not effect.ordered:
            bars = marks.bars(answers, marker_color=colour, hoverinfo="skip")
            return marks.valued_rows([bars], effect.values, title, values, answers, min(answers), digits)
        line = marks.line(self.column.column, places, answers, colour).update(
            hovertext=values, hovertemplate="%{hovertext}"
        )
        ends = marks.printed([0, places[-1]], [answers[0], answers[-1]], [values[0], values[-1]], "top center")
        return style.figure(
            [line, ends],
            self.column.column,
            height=360,
            xaxis={"tickvals": places, "ticktext": [plain(value, 18) for value in effect.values]},
            yaxis=digits | style.axis(title, letters=40) | {"range": marks.padded(answers, 0.1, 0.15)},
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"value": self.effect.values, "average_answer": self.effect.answers})
