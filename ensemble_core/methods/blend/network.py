"""A neural network trained by Adam in stages, each longer and more careful, until held-out rows stop gaining."""

from copy import deepcopy
from dataclasses import dataclass
from math import ceil

import numpy as np

from ensemble_core.arrays import Outputs
from ensemble_core.data.features import ColumnStats, Features
from ensemble_core.data.training import Training
from ensemble_core.methods.adapter import adapt
from ensemble_core.methods.blend.inputs import at_most, in_blocks, sample_size, squashed
from ensemble_core.methods.model import Model
from ensemble_core.methods.path import Path
from ensemble_core.methods.spec import Method, Setting, Spec
from ensemble_core.methods.stopping import fit_stopped

_MOST_ROWS = 50_000
_BATCH_ROWS = 256
_FIRST_EPOCHS = 20
"""For a table of one batch. A longer one needs fewer passes, though more updates."""
_FIRST_RATE = 0.01
_RATE_RATIO = 0.7
_FEWEST_STAGES = 3
_ROWS_FOR_MORE_STAGES = (2_000, 4_000)
"""On a shorter table, later stages cost more than the rest of the blend and add next to nothing."""
_USUAL_MOST_STAGES = 5
"""Few tables go on gaining for longer, however many stages are allowed."""
_FEWEST_UNITS = 48
_MOST_UNITS = 128
_ROWS_PER_UNIT = 32


def _inputs(x: Features) -> Features:
    values = squashed(x).astype(np.float32)
    return Features(values, ColumnStats.ready(values.shape[1]))


@dataclass(frozen=True, eq=False)
class Network(Model):
    network: Model
    units: int

    def predict(self, x: Features) -> Outputs:
        return in_blocks(lambda block: self.network.predict(_inputs(block)), x, self.units + x.values.shape[1])


def _stages(method: Method, rows: float) -> int:
    """The most stages. Each doubles the passes made so far."""
    return int(method["stages"]) or _FEWEST_STAGES + sum(rows > enough for enough in _ROWS_FOR_MORE_STAGES)


def _units(method: Method, rows: float) -> int:
    return int(method["units"] or np.clip(rows / _ROWS_PER_UNIT, _FEWEST_UNITS, _MOST_UNITS))


class _Stages(Path):
    tolerance = 0.01

    def __init__(self, method: Method, training: Training) -> None:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        training = at_most(training, _MOST_ROWS)
        self._training = training.with_features(_inputs(training.x))
        self._batches = ceil(len(training) / _BATCH_ROWS)
        self._units = _units(method, len(training))
        self._estimator = (MLPClassifier if training.classes else MLPRegressor)(
            hidden_layer_sizes=(self._units,) * method["layers"],
            alpha=method["penalty"] / self._batches,  # it is charged once a batch
            batch_size=ceil(len(training) / self._batches),
            n_iter_no_change=np.inf,
            warm_start=True,
            random_state=training.random_state,
        )
        self._models: list[Model] = []
        self._epochs = 0
        self.steps = _stages(method, len(training))

    def model(self, step: float) -> Model:
        stage = int(step + 0.5)
        while len(self._models) <= stage:
            self._train_stage(len(self._models))
        return self._models[stage]

    def _train_stage(self, stage: int) -> None:
        epochs = max(round(_FIRST_EPOCHS * 2**stage / self._batches**0.5), self._epochs + 1)
        self._estimator = deepcopy(self._estimator)
        self._estimator.set_params(max_iter=epochs - self._epochs, learning_rate_init=_FIRST_RATE * _RATE_RATIO**stage)
        self._models.append(Network(adapt(self._estimator, self._training, "values"), self._units))
        self._epochs = epochs


def _seconds(method: Method, rows: float, columns: int, classes: int) -> float:
    """Most tables stop about one stage short of the last."""
    used = sample_size(rows, _MOST_ROWS, columns)
    units = _units(method, used)
    batches = ceil(used / _BATCH_ROWS)
    epochs = _FIRST_EPOCHS * 2 ** (min(_stages(method, used), _USUAL_MOST_STAGES) - 1.5) / batches**0.5
    weights = units * (columns + classes + units * (method["layers"] - 1))
    return float(0.005 + epochs * (batches * (2e-4 + 7e-9 * weights) + used * (1e-6 + 1.5e-10 * weights)))


AUTO_NET = Spec(
    "auto_net",
    "Self-stopping network",
    "A neural network that goes on training until held-out rows stop gaining.",
    fit_stopped,
    (
        Setting(
            "units", "Hidden units", 0, "In each layer. Automatic is 48 to 128, by the rows.", 0, 1024, zero="automatic"
        ),
        Setting("layers", "Hidden layers", 2, "More can learn patterns of patterns, given enough rows.", 1, 4),
        Setting("penalty", "Penalty", 1.0, "A higher penalty gives a smoother model.", 1e-6, 1e6),
        Setting("stages", "Most stages", 0, "Each doubles the training. Automatic is 3 to 5.", 0, 10, zero="automatic"),
    ),
    seconds=_seconds,
    path=_Stages,
)
