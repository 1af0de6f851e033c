"""Every view of a collection, in the order of its tabs and of the report."""

from contextlib import suppress

from ensemble_core.engine.collection import Collection
from ensemble_core.errors import InputError
from ensemble_core.views.many_tables.base import CollectionView
from ensemble_core.views.many_tables.causes import Cuts, GainAndDiversity, WrongLabels
from ensemble_core.views.many_tables.grids import Pairs, Scores
from ensemble_core.views.many_tables.ranks import MeanRanks
from ensemble_core.views.view import Chart, Unavailable, new_memo

_IN_ORDER: tuple[type[CollectionView], ...] = (MeanRanks, Scores, Pairs, Cuts, GainAndDiversity, WrongLabels)
VIEWS = {view.id: view for view in _IN_ORDER}


def applicable(collection: Collection) -> dict[str, str]:
    """By id, the question of each view that has something to show once its fits are done."""
    remember = new_memo()
    questions = {}
    for id, view in VIEWS.items():
        with suppress(Unavailable):
            view(collection, remember).check()
            questions[id] = view.question
    return questions


def open_view(collection: Collection, id: str) -> CollectionView:
    """The view of that id. Raises InputError if there is none."""
    if not isinstance(id, str) or id not in VIEWS:
        raise InputError(f"There is no view called {id!r}. These tables have: {', '.join(applicable(collection))}.")
    return VIEWS[id](collection)


def charts_of(collection: Collection) -> dict[str, Chart]:
    """By id. Nothing is fitted: whatever does not apply, or lacks its fits, is left out."""
    remember = new_memo()
    charts = {}
    for id, kind in VIEWS.items():
        with suppress(Unavailable):
            view = kind(collection, remember)
            if not view.missing_table_fits():
                charts[id] = view.chart()
    return charts
