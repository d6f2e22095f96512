import numpy as np
import pytest
from scipy.stats import hypergeom

from preflab.triage.estimate import Left, exact_interval, shuffled, wrong_left
from tests.benchmarks.triage_reviews import trial
from tests.unit.triage.invented import Invented


@pytest.mark.parametrize(("sampled", "population"), [(0, 9), (1, 1), (7, 7), (12, 40), (30, 900)])
def test_the_exact_interval_holds_every_total_that_the_sample_does_not_refute(sampled, population):
    totals = np.arange(population + 1)
    for wrong in range(sampled + 1):
        tails = hypergeom.cdf(wrong, population, totals, sampled), hypergeom.sf(wrong - 1, population, totals, sampled)
        plausible = totals[np.minimum(*tails) > 0.025]
        assert exact_interval(wrong, sampled, population) == (plausible[0], plausible[-1])


def test_the_random_order_is_even_and_other_pairs_do_not_disturb_it():
    ids = np.arange(1, 41)
    firsts = np.bincount([shuffled(ids, seed * 2**40)[0] for seed in range(4000)])
    assert firsts.min() > 65
    assert firsts.max() < 135
    assert [id for id in ids[shuffled(ids, 7)] if id % 2] == ids[::2][shuffled(ids[::2], 7)].tolist()


def test_without_a_sample_anything_may_be_left_and_after_a_whole_review_nothing():
    doubt, first, none = np.full(50, 0.2), np.arange(50) < 10, np.zeros(50, bool)
    assert wrong_left(doubt, first, first, none) == Left(8, 0, 40)
    assert wrong_left(doubt, ~none, first, first) == Left(0, 0, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("flipped", "accuracy"), [(0.1, 0.95), (0.3, 0.5)])
def test_the_interval_covers_the_truth_and_is_no_wider_than_the_samples_own(flipped, accuracy):
    world = Invented(600, flipped=flipped).add_votes("judge", accuracy)
    evidence, truths = world.evidence(), world.truth_codes
    trials = [trial(evidence, truths, 150, seed * 2**40, step=75) for seed in range(100)]
    assert np.mean([each.is_covered for each in trials]) >= 0.93
    assert all(each.width <= each.plain_width for each in trials)
    if accuracy > 0.5:
        assert sum(each.width for each in trials) < 0.75 * sum(each.plain_width for each in trials)


def test_the_interval_holds_even_if_reviewers_skip_exactly_the_wrong_labels():
    is_wrong, sampled = np.arange(1000) % 5 == 0, np.arange(1000) < 100
    reviewed = sampled & ~is_wrong
    left = wrong_left(np.full(1000, 0.1), reviewed, is_wrong & reviewed, sampled)
    assert left.low == 0 and left.high >= 200
