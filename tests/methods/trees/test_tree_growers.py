import pickle

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tree_inputs import answers, prepared, problem, tree

from ensemble_core.methods import native
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.trees import binned, exact, onedal
from ensemble_core.methods.trees.nodes import Shape

needs_onedal = pytest.mark.skipif(native.load("daal4py") is None, reason="oneDAL is for x86 processors")


def oracle(training, **options):
    kind = DecisionTreeClassifier if training.classes else DecisionTreeRegressor
    estimator = kind(random_state=training.random_state, **options)
    estimator.fit(training.x.for_trees, training.y, training.weights)
    return estimator.predict_proba if training.classes else lambda matrix: estimator.predict(matrix)[:, None]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"max_depth": 7}, {"max_depth": 7}),
        ({"min_leaf": 5}, {"min_samples_leaf": 5}),
        ({"max_leaves": 9}, {"max_leaf_nodes": 9}),
        ({"pruning": 0.01}, {"ccp_alpha": 0.01}),
    ],
)
def test_a_single_tree_is_scikit_learns(ours, theirs):
    training, x, _ = problem(4, rows=1000)
    outputs = fit_member(tree.set(**ours), training).predict(x)
    np.testing.assert_allclose(outputs, oracle(training, **theirs)(x.for_trees))


@pytest.mark.parametrize("grower", [exact, binned, pytest.param(onedal, marks=needs_onedal)])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_every_library_grows_the_same_weighted_tree(grower, classes):
    training, _, _ = problem(classes, rows=600)
    rng = np.random.default_rng(0)
    kept = rng.random(600) < 0.8
    training = training.member(rng, rng.exponential(size=600) * kept)
    outputs = grower.grow(Shape(max_depth=3), training).predict(training.x)
    np.testing.assert_allclose(outputs[kept], oracle(training, max_depth=3)(training.x.for_trees)[kept])


@pytest.mark.parametrize(
    ("shape", "theirs"), [(Shape(3), {"max_depth": 3}), (Shape(pruning=0.01), {"ccp_alpha": 0.01})]
)
def test_a_member_for_two_classes_is_the_gini_tree(shape, theirs):
    training, _, _ = problem(2, rows=600)
    rng = np.random.default_rng(0)
    training = training.member(rng, rng.exponential(size=600))
    outputs = exact.grow_member(shape, training).predict(training.x)
    np.testing.assert_allclose(outputs, oracle(training, **theirs)(training.x.for_trees), atol=1e-9)


def test_a_binned_tree_owes_nothing_to_those_grown_before_it():
    fresh, used = (problem(4, rows=600)[0] for _ in range(2))
    rng = np.random.default_rng(0)
    for _ in range(3):
        binned.grow(Shape(3), used.member(rng, rng.exponential(size=600)))
    np.testing.assert_array_equal(*(binned.grow(Shape(3), each).predict(each.x) for each in (fresh, used)))


@needs_onedal
@pytest.mark.parametrize("shape", [Shape(max_leaves=8), Shape(pruning=0.01), Shape(max_depth=2, random_cuts=True)])
def test_a_quick_library_declines_a_shape_that_it_would_grow_differently(shape):
    training, _, _ = problem(2, rows=2000)
    assert onedal.can_grow(Shape(max_depth=2)) and binned.is_quickest(Shape(max_depth=2), training)
    assert not onedal.can_grow(shape) and not binned.is_quickest(shape, training)


def test_pruning_does_not_depend_on_the_unit_of_the_target():
    training, x, _ = problem(0)
    pruned = tree.set(pruning=0.01)
    small = fit_member(pruned, training.retarget(training.y * 2.0**-40, 0)).predict(x)
    np.testing.assert_allclose(small * 2.0**40, fit_member(pruned, training).predict(x))


def test_a_deep_tree_of_many_classes_does_not_store_every_class_in_every_node():
    rng = np.random.default_rng(0)
    training = prepared(rng.random((2000, 3)), rng.integers(26, size=2000), 26)
    model = fit_member(tree, training)
    assert np.array_equal(answers(model.predict(training.x)), training.y)
    assert len(pickle.dumps(model)) < 32 * len(model.nodes.column)
