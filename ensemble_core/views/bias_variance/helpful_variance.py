"""Domingos' decomposition: variance hurts where the usual answer is right, and helps where it is wrong."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers
from ensemble_core.stats.decompositions import Domingos, domingos
from ensemble_core.views import marks, style
from ensemble_core.views.bias_variance.pieces import OfPieces, Pieces, piece_fits, results_by_fold
from ensemble_core.views.marks import Series
from ensemble_core.views.members import mean_over_folds
from ensemble_core.views.refits import contrasting_methods, not_refitted
from ensemble_core.views.view import LeftOut, Request, for_classes, sentences


def domingos_terms(study: Study, method: Method, pieces: Pieces) -> Domingos:
    """Means over the folds."""
    folds = [
        domingos(np.array([answers(result.outputs) for result in results]), y, len(study.task.classes))
        for y, results in results_by_fold(study, method, pieces)
    ]
    return mean_over_folds(folds)


class HelpfulVariance(OfPieces):
    id = "helpful_variance"
    tab = "Helpful variance"
    question = "When does variance hurt, and when does it help?"
    suits = staticmethod(for_classes)
    methods = contrasting_methods("terms_of_domingos")

    def fits(self) -> list[Fit]:
        return [fit for method in self.methods for fit in piece_fits(self.study, method, self.pieces)]

    def request(self) -> Request:
        about = "Variance spoils right answers, but it also corrects some wrong ones. See how much of each it does."
        return Request("Measure both kinds", about)

    @cached_property
    def found(self) -> dict[Method, Domingos]:
        """Lowest error first."""
        found = {method: domingos_terms(self.study, method, self.pieces) for method in self.methods}
        return dict(sorted(found.items(), key=lambda item: item[1].error))

    def finding(self) -> str:
        method, terms = max(self.found.items(), key=lambda item: item[1].harmful - item[1].helpful)
        return (
            f"On balance, variance is worst for {method.label}. It spoils {terms.harmful:.1%} of the answers and "
            f"rescues {terms.helpful:.1%}."
        )

    def how_to_read(self) -> str:
        return sentences(
            "Variance hurts where a method's usual answer is right, and helps where a lucky sample corrects a wrong "
            "one.",
            self.trained_on(),
        )

    def left_out(self) -> LeftOut:
        return not_refitted(self)

    def figure(self) -> go.Figure:
        found = self.found.values()
        bars = [
            Series("Usual answer is wrong (bias + noise)", [terms.bias for terms in found], style.SLATE),
            Series("Variance that hurts", [terms.harmful for terms in found], style.ORANGE),
            Series("Variance that helps", [-terms.helpful for terms in found], style.GREEN),
        ]
        error = Series("Error in all", [terms.error for terms in found], "white")
        return marks.signed_bars(self.study, [method.label for method in self.found], bars, error)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "method": method.label,
                "training_rows": self.pieces.rows,
                "error": terms.error,
                "bias_and_noise": terms.bias,
                "unbiased_variance": terms.harmful,
                "biased_variance": terms.helpful,
            }
            for method, terms in self.found.items()
        )
