"""Each demonstration shows what its words claim, and agrees with the arithmetic where there is any."""

from functools import cache
from math import log

import pytest
from pytest import approx

from preflab.failures import demonstrations
from preflab.failures.catalogue import built_in
from preflab.model.errors import NotFound

frames_of = cache(demonstrations.frames_of)


def lines(id):
    return [line.points for line in frames_of(id).frames[-1].lines]


def test_forced_ties_give_the_first_model_a_lead_that_it_does_not_have():
    forced, kept = lines("forced-ties")
    assert [point.y for point in forced] == approx([log((1 + point.x) / (1 - point.x)) for point in forced], abs=0.12)
    assert all(point.low < 0 < point.high for point in kept)


def test_leaks_flatter_the_test_and_the_audit_finds_each_one():
    whole, cleaned = lines("leaking-prompts")
    assert whole[-1].low > whole[0].high + 0.2
    assert all(point.low < whole[0].y < point.high for point in cleaned)
    assert "flags 0 leaks" in frames_of("leaking-prompts").frames[0].sentence
    assert "flags 240 leaks" in frames_of("leaking-prompts").frames[-1].sentence


def test_kappa_falls_while_agreement_stays():
    kappa, raw = lines("kappa-paradox")
    agreement = 0.95**2 + 0.05**2
    firsts = [point.x * 0.95 + (1 - point.x) * 0.05 for point in kappa]
    chances = [first**2 + (1 - first) ** 2 for first in firsts]
    assert [point.y for point in raw] == approx([agreement] * len(raw), abs=0.01)
    assert [point.y for point in kappa] == approx([(agreement - c) / (1 - c) for c in chances], abs=0.07)


def test_a_fair_shuffle_left_unaligned_looks_like_chance():
    by_side, by_answer = lines("unaligned-sides")
    half = by_side[frames_of("unaligned-sides").telling]
    assert half.x == 0.5
    assert half.low < 0 < half.high
    assert all(point.y > 0.8 for point in by_answer)


def test_a_model_of_biased_labels_prefers_the_longer_wrong_answer():
    shorter, longer = lines("length-bias")
    assert shorter[0].low > 0.9
    assert shorter[-1].high < 0.1
    assert all(point.y > 0.9 for point in longer)


def test_the_best_margin_is_the_log_odds_over_beta_and_the_floor_is_the_entropy():
    for frame in frames_of("dpo-beta").frames:
        assert frame.lines[0].dot.x == approx(log(9) / float(frame.label))
    clean, *noisy = frames_of("dpo-noise").frames
    assert clean.lines[0].dot is None
    for frame in noisy:
        flipped, line = float(frame.label[:-1]) / 100, frame.lines[0]
        entropy = -flipped * log(flipped) - (1 - flipped) * log(1 - flipped)
        assert line.dot[:2] == approx((log((1 - flipped) / flipped) / 0.1, entropy), abs=1e-4)
        assert min(point.y for point in line.points) == approx(entropy, abs=1e-3)


@pytest.mark.parametrize("id", [demonstration.id for demonstration in built_in().demonstrations])
def test_every_estimate_is_inside_its_axes(id):
    made = frames_of(id)
    dots = [line.dot for frame in made.frames for line in frame.lines if line.dot]
    assert len(made.frames) >= 8
    assert all(0 <= made.x.share(dot.x) <= 1 and 0 <= made.y.share(dot.y) <= 1 for dot in dots)


def test_only_listed_demonstrations_are_imported():
    with pytest.raises(NotFound):
        demonstrations.slider("chart")
