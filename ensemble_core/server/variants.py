"""A method with other settings, as an entry of its own beside the usual one."""

from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Value
from ensemble_core.server.setup import Setup
from ensemble_core.server.workspace import Workspace


def without_settings(setup: Setup, id: str) -> dict[str, dict[str, Value]]:
    """The design's settings, but for those of this method."""
    return {other: dict(values) for other, values in setup.design.settings.items() if other != id}


def changed_settings(setup: Setup, id: str) -> dict[str, Value]:
    """Those of the method's own settings that make a difference, by name."""
    if id not in setup.design.settings or setup.wanted is None:
        return {}
    usual = setup.with_design(settings=without_settings(setup, id)).wanted
    method = setup.wanted.method(id)
    values = {name: method.value(name) for name in sorted(setup.design.settings[id])}
    return {name: value for name, value in values.items() if usual and value != usual.method(id).value(name)}


def add_variant(space: Workspace, id: str) -> None:
    """Move the method's changed settings to a new entry, and give the method its usual ones back."""
    setup = space.setup
    if not (changed := changed_settings(setup, id)):
        raise InputError("Change a setting first: a variant must differ from its method.")
    variant = id + "".join(f"@{name}={str(value).lower().removesuffix('.0')}" for name, value in changed.items())
    methods = tuple(dict.fromkeys((*setup.design.methods, variant)))
    space.redesign(methods=methods, settings=without_settings(setup, id))
