"""Whether any method has learned something."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.comparison import compare_pairs
from ensemble_core.analysis.scores import advantages
from ensemble_core.engine.study import Study, rows_of
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import METRICS, Metric, score
from ensemble_core.stats.inference import LEVEL

_SECOND_CHANCE_LEVEL = 0.01


@dataclass(frozen=True)
class Signal:
    metric: Metric
    """The metric that shows it."""
    methods: list[Method]


def signal(study: Study) -> Signal | None:
    """The methods that beat guessing by the table's own metric or, failing that and more strictly, by ROC AUC.

    The metric on screen will not do: by recall or F1, a coin toss beats always naming the common class.
    """
    tests = [(study.metric(), LEVEL), *([(METRICS["roc_auc"], _SECOND_CHANCE_LEVEL)] if study.task.classes else [])]
    return next((Signal(metric, found) for metric, level in tests if (found := _winners(study, metric, level))), None)


def _winners(study: Study, metric: Metric, level: float) -> list[Method]:
    pairs = compare_pairs(study, metric)
    methods = [entry.method for entry in pairs.entries] if pairs else []
    if pairs is None or study.baseline not in methods:
        return []
    guess = methods.index(study.baseline)
    clear = (pairs.gap[:, guess] > 0) & (pairs.adjusted_p[:, guess] < level)
    if not study.splits.ordered and metric.name != "roc_auc":
        # Holding out a large group makes its class rare in training, so the baseline does worse than chance.
        rows = rows_of(study.task)
        constant = np.broadcast_to(rows.targets.mean(axis=0), (len(rows.y), rows.classes or 1))
        fair = score(rows.y, constant, rows.positive)[study.metrics.index(metric)]
        if (handicap := metric.sign * (fair - pairs.entries[guess].score.mean)) > pairs.margin:
            clear &= advantages(study, methods, metric).below(handicap)[:, guess] < level / 2
    return [method for method, wins in zip(methods, clear, strict=True) if wins]
