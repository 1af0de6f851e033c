"""The model behind every prediction: in the dashboard, on the command line, in Python and in the estimator."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.size import TableSize
from ensemble_core.errors import InputError
from ensemble_core.methods.predictor import Predictor
from ensemble_core.methods.spec import Method
from ensemble_core.model.new_rows import NewRows, Schema
from ensemble_core.model.ranges import USUAL_COVERAGE, Ranges
from ensemble_core.model.unusual import Studied
from ensemble_core.stats.correction import Correction, decide, stated


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A method, trained once on all the rows that it may have. `training.final_fit` makes one.

    It can be pickled, needs no study, and holds no rows unless the method itself does.
    """

    key: Hashable
    """The `model_key` of the study and method that it was fitted for."""
    method: Method
    schema: Schema
    predictor: Predictor
    """The encoder and the model itself."""
    correction: Correction
    ranges: Ranges | None
    """For a number, if the method was cross-validated."""
    studied: Studied
    size: TableSize
    """Of the rows that it learned from."""
    sampled: bool
    """Whether those are only a sample of the table's."""

    @property
    def rows(self) -> int:
        """How many it learned from."""
        return int(self.size.rows)

    @property
    def nbytes(self) -> int:
        return self.predictor.nbytes + (self.ranges.nbytes if self.ranges else 0)

    def outputs(self, new: NewRows) -> Outputs:
        """The method's own outputs for new rows, worked out in this process. See also `training.scoring`."""
        return self.predictor.outputs(new.x, new.texts)

    def probabilities(self, outputs: Outputs) -> Outputs:
        """Each class's probability, corrected and rounded as it is shown."""
        return stated(outputs, self.correction)

    def answers(self, outputs: Outputs, cutoff: float | None = None) -> Array:
        """Each row's number, or the position of its class."""
        return decide(outputs, self.correction, self.schema.positive, cutoff)

    def range(self, x: Array, outputs: Outputs, coverage: float = USUAL_COVERAGE) -> tuple[Array, Array]:
        """Each row's low and high, between which this share of the true numbers lie."""
        if self.ranges is None:
            raise InputError("A range needs a target that is a number, and a method that was cross-validated.")
        return self.ranges.around(x, outputs[:, 0], coverage)

    def unusual(self, new: NewRows) -> Array:
        """For each row, what lies outside the studied rows, in words; empty if nothing does."""
        return self.studied.unusual(new)

    def columns(
        self, new: NewRows, outputs: Outputs, cutoff: float | None = None, coverage: float = USUAL_COVERAGE
    ) -> pd.DataFrame:
        """What a scored file gains: `prediction`, each class's probability or `low` and `high`, and `unusual`."""
        classes = self.schema.classes
        answers = self.answers(outputs, cutoff)
        columns = {"prediction": np.array(self.schema.spellings)[answers] if classes else answers}
        if classes:
            names = [f"probability_{label}" for label in classes]
            columns.update(zip(names, self.probabilities(outputs).T, strict=True))
        else:
            columns["low"], columns["high"] = self.range(new.x, outputs, coverage)
        return pd.DataFrame(columns).assign(unusual=pd.array(self.unusual(new), "str"))
