"""Where to cut a method's probabilities, counted in rows."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.calibration import describe_correction
from ensemble_core.analysis.cutoff import CUTOFFS, USUAL_CUTOFF, Tally, cost_reading, in_rows, interest, tally
from ensemble_core.data.task import Task
from ensemble_core.views import style
from ensemble_core.views.options import METHOD, CostsOption, CutoffOption
from ensemble_core.views.style import plain
from ensemble_core.views.view import View, sentences
from ensemble_core.wording import percent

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
        return "A lower cut-off reaches more, and raises more false alarms."

    def figure(self) -> go.Figure:
        table = self.table().set_index("cutoff")
        name = plain(interest(self.study), 30)
        looks = {
            "reached": (f"“{name}” reached", style.BLUE),
            "missed": (f"“{name}” missed", style.PINK),
            "false_alarms": ("False alarms", style.ORANGE),
        }
        lines = [
            go.Scatter(
                x=self.counts.cutoffs,
                y=table[key].tolist(),
                name=label,
                mode="lines",
                line={"color": colour, "width": 2.5},
            )
            for key, (label, colour) in looks.items()
        ]
        # False alarms at low cut-offs would flatten the other lines, so the axis ends sooner unless one is chosen.
        own = self.counts.own
        top = min(max(2 * own.wanted, table["false_alarms"][self.drawn_at]), own.rows)
        return style.figure(
            lines,
            f"Cut-off: flag a row from this probability of “{interest(self.study)}”",
            "Rows",
            380,
            shapes=[style.vertical_line(self.drawn_at)],
            hovermode="x unified",
            yaxis={"range": [0, 1.05 * top], "tickformat": ","},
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
        outcomes["None: the method's own class"] = self.counts.own
        rows = (
            {
                "Cut-off": name,
                "Rows flagged": _with_share(found.flagged, found.rows),
                f"“{interest(self.study)}” reached": _with_share(found.reached, found.wanted),
                "False alarms": f"{found.flagged - found.reached:,}",
                "Flags that are right": percent(found.reached / found.flagged if found.flagged else np.nan),
            }
            for name, found in outcomes.items()
        )
        return (pd.DataFrame(rows),)

    def footnote(self) -> str:
        return f"All counts are of held-out rows. {describe_correction(self.method, self.counts.correction)}"
