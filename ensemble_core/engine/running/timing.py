"""How long fits really take on this table and machine, as a multiple of their forecasts."""

from collections import defaultdict
from collections.abc import Hashable

from ensemble_core.engine.fits import Fit

_TRUSTED_SECONDS = 3.0
"""The forecasts start as if this much work had borne them out: the first, tiny fits say little about the rest."""
_ALL_FITS = "all"


class Timings:
    """Measured and forecast seconds, summed for each method and share of the rows, and over all fits."""

    def __init__(self) -> None:
        self._measured = defaultdict[Hashable, float](float, {_ALL_FITS: _TRUSTED_SECONDS})
        self._forecast = defaultdict[Hashable, float](float, {_ALL_FITS: _TRUSTED_SECONDS})

    def record(self, fit: Fit, seconds: float, forecast: float) -> None:
        for kind in ((fit.method, fit.part.share), _ALL_FITS):
            self._measured[kind] += seconds
            self._forecast[kind] += forecast

    def factor(self, fit: Fit) -> float:
        """From the method's fits on the same share of the rows, or else on the next larger share, or else from all."""
        kinds = (*((fit.method, share) for share in range(fit.part.share, 0, -1)), _ALL_FITS)
        return next(self._measured[kind] / self._forecast[kind] for kind in kinds if self._forecast.get(kind))
