"""The tests over many tables, against SciPy and Demšar's example."""

import numpy as np
import pytest
from scipy import stats

from ensemble_core.stats.inference import holm
from ensemble_core.stats.ranks import cliques, critical_difference, fewest_tables, friedman, ranks_within, wilcoxon_p


def test_the_highest_merit_has_rank_one_and_ties_share_their_mean():
    assert ranks_within(np.array([[0.9, 0.7, 0.9, 0.1]])).tolist() == [[1.5, 3, 1.5, 4]]


@pytest.mark.parametrize("seed", range(6))
def test_friedmans_test_is_scipys_with_and_without_ties(seed):
    merits = np.random.default_rng(seed).normal(size=(3 + 2 * seed, 3 + seed)).round(0 if seed % 2 else 9)
    assert friedman(ranks_within(merits)) == pytest.approx(tuple(stats.friedmanchisquare(*merits.T)))


def test_demsars_four_methods_on_fourteen_tables():
    """His mean ranks are 3.143, 2.000, 2.893 and 1.964. His statistic of 9.28 has no correction for ties."""
    ranks = np.array([[1, 2, 3, 4]] * 3 + [[1, 3, 2, 4]] * 1 + [[4, 2, 3, 1]] * 9 + [[4, 1, 2.5, 2.5]])
    assert ranks.mean(axis=0) == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    ties = np.sum((ranks - 2.5) ** 2) / (14 * 5)
    assert friedman(ranks)[0] * ties == pytest.approx(9.28, abs=0.005)
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    assert critical_difference(4, 14) / np.sqrt(4 * 5 / (6 * 14)) == pytest.approx(2.569, abs=5e-4)


@pytest.mark.parametrize("ranks", [[[1, 2, 3]], [[1, 2], [1, 2]], [[2, 2, 2], [2, 2, 2]]])
def test_friedmans_test_is_undefined_for_one_table_two_methods_or_nothing_but_ties(ranks):
    assert np.isnan(friedman(np.array(ranks))).all()


@pytest.mark.parametrize(("tables", "decimals"), [(1, 9), (5, 9), (13, 9), (14, 9), (60, 9), (6, 0), (7, 0), (20, 0)])
def test_wilcoxons_test_is_scipys_with_and_without_ties_and_zeros(tables, decimals):
    differences = np.random.default_rng(tables).normal(0.5, 1.5, tables).round(decimals)
    assert wilcoxon_p(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


@pytest.mark.parametrize("tables", [3, 20])
def test_methods_that_always_tie_do_not_differ(tables):
    assert wilcoxon_p(np.zeros(tables)) == 1


@pytest.mark.parametrize(("methods", "needed"), [(2, 6), (4, 8), (11, 12)])
def test_one_table_fewer_than_needed_cannot_show_a_difference_even_by_winning_them_all(methods, needed):
    def adjusted(tables):
        return holm(np.full(methods * (methods - 1) // 2, stats.wilcoxon(np.arange(1, tables + 1)).pvalue)).min()

    assert fewest_tables(methods) == needed
    assert adjusted(needed) < 0.05 <= adjusted(needed - 1)


def test_a_bar_never_joins_two_methods_that_differ():
    differ = np.zeros((5, 5), bool)
    for i, j in [(0, 2), (0, 3), (0, 4), (1, 4), (2, 4), (3, 4)]:
        differ[i, j] = differ[j, i] = True
    assert cliques(differ) == [range(2), range(1, 4)]
    assert cliques(np.zeros((3, 3), bool)) == [range(3)]
    assert cliques(~np.eye(3, dtype=bool)) == []
