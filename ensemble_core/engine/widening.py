"""The Best preset's blend starts as the standard one, and takes on further members while its time budget lasts.

At any moment the study holds the widest blend that has a score. Time alone decides the width, never a score.
"""

from dataclasses import replace

from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import forecast_work, outstanding, plan
from ensemble_core.engine.study import Design, Study
from ensemble_core.errors import InputError
from ensemble_core.methods.blend.portfolio import WHOLE_PORTFOLIO, as_asked, widens
from ensemble_core.methods.ids import resolve
from ensemble_core.methods.spec import Method

USUAL_BUDGET = 120
_BUSY_SHARE = 0.8
"""At least this share of the workers' time goes into fits, so a budget that was spent never looks unspent."""


def widening_blend(study: Study) -> Method | None:
    """The method that a time budget is spent on, if the study has one."""
    return next(filter(widens, study.methods), None)


def check_budget(study: Study) -> None:
    """Raise InputError if a budget was given that nothing would be spent on."""
    if study.design.budget is not None and widening_blend(study) is None:
        raise InputError("A time budget is for the preset best, or for blend@effort=best. Choose that as well.")


def wider_blends(study: Study) -> list[Method]:
    """The widening blend with one more member, with two more, and so on."""
    if (blend := widening_blend(study)) is None:
        return []
    design = study.design
    task = study.task
    ids = (*design.methods, WHOLE_PORTFOLIO)
    methods = resolve(ids, design.settings, design.members, not task.classes, task.metric, task.classes)
    members = next(method for method in methods if method.id == WHOLE_PORTFOLIO).bases
    return [replace(blend, bases=members[:width]) for width in range(len(blend.bases) + 1, len(members) + 1)]


def widening_fits(study: Study) -> list[Fit]:
    """The outer fits of each wider blend, the narrowest first."""
    return [fit for blend in wider_blends(study) for fit in study.outer_fits(blend)]


def with_widest(study: Study, blends: list[Method]) -> Study:
    """The study with the last of these wider blends that has a score; the same object if that changes nothing."""
    widest = next((blend for blend in reversed(blends) if study.has(study.outer_fits(blend))), None)
    if widest is None or widest in study.methods:
        return study
    methods = (replace(m, bases=widest.bases) if as_asked(m) == as_asked(widest) else m for m in study.methods)
    return replace(study, methods=tuple(methods))


def budget_left(study: Study, workers: int) -> float:
    """Seconds on the clock. What the study's finished fits took is spent, so a second run only carries on."""
    wanted = outstanding(replace(study, results={}), [*plan(study), *widening_fits(study)])
    inside_fits = sum(study.results[fit].seconds for fit in wanted if fit in study.results)
    return (study.design.budget or USUAL_BUDGET) - inside_fits / (workers * _BUSY_SHARE)


def forecast_run(study: Study, workers: int) -> float:
    """Seconds on the clock that the plan and any widening would take."""
    planned = sum(forecast_work(study, plan(study)).values()) / workers
    if not (further := widening_fits(study)):
        return planned
    whole = sum(forecast_work(study, [*plan(study), *further]).values()) / workers
    return max(planned, min(whole, budget_left(study, workers)))


def repeatable_design(study: Study) -> Design:
    """The design with the width that the blend reached in place of the budget, so that any computer repeats it."""
    design = study.design
    widths = {m.id: design.settings.get(m.id, {}) | {"width": len(m.bases)} for m in study.methods if widens(m)}
    return replace(design, settings=design.settings | widths, budget=None)
