"""A control for each kind of a view's option. Controls hold ids, and only show labels."""

import time
from collections.abc import Collection, Sequence
from functools import partial, singledispatch
from typing import Any

import streamlit as st

from ensemble_core.analysis.cutoff import CUTOFFS, USUAL_CUTOFF, tally
from ensemble_core.analysis.payoff import value_columns
from ensemble_core.engine.decision import Costs
from ensemble_core.methods.spec import Method
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import callout, note
from ensemble_core.views.options import (
    METHOD,
    METRIC,
    Amount,
    AmountOrColumn,
    CostsOption,
    CutoffOption,
    OneOf,
    Share,
    SomeMethods,
    Whole,
)
from ensemble_core.views.view import Option, View

_STEP_SECONDS = 0.6
_AMOUNT_PIXELS = 170
_COST_FIELDS = {"false_alarm_cost": "Cost of a false alarm", "miss_cost": "Cost of a missed row"}


def draw_row(view: View, drawn: Collection[str] = ()) -> None:
    """The view's controls, but for those already `drawn` and those that are tucked away."""
    if options := _by_panel(view, drawn).get(""):
        _row(view, options)


def draw_panels(view: View, drawn: Collection[str] = ()) -> None:
    """The controls that are tucked away."""
    for panel, options in _by_panel(view, drawn).items():
        if panel:
            widgets.panel(panel, options[0].key, partial(_row, view, options))


def _by_panel(view: View, drawn: Collection[str]) -> dict[str, list[Option[Any]]]:
    by_panel: dict[str, list[Option[Any]]] = {}
    for name, option in view.options().items():
        if name not in drawn and option.shown(view) and not (option.after_fits and view.missing_fits()):
            view.chosen(option)  # so that a view without a choice says so in place of its controls
            by_panel.setdefault(option.panel, []).append(option)
    return by_panel


def _row(view: View, options: Sequence[Option[Any]]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        for option in options:
            draw(option, view)
    for remark in filter(None, (option.remark(view) for option in options)):
        callout(remark)


def _bound(option: Option[Any], shown: Any, scale: int = 1) -> dict[str, Any]:
    """Keywords for a widget that shows `shown`, and writes what is picked to the decision or to the workspace."""
    space = state.workspace()

    def change(picked: Any) -> None:
        value = picked if scale == 1 or picked is None else picked / scale
        if option.decides:
            space.decide(**{option.name: value})
        else:
            space.kept[option.key] = value

    return state.bound(option.key, shown, change)


@singledispatch
def draw(option: Option[Any], view: View) -> None:
    """The control of one of the view's options."""
    raise TypeError(f"{type(option).__name__} has no control")


@draw.register
def _one_of(option: OneOf, view: View) -> None:  # type: ignore[type-arg]
    choices = option.choices(view)
    labels = {id: option.label_of(choice) for id, choice in choices.items()}
    explained = option.help
    if option is METRIC:
        explained = "\n\n".join(f"**{metric.label}.** {metric.help}" for metric in choices.values())
    of_methods = any(isinstance(choice, Method) for choice in choices.values())
    st.selectbox(
        option.label,
        list(labels),
        format_func=widgets.distinct(labels).__getitem__,
        help=explained or None,
        width=300 if of_methods else 210,
        **_bound(option, view.chosen(option)),
    )


@draw.register
def _some_methods(option: SomeMethods, view: View) -> None:
    labels = widgets.distinct({id: method.label for id, method in option.choices(view).items()})
    keywords = _bound(option, list(view.chosen(option)))
    st.multiselect(option.label, list(labels), format_func=labels.__getitem__, wrap=True, **keywords)


@draw.register
def _whole(option: Whole, view: View) -> None:
    values = option.values
    if option.plays:
        _player(option, view)
    keywords = _bound(option, view.chosen(option))
    st.slider(option.label, values[0], values[-1], step=values.step, help=option.help or None, **keywords)


def _player(option: Whole, view: View) -> None:
    """A button that steps the option from its first value to its last, or on from where it was paused."""
    kept = state.workspace().kept
    values = option.values
    now = view.chosen(option)
    if now == values[-1] or st.session_state.get("playing") != view.id:
        st.session_state["playing"] = None
    playing = bool(st.session_state["playing"])

    def toggle() -> None:
        st.session_state["playing"] = None if playing else view.id
        if not playing and now in (option.usual, values[-1]):
            kept[option.key] = values[0]

    icon = ":material/pause:" if playing else ":material/play_arrow:"
    st.button("Pause" if playing else "Play", "play", on_click=toggle, icon=icon, type="primary", width=100)
    drawn = time.monotonic()

    @st.fragment(run_every=_STEP_SECONDS)
    def step() -> None:
        # A fragment also runs once with the page that holds it.
        if time.monotonic() - drawn > _STEP_SECONDS / 2:
            kept[option.key] = now + values.step
            st.rerun()

    if playing:
        with st.sidebar:  # where its empty place takes no room from the row
            step()


@draw.register
def _share(option: Share, view: View) -> None:
    values = option.percentages
    keywords = _bound(option, round(100 * view.chosen(option)), scale=100)
    st.slider(
        option.label, values[0], values[-1], step=values.step, format="%d%%", help=option.help or None, **keywords
    )


@draw.register
def _amount(option: Amount, view: View) -> None:
    scale = 100 if option.is_share else 1
    chosen = view.chosen(option)
    st.number_input(
        f"{option.label} (%)" if option.is_share else option.label,
        float(option.low),
        100.0 if option.is_share else None,
        None,
        1.0,
        "%.0f" if option.is_whole else "%.10g",
        help=option.help or None,
        placeholder=option.otherwise,
        width=_AMOUNT_PIXELS,
        **_bound(option, None if chosen is None else float(scale * chosen), scale),
    )


@draw.register
def _amount_or_column(option: AmountOrColumn, view: View) -> None:
    """Two controls for one choice: filling in either empties the other."""
    chosen = view.chosen(option)
    column = chosen if isinstance(chosen, str) else None
    keywords = _bound(option, None if column else chosen)
    look: dict[str, Any] = {"placeholder": "optional", "width": _AMOUNT_PIXELS}
    st.number_input(option.label, 0.0, None, None, 1.0, "%.10g", help=option.help or None, **look, **keywords)
    if columns := value_columns(view.study.task):
        keywords = state.bound(f"{option.key}_column", column, partial(state.workspace().kept.__setitem__, option.key))
        st.selectbox("…or from a column", columns, None, **look, **keywords)


@draw.register
def _cutoff(option: CutoffOption, view: View) -> None:
    """Moving the slider turns the cut-off on."""
    space = state.workspace()
    chosen = view.chosen(option)
    shown = USUAL_CUTOFF if chosen is None else chosen
    steps = sorted({*CUTOFFS, shown})
    st.select_slider(option.label, steps, format_func="{:g}".format, **_bound(option, shown))
    switched = state.bound("use_cutoff", chosen is not None, lambda on: space.decide(cutoff=shown if on else None))
    explained = "When this is off, each row gets its likeliest class. The leaderboard's scores never use a cut-off."
    st.toggle("Use it for predictions", help=explained, **switched)


@draw.register
def _costs(option: CostsOption, view: View) -> None:
    """The decision has costs only once both are given. Until then the workspace keeps the one that is."""
    space = state.workspace()
    costs: Costs | None = view.chosen(option)
    typed = dict(zip(_COST_FIELDS, costs or map(space.kept.get, _COST_FIELDS), strict=True))

    def change(key: str, cost: float | None) -> None:
        now = space.study.decision.costs if space.study else None
        space.kept.update(zip(_COST_FIELDS, now or (), strict=False))
        space.kept[key] = cost
        both = [space.kept.get(field) for field in _COST_FIELDS]
        space.decide(costs=None if None in both else both)

    for key, label in _COST_FIELDS.items():
        cost = typed[key]
        shown = None if cost is None else float(cost)
        keywords = state.bound(key, shown, partial(change, key))
        st.number_input(label, 0.0, None, None, 1.0, "%g", help="In any one unit.", width=200, **keywords)
    # The click is only noted, since a cost that was typed without Enter may have its callback later.
    # The note outlasts a redraw by a run under way, which the button's own value would not.
    wanted = partial(st.session_state.__setitem__, "cheapest_wanted", True)
    st.button("Use the cheapest cut-off", "use_cheapest", on_click=wanted, type="primary")
    if st.session_state.pop("cheapest_wanted", False):
        if costs is None:
            note("Give both costs first.")
            return
        cheapest, _ = view.computed(tally, METHOD.value(view, view.chosen(METHOD))).cheapest(costs)
        state.action(space.decide, cutoff=cheapest)()
        st.rerun()
