"""A visitor's reasons, what-if case and hand-over. Each gives None until its work in the pool has ended."""

import weakref
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.export.handover.bundle import Handover, handing_over
from ensemble_core.model.cases import Values, read_case
from ensemble_core.model.explainer import Explainer, preparing
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import NewRows
from ensemble_core.model.reasons import Reasons, explaining
from ensemble_core.model.what_if import WhatIf, trying
from ensemble_core.server.aside import aside
from ensemble_core.server.workspace import Workspace


def explainer_of(space: Workspace, study: Study, model: FittedModel) -> Explainer | None:
    return aside(space, "explainer").result(model.key, partial(preparing, study.task, model))


def reasons_of(
    space: Workspace, study: Study, model: FittedModel, new: NewRows, rows: Array, about: Array, most: int
) -> Reasons | None:
    """For these rows of the file. See `explaining`."""
    space.server.hosting.check_reasons(len(rows))
    if (explainer := explainer_of(space, study, model)) is None:
        return None
    key = (model.key, weakref.ref(new), rows.tobytes(), about[rows].tobytes(), most)
    # A list and a whole file are kept apart, so that going from one tab to the other repeats neither.
    kept = aside(space, "file_reasons" if len(rows) == len(new.x) else "list_reasons")
    return kept.result(key, partial(explaining, model, explainer, new, rows, about, most))


def what_if_of(
    space: Workspace,
    study: Study,
    model: FittedModel,
    explainer: Explainer,
    start: Values,
    changes: Mapping[str, Any],
    coverage: float,
    about: int | None,
) -> WhatIf | None:
    """For the case with these values, under the study's cut-off."""
    cutoff = study.decision.cutoff
    key: Hashable = (model.key, *(start | dict(changes)).items(), cutoff, coverage, about)
    return aside(space, "what_if").result(
        key,
        lambda: trying(study.task, model, explainer, read_case(model.schema, start, changes), cutoff, coverage, about),
    )


def handover_of(space: Workspace, study: Study, model: FittedModel) -> Handover | None:
    return aside(space, "handover").result(model.key, partial(handing_over, study.task, model))
