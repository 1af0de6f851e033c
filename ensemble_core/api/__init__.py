"""Ensemble Lab from Python."""

from ensemble_core.analysis.verdict import Verdict
from ensemble_core.api.comparing import compare
from ensemble_core.api.results import Results, load
from ensemble_core.data.table import ReadOptions
from ensemble_core.engine.decision import Decision

__all__ = ["Decision", "ReadOptions", "Results", "Verdict", "compare", "load"]
