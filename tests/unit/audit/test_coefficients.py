import itertools

import evalica
import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import cohens_kappa, fleiss_kappa
from statsmodels.stats.proportion import proportion_confint

from preflab.audit.coefficients import Estimate, agreement_of, coefficients, cohen_kappas, confusions, tally
from preflab.audit.shares import share
from preflab.model.judgment import Verdict

quick = settings(max_examples=60, deadline=None, derandomize=True)


@st.composite
def grids(draw, votes=(0, 1, 2, np.nan)):
    """Annotators by items, with two different votes on the first item so that alpha is defined."""
    annotators, items = draw(st.integers(2, 5)), draw(st.integers(2, 25))
    cells = draw(st.lists(st.sampled_from(votes), min_size=annotators * items, max_size=annotators * items))
    grid = np.array(cells, float).reshape(annotators, items)
    grid[:2, 0] = 0, draw(st.sampled_from([1, 2]))
    return grid


def columns(grid):
    annotators, items = np.nonzero(~np.isnan(grid))
    return items, annotators, grid[annotators, items].astype(int)


def measured(grid):
    items, _, votes = columns(grid)
    return coefficients(tally(items, votes))


@quick
@given(grids())
def test_alpha_agrees_with_two_libraries(grid):
    alpha = measured(grid).alpha.value
    assert alpha == pytest.approx(krippendorff.alpha(grid, level_of_measurement="nominal"), abs=1e-9)
    assert alpha == pytest.approx(evalica.alpha(pd.DataFrame(grid), distance="nominal").alpha, abs=1e-9)


@quick
@given(grids())
def test_unordered_alpha_is_alpha_with_each_pair_in_both_orders(grid):
    mirrored = np.where(grid == 2, 2, 1 - grid)
    expected = krippendorff.alpha(np.hstack((grid, mirrored)), level_of_measurement="nominal")
    assert measured(grid).alpha_unordered.value == pytest.approx(expected, abs=1e-9)


@quick
@given(grids(votes=(0, 1, 2)))
def test_fleiss_and_raw_agreement(grid):
    items, _, votes = columns(grid)
    figures = measured(grid)
    assert figures.fleiss.value == pytest.approx(fleiss_kappa(tally(items, votes)), abs=1e-9)
    assert figures.raw.value == pytest.approx(np.mean([a == b for a, b in itertools.combinations(grid, 2)]))


@quick
@given(grids())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_cohen_and_its_interval_agree_with_statsmodels(grid):
    twos, tables = confusions(*columns(grid))
    found = dict(zip(map(tuple, twos.tolist()), cohen_kappas(tables), strict=True))
    for one, other in itertools.combinations(range(len(grid)), 2):
        table = np.array([[np.sum((grid[one] == x) & (grid[other] == y)) for y in range(3)] for x in range(3)])
        if not table.sum():
            assert (one, other) not in found
        elif table.diagonal().max() == table.sum():
            assert found[one, other] == Estimate()
        else:
            expected = cohens_kappa(table)
            assert found[one, other].value == pytest.approx(expected.kappa, abs=1e-9)
            if table.sum() >= 10 and expected.var_kappa > 1e-9:
                assert found[one, other].low == pytest.approx(max(-1, expected.kappa_low), abs=1e-6)


@quick
@given(st.integers(0, 500), st.integers(1, 500))
def test_wilson_interval_agrees_with_statsmodels(count, rest):
    found = share(count, count + rest)
    assert (found.low, found.high) == pytest.approx(proportion_confint(count, count + rest, method="wilson"), abs=1e-9)


def test_the_interval_covers_the_true_alpha_about_95_times_in_100():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(200):
        # Each vote is the truth with chance 0.7 and otherwise random, so alpha is 0.7 squared.
        truth = rng.integers(3, size=150)
        alpha = measured(np.where(rng.random((3, 150)) < 0.7, truth, rng.integers(3, size=(3, 150)))).alpha
        covered += alpha.low <= 0.49 <= alpha.high
    assert 182 <= covered <= 198


def test_one_label_only_is_undefined_rather_than_perfect():
    figures = agreement_of([[Verdict.A, Verdict.A]] * 30)
    assert (figures.alpha, figures.fleiss) == (Estimate(), Estimate())
    assert (figures.raw.value, figures.alpha_unordered.value) == (1, 1)


def test_full_agreement_on_a_few_pairs_is_not_certainty():
    few, many = (agreement_of([["a", "a"], ["b", "b"]] * times) for times in (5, 500))
    for name in ("raw", "alpha", "alpha_unordered", "fleiss"):
        assert getattr(few, name).low < 0.75 < 0.99 < getattr(many, name).low < 1
        assert (getattr(few, name).value, getattr(few, name).high) == (1, 1)
    kappa = cohen_kappas(np.array([np.diag([5, 5, 0])]))[0]
    assert (kappa.value, round(kappa.low, 2), kappa.high) == (1, 0.44, 1)


def test_only_votes_on_pairs_with_two_of_them_count():
    figures = agreement_of([["a", "abstain"], ["a", "tie", "needs_review"], ["b", "b", "b"], []])
    assert (figures.n, figures.balance, figures.fleiss) == (2, {"a": 1, "b": 3, "tie": 1}, None)
    assert str(figures.alpha) == "not enough data"
