"""The Data page's pictures. They are plain HTML: a browser takes longer over one chart than over all of these."""

from collections.abc import Callable, Sequence
from html import escape
from weakref import WeakKeyDictionary

import numpy as np
import streamlit as st

from ensemble_core.data.profile import Bar, Profile, Profiles, Relation, written
from ensemble_core.data.task import Task
from ensemble_core.ui import state
from ensemble_core.ui.text import heading, note
from ensemble_core.wording import count, percent

_COLUMNS_A_PAGE = 10
_profiles = WeakKeyDictionary[Task, Profiles]()


def _profiles_of(task: Task) -> Profiles:
    if task not in _profiles:
        _profiles[task] = Profiles(task)
    return _profiles[task]


def target(task: Task) -> None:
    """How many rows each class has, or how the number is spread."""
    bars = _profiles_of(task).target
    if task.classes:
        picture = _class_bars(task, bars)
    else:
        least, middle, most = map(written, np.quantile(task.y, [0, 0.5, 1]))
        scale = f'<div class="lab-scale lab-note"><span>{least}</span><span>{most}</span></div>'
        picture = f' <span class="lab-note">is typically {middle}</span>{_bars(bars, _rows)}{scale}'
    st.html(f'<div class="lab-target"><b>{escape(task.options.target)}</b>{picture}</div>')


def _class_bars(task: Task, bars: Sequence[Bar]) -> str:
    wanted = None if task.positive is None else task.classes[task.positive]
    most = max(bar.value for bar in bars)
    lines = []
    for label, rows in bars:
        look = "lab-wanted" if label == wanted else ""
        bar = f'<i class="{look}" style="width:{rows / most:.1%}"></i>'
        lines.append(f"<span>{escape(label)}</span>{bar}<span>{rows:,} ({percent(rows / len(task.y))})</span>")
    return f'<div class="lab-classes">{"".join(lines)}</div>'


def columns(task: Task) -> None:
    """A page of columns, the most related to the target first."""
    profiles = _profiles_of(task)
    names = list(profiles.strengths)
    sample = f" Judged on a sample of {profiles.rows:,} rows." if profiles.rows < len(task.y) else ""
    heading(
        "What is in each column?",
        f"The most related to “{task.options.target}” come first. One that shows nothing alone can still help "
        f"together with others, so keep it.{sample}",
    )
    if len(names) > _COLUMNS_A_PAGE:
        names = _turn_pages(names)
    if not names:
        note("No column has that in its name.")
        return
    titles = ("Column", "Values", "Missing", f"Relation to “{task.options.target}”")
    head = "".join(f'<th scope="col">{escape(title)}</th>' for title in titles)
    used = set(task.used)
    body = "".join(_row(task, profiles.of(name), name in used) for name in names)
    st.html(f'<table class="lab-columns"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


def _turn_pages(names: list[str]) -> list[str]:
    with st.container(horizontal=True, vertical_alignment="center"):
        sought = st.text_input(
            "Find a column",
            placeholder=f"Find among {len(names):,} columns",
            label_visibility="collapsed",
            width=260,
            **state.kept("find_column", ""),
        )
        names = [name for name in names if sought.strip().casefold() in name.casefold()]
        firsts = range(0, max(len(names), 1), _COLUMNS_A_PAGE)
        first = st.selectbox(
            "Columns shown",
            firsts,
            format_func=lambda first: (
                f"Columns {min(first + 1, len(names)):,} to {min(first + _COLUMNS_A_PAGE, len(names)):,}"
            ),
            label_visibility="collapsed",
            disabled=len(firsts) == 1,
            width=220,
            **state.kept("columns_shown", 0, firsts),
        )
    return names[first : first + _COLUMNS_A_PAGE]


def _row(task: Task, profile: Profile, used: bool) -> str:
    column = profile.column
    kind = column.kind if used else f"{column.kind}, not used"
    share = column.missing / len(task.table.frame)
    gaps = f"<b>{percent(share)}</b>{_small(count(column.missing, 'cell') + ' missing')}"
    cells = (
        _pictured(_bars(profile.spread, _rows), escape(profile.extent)),
        gaps if column.missing else _small("None missing"),
        _relation(task, profile),
    )
    name = f'<th scope="row">{escape(column.name)}{_small(kind)}</th>'
    return f"<tr>{name}{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _relation(task: Task, profile: Profile) -> str:
    if profile.column.kind in ("text", "identifier"):
        return _small("Not measured")
    relation = profile.relation
    if relation is None or len(relation.bars) < 2:
        return _small(profile.strength_in_words)
    target = task.options.target
    measure = f"share of “{task.class_name(relation.about)}”" if relation.about else f"average “{target}”"
    words = f"<b>{profile.strength_in_words}:</b> {escape(measure)}{_small(_extremes(relation))}"
    return _pictured(_bars(relation.bars, relation.written, "lab-wanted"), words)


def _extremes(relation: Relation) -> str:
    low, *_, high = sorted(relation.bars, key=lambda bar: bar.value)
    return ", but ".join(f"{relation.written(bar.value)} for “{bar.label}”" for bar in (high, low))


def _bars(bars: Sequence[Bar], write: Callable[[float], str], look: str = "") -> str:
    """Each bar rises from zero or, if some values are negative, from the least."""
    if not bars:
        return ""
    floor = min(0, *(bar.value for bar in bars))
    reach = max(bar.value for bar in bars) - floor or 1
    marks = "".join(
        f'<i style="height:{(value - floor) / reach:.0%}" title="{escape(label)}: {write(value)}"></i>'
        if label
        else '<i style="visibility:hidden"></i>'
        for label, value in bars
    )
    described = escape("; ".join(f"{label}: {write(value)}" for label, value in bars if label))
    return f'<div class="lab-bars {look}" role="img" aria-label="{described}">{marks}</div>'


def _rows(rows: float) -> str:
    return count(int(rows), "row")


def _pictured(picture: str, words: str) -> str:
    return f'<div class="lab-pictured">{picture}<div>{words}</div></div>'


def _small(text: str) -> str:
    return f"<small>{escape(text)}</small>"
