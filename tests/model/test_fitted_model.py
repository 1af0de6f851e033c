import pickle
import warnings

import made
import numpy as np
import pytest
from decision_tables import churn, customers, prices, quick
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from ensemble_core import InputError, Results
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.ids import serves
from ensemble_core.model.new_rows import read_new
from ensemble_core.model.training import final_fit

NEW = customers(40, 1)


def result(work):
    with Pool(start_workers(0)) as pool:
        return pool.result(work)


@pytest.mark.parametrize("classes", [3, 0])
def test_every_methods_fitted_model_survives_pickling(classes):
    bases = {"family": ":tree", "combiner": ":tree+linear"}
    ids = [name + bases.get(spec.role, "") for name, spec in SPECS.items()]
    study = made.planned(made.table(classes, 60), ",".join(ids), members=3, settings={"tuned": {"trials": 2}})
    for method in (method for method in study.methods if serves(method, not classes) and not method.spec.missing):
        try:
            model = result(final_fit(study, method))
        except InputError as error:
            assert "library" in str(error)  # an optional one is absent
            continue
        new = read_new(model.schema, made.table(classes, 20, seed=1))
        outputs = model.outputs(new)
        assert outputs.shape == (20, classes or 1)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).outputs(new), outputs)


def test_a_second_file_another_cutoff_and_the_estimator_fit_nothing(monkeypatch):
    results = Results(churn().study, workers=0)
    first = results.predict(NEW, "tree")
    monkeypatch.setattr("ensemble_core.methods.predictor.fit_method", None)
    assert results.decide("tree", cutoff=0.1).predict(NEW).probability_yes.equals(first.probability_yes)
    assert list(results.estimator("tree").predict(NEW)) == list(first.prediction)
    with pytest.raises(InputError, match="was not fitted"):
        results.predict(NEW, "linear")


def test_a_study_of_a_sample_fits_its_model_on_all_rows_if_it_can_afford_to():
    frame = customers(600)
    sampled = quick(frame, "left", ["tree"], sample_rows=100)
    scored = sampled.predict(frame, "tree")
    assert (scored.prediction == frame.left).all()  # a full tree knows its own rows by heart
    assert "all 600 rows" in scored.attrs["notes"][0]
    hurried = result(final_fit(sampled.study, sampled.study.method("tree"), most_seconds=0))
    assert (hurried.rows, hurried.sampled) == (len(sampled.study.task.y), True)


def test_a_grid_search_tunes_the_methods_settings():
    frame = customers(300)
    model = prices().estimator("tree")
    search = GridSearchCV(model, {"max_depth": [1, 4]}, cv=2, error_score="raise").fit(frame, 2 * frame.tenure)
    assert search.best_params_ == {"max_depth": 4}
    assert len(set(search.predict(frame))) == 2**4
    assert model.get_params()["max_depth"] == 0
    with pytest.raises(ValueError, match="Invalid parameter 'depth'"):
        clone(model).set_params(depth=2)


@pytest.mark.parametrize("results", [churn, prices])
def test_the_estimator_passes_scikit_learns_checks(results):
    differs = {"check_classifiers_train": "The class is the one that was scored, not the likeliest after correction."}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = check_estimator(clone(results().estimator("linear")), expected_failed_checks=differs)
    assert sum(check["status"] == "passed" for check in found) > 45
