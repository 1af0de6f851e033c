import pytest

from ensemble_core.data.samples import SAMPLES
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import SPECS
from ensemble_core.server.variants import add_variant


@pytest.mark.parametrize(
    ("id", "values", "label"),
    [
        ("knn", {"neighbours": 15}, "Nearest neighbours (15 neighbours)"),
        ("linear", {"penalty": 1e6}, "Linear model (penalty 1e+06)"),
        ("bagging:tree", {"max_depth": 3, "members": 100}, "Bagging · Decision tree (depth 3)"),
        ("stacking:knn+tree", {"with_columns": True}, "Stacking (with columns)"),
    ],
)
def test_a_variant_is_the_method_as_it_was_set_and_the_method_is_as_usual_again(space, id, values, label):
    space.open_sample(SAMPLES[1])
    space.redesign(methods=("tree", id))
    usual = space.setup.wanted.method(id)
    with pytest.raises(InputError, match="Change a setting first"):
        add_variant(space, id)
    space.redesign(settings={id: values})
    changed = space.setup.wanted.method(id)
    add_variant(space, id)
    *_, method, variant = space.setup.wanted.methods
    assert (method, variant) == (usual, changed)
    assert variant.label.startswith(label)


def test_every_setting_that_starts_at_0_says_what_that_means():
    numbers = [each for spec in SPECS.values() for each in spec.settings if not isinstance(each.default, bool)]
    assert [setting.name for setting in numbers if setting.default == 0 and not setting.zero] == []
