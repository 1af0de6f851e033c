"""How long fits really take on this table and machine, as a multiple of their forecasts."""

from collections import defaultdict
from collections.abc import Hashable

from ensemble_core.engine.fits import Fit

_TRUSTED_SECONDS = 3.0
"""The forecasts start as if this much work had borne them out: the first, tiny fits say little about the rest."""


class Paces:
    def __init__(self) -> None:
        self._measured, self._forecast = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
        self._measured[None] = self._forecast[None] = _TRUSTED_SECONDS

    def record(self, fit: Fit, seconds: float, forecast: float) -> None:
        for kind in ((fit.method, fit.part.share), None):
            self._measured[kind] += seconds
            self._forecast[kind] += forecast

    def of(self, fit: Fit) -> float:
        """From the method's fits on the same share of the rows, or else on the next larger share, or else from all."""
        kinds = (*((fit.method, share) for share in range(fit.part.share, 0, -1)), None)
        return next(self._measured[kind] / self._forecast[kind] for kind in kinds if self._forecast.get(kind))
