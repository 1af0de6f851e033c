"""Wood et al.'s decomposition: a member's bias and variance, less the members' diversity."""

from dataclasses import asdict
from functools import cached_property, partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.arrays import Array, evenly_spaced
from ensemble_core.engine.fits import Fit, FitResult, member_rows
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers
from ensemble_core.stats.decompositions import Wood, wood_for_mean, wood_for_vote
from ensemble_core.views import labels, marks, style
from ensemble_core.views.bias_variance.pieces import OfPieces, Pieces, is_plain_ensemble, piece_fits, results_by_fold
from ensemble_core.views.members import COUNTS_CLASSES, growing_sizes, mean_over_folds, one_ensemble
from ensemble_core.views.options import ranked
from ensemble_core.views.refits import not_refitted
from ensemble_core.views.view import LeftOut, Request, View, sentences

_MOST_ROWS = 3_000
"""Over all the folds. The work grows with rows times members times pieces, and more rows would change little."""


def wood_terms(study: Study, method: Method, pieces: Pieces) -> dict[int, Wood]:
    """By the number of members, taken in the order that they were trained."""
    classes = len(study.task.classes)
    members = method["members"]
    found: dict[int, list[Wood]] = {size: [] for size in growing_sizes(members)}
    for y, results in results_by_fold(study, method, pieces):
        watched = member_rows(len(y), study.design.folds)
        used = evenly_spaced(len(watched), _MOST_ROWS // study.design.folds)
        votes = np.array([_votes(result, members, watched)[:, used] for result in results])
        weights = np.array([result.facts.get("weights", np.ones(members)) for result in results])
        truth = y[watched[used]]
        for size, folds in found.items():
            if classes:
                folds.append(wood_for_vote(votes[:, :size], truth, weights[:, :size], classes))
            else:
                folds.append(wood_for_mean(votes[:, :size, :, None], truth[:, None]).corrected(pieces.count))
    return {size: mean_over_folds(folds) for size, folds in found.items()}


def _votes(result: FitResult, members: int, watched: Array) -> Array:
    """A piece that holds one target value gives no members, as they would all say that value."""
    return result.votes if len(result.votes) else np.tile(answers(result.outputs[watched]), (members, 1))


def _plain_ensembles(view: View) -> list[Method]:
    return [method for method in ranked(view) if is_plain_ensemble(view.study, method)]


class ByMembers(OfPieces):
    id = "bias_variance_by_members"
    tab = "By members"
    question = "What do more members change?"
    method = one_ensemble(
        "terms_ensemble",
        _plain_ensembles,
        lacking="This needs a plain vote or average of members, such as bagging or a forest.",
    )

    def fits(self) -> list[Fit]:
        return piece_fits(self.study, self.method, self.pieces)

    def request(self) -> Request:
        about = "See how much of its members' bias and variance an ensemble cancels as it grows."
        return Request("Measure the members", about)

    @cached_property
    def by_size(self) -> dict[int, Wood]:
        return wood_terms(self.study, self.method, self.pieces)

    def finding(self) -> str:
        size = max(self.by_size)
        whole = self.by_size[size]
        text = partial(marks.error_text, self.study)
        return (
            f"{self.method.label} has an error of {text(self.by_size[1].error)} with one member, and "
            f"{text(whole.error)} with {size:,}. By differing from each other, they cancel {text(whole.diversity)}."
        )

    def how_to_read(self) -> str:
        return sentences(
            "The ensemble's error is a member's bias, plus a member's variance, less what the members cancel by "
            "differing (their diversity).",
            self.trained_on(),
            COUNTS_CLASSES if self.study.task.classes else "",
        )

    def left_out(self) -> LeftOut:
        return not_refitted(self)

    def figure(self) -> go.Figure:
        sizes = list(self.by_size)
        terms = self.by_size.values()
        lines = [
            marks.line("A member's bias + noise", sizes, [t.bias for t in terms], style.SLATE, "dash"),
            marks.line("A member's variance", sizes, [t.variance for t in terms], style.ORANGE, "dash"),
            marks.line("Cancelled by differing", sizes, [t.diversity for t in terms], style.GREEN, "dash"),
            marks.line("Error together", sizes, [t.error for t in terms], style.colour(self.method)),
        ]
        up = marks.error_axis(self.study) | {"rangemode": "tozero"}
        return labels.lines(lines, "Members", marks.error_title(self.study), xaxis=marks.log_axis(sizes), yaxis=up)

    def table(self) -> pd.DataFrame:
        rows = ({"members": size} | asdict(terms) | {"error": terms.error} for size, terms in self.by_size.items())
        return pd.DataFrame(rows).rename(columns={"bias": "bias_and_noise"})
