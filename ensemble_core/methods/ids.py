"""From method ids, such as `bagging:knn`, `stacking:knn+random_forest` and `voting@rule=hard`, to methods."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ensemble_core.errors import InputError
from ensemble_core.methods.blend.portfolio import BLEND, portfolio
from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.class_names import class_number
from ensemble_core.methods.combiners.families import GREEDY
from ensemble_core.methods.ensembles.tuning import TUNED, tunable
from ensemble_core.methods.labels import Labeller
from ensemble_core.methods.learners.standard import BASELINE
from ensemble_core.methods.spec import Method, Spec, Value

Settings = Mapping[str, Mapping[str, Value]]

_QUICK_LEARNERS = ("tree", "stump", "linear", "naive_bayes", "elm")
_MEMBERS_OF_SLOW_LEARNERS = 25
_MEMBERS_OF_ENSEMBLES = 10
_USUAL_BASES = ("tree", "linear", "knn")
"""For a combiner that is asked for with nothing else. Its title then names them."""
_DEEPEST = 6


def serves(method: Method, regression: bool) -> bool:
    """Whether it, and all that it builds on, can predict this kind of target."""
    return not regression or (method.spec.regression and all(serves(base, True) for base in method.bases))


def resolve(
    ids: Sequence[str],
    settings: Settings,
    members: int | None,
    regression: bool,
    metric: str,
    classes: Sequence[str] = (),
) -> tuple[Method, ...]:
    """The study's methods, the baseline first. A learner's settings hold wherever it is used as a base.

    `classes` are the target's, for the settings that name one.
    """
    ids = list(dict.fromkeys(text.strip().lower() for text in (BASELINE.name, *ids) if text.strip()))
    builder = _Builder(ids, settings, members, regression, metric, classes)
    methods = tuple(builder.build(text) for text in ids)
    for text in settings.keys() - builder.built:
        raise InputError(f"A setting names {text!r}, which is not in this study. Its methods are: {', '.join(ids)}.")
    return Labeller(builder.defaults, builder.names_bases, classes).label_all(methods)


@dataclass
class _Builder:
    ids: list[str]
    settings: Settings
    members: int | None
    regression: bool
    metric: str
    classes: Sequence[str]
    built: set[str] = field(default_factory=set)

    def build(self, text: str, within: tuple[str, ...] = ()) -> Method:
        if len(within) > _DEEPEST:
            raise InputError(f"{within[0]!r} is nested more than {_DEEPEST} deep. Use a simpler method.")
        body, *inline = _split(text, "@")
        name, _, rest = body.partition(":")
        spec = _spec(name)
        bases = tuple(self.build(base, (*within, text)) for base in self._base_ids(spec, rest, (*within, text)))
        method = Method(spec, bases, alias=text)
        method = method.set(**self.defaults(method))
        for source in dict.fromkeys((name, body, text)):
            self.built.add(source)
            method = self._set(method, self.settings.get(source, {}))
        method = self._set(method, {key: value for key, _, value in (pair.partition("=") for pair in inline)})
        if spec == BLEND and not rest:
            members = (replace(self.build(id), title=title) for id, title in portfolio(method).items())
            return replace(method, bases=tuple(members))
        return method

    def names_bases(self, method: Method) -> bool:
        """Whether its label should: they are in its id, or the study offered it none."""
        bases = tuple(base.id for base in method.bases)
        return ":" in _split(method.id, "@")[0] or (bases == _USUAL_BASES and not set(bases) <= set(self.ids))

    def defaults(self, method: Method) -> dict[str, Value]:
        """Where this study's differ from the method's declared ones."""
        if method.spec == TUNED:
            if not tunable(method.base):
                raise InputError(f"{method.base.id} has no settings to tune. Tune another method.")
            return {"metric": self.metric}
        if "members" not in method.settings:
            return {}
        if self.members is not None:
            return {"members": self.members}
        if method.spec.role != "family" or method.base.spec.name in _QUICK_LEARNERS:
            return {}
        single = method.base.spec.role == "learner"
        return {"members": _MEMBERS_OF_SLOW_LEARNERS if single else _MEMBERS_OF_ENSEMBLES}

    def _set(self, method: Method, values: Mapping[str, Value]) -> Method:
        naming = {setting.name for setting in method.offered if setting.names_class}
        numbered = {name: class_number(value, self.classes) for name, value in values.items() if name in naming}
        return method.set(**{**values, **numbered})

    def _base_ids(self, spec: Spec, rest: str, within: tuple[str, ...]) -> list[str]:
        if spec.role == "family":
            if not rest:
                raise InputError(f"{spec.name} needs a method to build on, as in {spec.name}:tree.")
            return [_unwrap(rest)]
        if spec.role != "combiner":
            if rest:
                raise InputError(f"{spec.name} is a whole method and takes no base. Write just {spec.name}.")
            return []
        if rest:
            named = list(dict.fromkeys(map(_unwrap, _split(rest, "+"))))
            if len(named) < 2:
                raise InputError(f"{spec.name} combines two or more methods, as in {spec.name}:knn+tree.")
            return named
        if spec == BLEND:  # its members follow from its settings
            return []
        combiners = [name for name, other in SPECS.items() if other.role == "combiner"]
        others = [text for text in self.ids[1:] if not any(name in text for name in (*combiners, TUNED.name))]
        usable = [m for m in (self.build(text, within) for text in others) if serves(m, self.regression)]
        learners = [m.id for m in usable if m.spec.role == "learner"]
        if len(learners) >= 2 and spec != GREEDY:
            return learners
        found = [m.id for m in usable]
        if len(found) == 1:
            raise InputError(
                f"{spec.label} combines two or more methods, and only {usable[0].label} is chosen. "
                f"Choose another method as well, or leave out {spec.label}."
            )
        return found or list(_USUAL_BASES)


def _spec(name: str) -> Spec:
    if name not in SPECS:
        close = difflib.get_close_matches(name, SPECS, 1)
        hint = f"Did you mean {close[0]}?" if close else "`ensemble-lab methods` lists them."
        raise InputError(f"There is no method called {name!r}. {hint}")
    return SPECS[name]


def _split(text: str, mark: str) -> list[str]:
    """Split at the marks that are outside brackets."""
    pieces = [""]
    depth = 0
    for letter in text:
        if letter == "(":
            depth += 1
        elif letter == ")":
            depth -= 1
        if letter == mark and not depth:
            pieces.append("")
        else:
            pieces[-1] += letter
    return pieces


def _unwrap(text: str) -> str:
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text


def as_base(text: str) -> str:
    """An id, bracketed if it would otherwise be misread inside another."""
    return f"({text})" if "+" in text or "@" in text else text
