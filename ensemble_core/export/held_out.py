"""Every held-out prediction, beside its row."""

import numpy as np
import pandas as pd

from ensemble_core.analysis.calibration import calibration
from ensemble_core.analysis.columns import side_by_side
from ensemble_core.analysis.held_out import held_out
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.stats.correction import decide, stated

_EXACT_WHOLE = 2**53


def held_out_table(study: Study, method: Method) -> pd.DataFrame:
    """The study's table as it was read, then `prediction`, each class's probability, `mistake` and `fold`.

    These follow the decision's cut-off, and are blank for rows that were never held out. For a number, the mistake is
    the prediction less the truth.
    """
    task = study.task
    held = held_out(study, method)
    correction = calibration(study, method).correction
    said = decide(held.outputs, correction, task.positive, study.decision.cutoff)
    frame = task.table.frame.reset_index(drop=True)
    frame = frame.astype({name: "Int64" for name, column in frame.items() if _is_whole(column)})
    if task.classes:
        _, examples = np.unique(task.y, return_index=True)
        columns = {"prediction": frame[task.options.target].array[task.rows[examples]][said]}
        names = [f"probability_{label}" for label in task.classes]
        columns.update(zip(names, stated(held.outputs, correction).T, strict=True))
        mistakes = "wrong" if task.positive is None else np.where(said == task.positive, "false alarm", "miss")
        columns["mistake"] = np.where(said == held.y, "", mistakes)
    else:
        columns = {"prediction": said, "mistake": said - held.y}
    ours = pd.DataFrame(columns | {"fold": pd.array(held.folds + 1, "Int64")}, task.rows[held.rows])
    return side_by_side(ours.reindex(frame.index), frame)


def _is_whole(column: pd.Series) -> bool:
    if column.dtype.kind != "f":
        return False
    values = column.dropna()
    return bool(((values % 1 == 0) & (values.abs() < _EXACT_WHOLE)).all())
