"""The methods' names on screen: each different from the others, showing what was changed, and short."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Literal

from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.spec import Method, Setting, Value
from ensemble_core.metrics import METRICS

_Detail = Literal["full", "brief", "counted", "complete"]

_LONGEST = 48
"""About one line beside a chart."""
_LONGEST_CLASS = 16
_MOST_REMARKS = 2
"""In a label that would be too long with all of them."""
_PHRASES = {
    "members": "{} members",
    "max_depth": "depth {}",
    "min_leaf": "leaf {}",
    "max_leaves": "{} leaves",
    "learning_rate": "rate {}",
    "neighbours": "{} neighbours",
    "units": "{} units",
    "trials": "{} trials",
    "seconds": "{} s",
    "loss": "{} loss",
    "meta": "by {}",
    "veto_votes": "{} votes",
}
"""For the settings that read badly as their name and their value."""
_OF_ONE = {"members": "1 member", "neighbours": "1 neighbour", "units": "1 unit", "veto_votes": "1 vote"}
_DULL = ("seconds", "trials")
"""Named only where nothing else tells two methods apart."""


@dataclass(frozen=True)
class Labeller:
    usual: Callable[[Method], Mapping[str, Value]]
    """The settings that a method has in this study unless it is given others."""
    names_bases: Callable[[Method], bool]
    """Whether its bases go without saying."""
    classes: Sequence[str]

    def label_all(self, methods: Sequence[Method]) -> tuple[Method, ...]:
        """The methods with titles. One that is added to the end changes no earlier title."""
        labelled: dict[str, Method] = {}
        for method in map(self.label, methods):
            complete = self._title(method, "complete")
            titles = chain((method.title, complete), (f"{method.title} #{number}" for number in count(2)))
            title = next(title for title in titles if title not in labelled)
            labelled[title] = replace(method, title=title)
        return tuple(labelled.values())

    def label(self, method: Method) -> Method:
        """The method and its bases with titles, but for any that have one."""
        if method.title:
            return method
        method = replace(method, bases=tuple(map(self.label, method.bases)))
        for detail in ("full", "brief"):
            if len(title := self._title(method, detail)) <= _LONGEST:
                return replace(method, title=title)
        return replace(method, title=self._title(method, "counted"))

    def _title(self, method: Method, detail: _Detail, name: str = "") -> str:
        remarks = list(self._remarks(method, detail))
        if detail in ("brief", "counted") and len(remarks) > _MOST_REMARKS + 1:
            remarks[_MOST_REMARKS:] = [f"{len(remarks) - _MOST_REMARKS} more"]
        title = name or method.spec.label
        if remarks:
            title += f" ({', '.join(remarks)})"
        return f"{title} · {self._bases(method, detail)}" if self.names_bases(method) else title

    def _bases(self, method: Method, detail: _Detail) -> str:
        if len(method.bases) == 1:
            return self._title(method.base, detail, _short_name(method.base) if detail == "counted" else "")
        if detail == "counted":
            return f"{len(method.bases)} methods"
        if detail == "full":
            return " + ".join(base.label for base in method.bases)
        return " + ".join(self._title(base, detail, _short_name(base)) for base in method.bases)

    def _remarks(self, method: Method, detail: _Detail) -> Iterator[str]:
        usual = self.usual(method)
        if "metric" in method.settings:
            metric = METRICS[method["metric"]]
            yield f"for {metric.label if metric.label.isupper() else metric.label.lower()}"
        for setting in method.spec.settings:
            value = method[setting.name]
            is_dull = setting.name == "metric" or (setting.name in _DULL and detail != "complete")
            if value != usual.get(setting.name, setting.default) and not is_dull:
                yield self._phrase(setting, value)

    def _phrase(self, setting: Setting, value: Value) -> str:
        words = setting.name.replace("_", " ")
        if isinstance(value, bool):
            return words if value else f"{words} off"
        if isinstance(value, str):
            return _PHRASES.get(setting.name, "{}").format(value.replace("_", " "))
        if setting.names_class and 0 < value <= len(self.classes):
            name = " ".join(self.classes[int(value) - 1].split())
            return f"“{name if len(name) <= _LONGEST_CLASS else name[: _LONGEST_CLASS - 1] + '…'}”"
        if setting.zero and not value:
            return f"{words}: {setting.zero}"
        if value == 1 and setting.name in _OF_ONE:
            return _OF_ONE[setting.name]
        return _PHRASES.get(setting.name, f"{words} {{}}").format(f"{value:g}")


def setting_in_words(setting: Setting, value: Value, classes: Sequence[str] = ()) -> str:
    """A setting's value as a form or a report shows it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        named = METRICS.get(value) or (SPECS.get(value) if set(setting.choices) <= SPECS.keys() else None)
        return named.label if named else value.replace("_", " ")
    if setting.zero and not value:
        return setting.zero
    return classes[int(value) - 1] if setting.names_class and value <= len(classes) else f"{value:g}"


def _short_name(method: Method) -> str:
    return method.spec.name.replace("_", " ")
