"""An encoder and the model that was trained on its features, in a form that travels between processes."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Encoder
from ensemble_core.data.text import Texts
from ensemble_core.data.training import Rows
from ensemble_core.errors import InputError
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.model import Model
from ensemble_core.methods.spec import Method


@dataclass(frozen=True, eq=False)
class Predictor:
    """Unpacked on first use, so a process that only passes it on loads none of the method's libraries.

    It comes only from this program's own workers, and is never part of a saved study.
    """

    packed: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictor, (self.packed,)

    @property
    def nbytes(self) -> int:
        return len(self.packed)

    @property
    def encoder(self) -> Encoder:
        return self._unpacked[0]

    @property
    def model(self) -> Model:
        return self._unpacked[1]

    def outputs(self, x: Array, texts: Mapping[int, Texts] = {}) -> Outputs:
        """The model's own outputs for rows like those of `Task.x`. One thread gives the same digits anywhere."""
        with self._thread_pools.limit(limits=1):
            outputs = self.model.predict(self.encoder.encode(x, texts))
        check_finite(outputs)
        return outputs

    @cached_property
    def _unpacked(self) -> tuple[Encoder, Model]:
        unpacked: tuple[Encoder, Model] = pickle.loads(self.packed)
        return unpacked

    @cached_property
    def _thread_pools(self) -> Any:
        _ = self._unpacked  # only libraries that are loaded can be found
        return ThreadpoolController()


def train_predictor(rows: Rows, method: Method, seed: int) -> Predictor:
    """The method, trained on all of these rows."""
    training = rows.prepare(seed)
    model = fit_method(method, training)
    return Predictor(pickle.dumps((training.encoder, model), pickle.HIGHEST_PROTOCOL))


def check_finite(outputs: Outputs) -> None:
    """Refuse outputs that no score or prediction can be made of."""
    if not np.isfinite(outputs).all():
        raise InputError("Its answers were not finite numbers. Check the table for extremely large values.")
