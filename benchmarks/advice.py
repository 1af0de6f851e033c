"""How often the verdict finds skill, claims it falsely, and gives a range that holds the truth.

python -m benchmarks.advice [--seeds 100] [--rows 300]

The truth is the recommended method's error on 20,000 fresh rows, when it learns from as many rows as a fold does.
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.markdown import print_head, print_row
from ensemble_core import compare
from ensemble_core.arrays import Array
from ensemble_core.engine.study import rows_of
from ensemble_core.methods.fitting import fit_method
from ensemble_core.metrics import answers

FRESH_ROWS = 20_000
FIGURES = ("skill found", "noise wins", "MAE range holds", "RMSE range holds")
METHODS = "tree,linear,random_forest"

Target = Callable[[Array, np.random.Generator], Array]
"""Makes the targets from the part that the columns explain."""


def _one_mistyped(signal: Array, rng: np.random.Generator) -> Array:
    prices = 100 + 20 * signal + rng.normal(0, 8, len(signal))
    prices[0] *= 1000
    return np.asarray(prices)


TARGETS: dict[str, Target] = {
    "bell-shaped": lambda signal, rng: signal + rng.normal(0, 1, len(signal)),
    "lognormal, little noise": lambda signal, rng: np.exp(1.2 * signal + rng.normal(0, 0.3, len(signal))),
    "lognormal, much noise": lambda signal, rng: np.exp(signal + rng.normal(0, 0.8, len(signal))),
    "zero-inflated": lambda signal, rng: np.where(
        signal + rng.normal(0, 0.5, len(signal)) > 0.5, np.exp(0.5 * signal + rng.normal(0, 0.6, len(signal))), 0
    ),
    "2% outliers": lambda signal, rng: (
        signal + rng.normal(size=len(signal)) * np.where(rng.random(len(signal)) < 0.02, 20, 0.5)
    ),
    "one mistyped": _one_mistyped,
    "two classes": lambda signal, rng: np.where(signal + rng.normal(0, 1, len(signal)) > 0, "yes", "no"),
}


def table(target: Target, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    x = rng.normal(size=(rows, 5))
    signal = 0.8 * x[:, 0] + 0.5 * x[:, 1] + 0.3 * x[:, 2]
    return pd.DataFrame(x).add_prefix("x").assign(y=target(signal, rng))


def trial(target: Target, rows: int, seed: int) -> dict[str, bool]:
    rng = np.random.default_rng(seed)
    frame = table(target, rows, rng)
    noise = frame.assign(y=rng.permutation(frame["y"]))
    real, shuffled = (compare(each, "y", METHODS, members=20, scores_only=True, workers=0) for each in (frame, noise))
    found, on_noise = real.verdict(), shuffled.verdict()
    assert found and on_noise
    outcome = {"skill found": found.beats_baseline, "noise wins": on_noise.beats_baseline}
    if real.study.task.classes:
        return outcome

    fresh = table(target, FRESH_ROWS, rng).iloc[1:]  # without the mistyped row
    for metric, power in (("mae", 1), ("rmse", 2)):
        found = real.verdict(metric)
        assert found
        training = rows_of(real.study.task).take(np.arange(rows * 4 // 5)).prepare(0)
        outputs = fit_method(found.recommended, training).predict(training.encoder.encode(fresh.to_numpy()[:, :-1]))
        truth = np.mean(np.abs(answers(outputs) - fresh["y"]) ** power) ** (1 / power)
        low, high = found.expected_range
        outcome[f"{metric.upper()} range holds"] = bool(low <= truth <= high)
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--rows", type=int, default=300)
    args = parser.parse_args()
    print_head("target", *FIGURES)
    for name, target in TARGETS.items():
        rates = pd.DataFrame([trial(target, args.rows, seed) for seed in range(args.seeds)]).mean()
        print_row(name, *(f"{rates[figure]:.0%}" if figure in rates else "" for figure in FIGURES))


if __name__ == "__main__":
    main()
