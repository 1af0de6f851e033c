"""What the Mistakes page adds to the views of segments."""

from functools import partial
from pathlib import PurePath

from ensemble_core.engine.study import Study
from ensemble_core.export.held_out import held_out_table
from ensemble_core.export.spreadsheets import to_csv
from ensemble_core.methods.spec import Method
from ensemble_core.ui import state
from ensemble_core.ui.downloads import download_button
from ensemble_core.ui.text import callout
from ensemble_core.ui.views import as_chosen
from ensemble_core.views.mistakes.segments import WeakSegments


def warn_of_weakest(study: Study) -> None:
    view = as_chosen(WeakSegments, state.workspace(), study)
    if warning := view.warning():
        callout(f"{warning} See {view.tab}.", tone="warning")


def offer_held_out(study: Study) -> None:
    method = as_chosen(WeakSegments, state.workspace(), study).method
    name = f"{PurePath(study.task.table.name).stem or 'table'}_held_out.csv"
    explained = "Each row of your table, with the answer of a model that had not learned from it."
    download_button("Every row's prediction (CSV)", "held_out", name, partial(_as_csv, study, method), help=explained)


def _as_csv(study: Study, method: Method) -> bytes:
    return to_csv(held_out_table(study, method))
