"""Where to cut a method's probabilities, counted in rows."""

from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.calibration import describe_correction
from ensemble_core.analysis.cutoff import CUTOFFS, USUAL_CUTOFF, Tally, cost_reading, in_rows, interest, tally
from ensemble_core.data.task import Task
from ensemble_core.views import labels, marks, style
from ensemble_core.views.options import METHOD, CostsOption, CutoffOption
from ensemble_core.views.view import View, sentences
from ensemble_core.wording import percent

_LABEL_SHARE = 0.09
"""Of the plot's height, what one label takes."""
_SHARES_TO_REACH = (0.25, 0.5, 0.75, 0.9)


def _with_share(rows: int, among: int) -> str:
    return f"{rows:,} ({percent(rows / max(among, 1))})"


class Cutoff(View):
    id = "cutoff"
    tab = "Cut-off"
    question = "Which rows should be flagged?"
    method = METHOD
    cutoff = CutoffOption("Cut-off", "cutoff", decides=True)
    costs = CostsOption("Costs", "costs", decides=True, panel="Which cut-off is cheapest?")

    @staticmethod
    def suits(task: Task) -> bool:
        return task.positive is not None

    @property
    def drawn_at(self) -> float:
        return USUAL_CUTOFF if self.cutoff is None else self.cutoff

    @cached_property
    def counts(self) -> Tally:
        """One tally serves every step of the slider."""
        if self.drawn_at in CUTOFFS:
            return self.computed(tally, self.method)
        return self.computed(tally, self.method, self.drawn_at)

    def finding(self) -> str:
        return sentences(
            f"At a cut-off of {self.drawn_at:g}, you {in_rows(self.study, self.counts.at(self.drawn_at))}.",
            cost_reading(self.study, self.counts, self.costs) if self.costs else "",
        )

    def how_to_read(self) -> str:
        return sentences(
            f"A row is flagged when its chance of “{interest(self.study)}” is at least the cut-off. A lower cut-off "
            "reaches more of them, and raises more false alarms. It does not change the leaderboard's scores. All "
            "counts are of rows that the method had not learned from.",
            describe_correction(self.method, self.counts.correction),
        )

    def figure(self) -> go.Figure:
        table = self.table().set_index("cutoff")
        looks = {
            "reached": ("Reached", style.GREEN),
            "missed": ("Missed", style.RED),
            "false_alarms": ("False alarms", style.PURPLE),
        }
        lines = [marks.line(name, table.index, table[key].tolist(), colour) for key, (name, colour) in looks.items()]
        # False alarms at low cut-offs would flatten the other lines, so the axis ends sooner unless one is chosen.
        own = self.counts.own
        top = 1.08 * min(max(2 * own.wanted, table["false_alarms"][self.drawn_at]), own.rows)
        chosen = [int(table[key][self.drawn_at]) for key in looks]
        dots = go.Scatter(
            x=[self.drawn_at] * len(chosen),
            y=chosen,
            mode="markers",
            marker={"color": [colour for _, colour in looks.values()], "size": 11},
            hoverinfo="skip",
        )
        side = 1 if self.drawn_at <= USUAL_CUTOFF else -1
        beside = {
            "x": self.drawn_at,
            "xanchor": "left" if side > 0 else "right",
            "xshift": 9 * side,
            "showarrow": False,
            "borderpad": 3,
        }
        levels = labels.spread(chosen, [_LABEL_SHARE * top] * len(chosen), 0, top)
        tags = [
            beside | {"y": level, "text": f"{name}: <b>{rows:,}</b>", "bgcolor": colour, "font": {"color": "white"}}
            for (name, colour), rows, level in zip(looks.values(), chosen, levels, strict=True)
        ]
        return style.figure(
            [*lines, dots],
            f"Cut-off: chance of “{interest(self.study)}”",
            "Rows",
            380,
            shapes=[style.vertical_line(self.drawn_at)],
            annotations=[*tags, style.line_label(self.drawn_at, f"Cut-off {self.drawn_at:g}")],
            showlegend=False,
            hovermode="x unified",
            xaxis={"range": [-0.02, 1.02]},
            yaxis={"range": [0, top], "tickformat": ","},
        )

    def table(self) -> pd.DataFrame:
        flagged = self.counts.flagged.sum(axis=0)
        reached = self.counts.reached.sum(axis=0)
        return pd.DataFrame(
            {
                "cutoff": self.counts.cutoffs,
                "flagged": flagged,
                "reached": reached,
                "missed": self.counts.own.wanted - reached,
                "false_alarms": flagged - reached,
            }
        )

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        """A few cut-offs to choose from."""
        names = {cutoff: f"{cutoff:g}" for cutoff in map(self.counts.reaching, _SHARES_TO_REACH)}
        if self.cutoff is not None:
            names[self.cutoff] = f"{self.cutoff:g} (chosen)"
        outcomes = {names[cutoff]: self.counts.at(cutoff) for cutoff in sorted(names, reverse=True)}
        outcomes["None: the likeliest class"] = self.counts.own
        rows = (
            {
                "Cut-off": name,
                "Rows flagged": _with_share(found.flagged, found.rows),
                f"“{interest(self.study)}” reached": _with_share(found.reached, found.wanted),
                "False alarms": f"{found.flagged - found.reached:,}",
                "Flags that are right": percent(found.reached / found.flagged) if found.flagged else "",
            }
            for name, found in outcomes.items()
        )
        return (pd.DataFrame(rows),)
