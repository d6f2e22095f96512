import random

import evalica
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from preflab.audit.bradley_terry import MODEL_LIMIT, strengths
from preflab.audit.reward_model import fit
from preflab.model.judgment import Judgment, Tier, Verdict
from tests.unit.audit.in_memory import audit_list, reward_scores
from tests.unit.audit.invented import answer, case, words

WINNERS = (evalica.Winner.X, evalica.Winner.Y, evalica.Winner.Draw)


def fitted(games):
    first, second, result = np.array(games).T
    return strengths(
        [str(model) for model in range(max(*first, *second) + 1)], first, second, np.eye(3, dtype=int)[result]
    )


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 2)), max_size=60))
def test_strengths_agree_with_evalica(games):
    games = [game for game in games if game[0] != game[1]] + [(model, model + 1, 2) for model in range(5)]
    first, second, results = zip(*games, strict=True)
    scores = evalica.bradley_terry(first, second, [WINNERS[r] for r in results], tolerance=1e-12, limit=100_000).scores
    expected = np.log(scores) - np.log(scores).mean()
    table, notes = fitted(games)
    assert {int(row.name): row.strength for row in table} == pytest.approx(expected.to_dict(), abs=1e-6)
    assert notes == []


def test_intervals_cover_the_true_strengths():
    rng, truth, covered = np.random.default_rng(0), np.array([-1, -0.3, 0.3, 1]), []
    for _ in range(100):
        first, second = rng.integers(4, size=(2, 300))
        table, _ = fitted(
            list(zip(first, second, (rng.random(300) > expit(truth[first] - truth[second])) * 1, strict=True))
        )
        covered += [row.low <= truth[int(row.name)] <= row.high for row in table]
    assert 0.93 <= np.mean(covered) <= 0.99


def test_many_like_votes_on_few_pairs_do_not_narrow_the_interval():
    table, _ = strengths("xy", np.zeros(4, int), np.ones(4, int), np.array([[100, 0, 0]] * 3 + [[0, 100, 0]]))
    assert table[0].low < 0 < table[0].strength


def test_disconnected_comparisons_are_named_and_centred_apart():
    table, notes = fitted([(0, 1, 0), (0, 1, 0), (0, 1, 1), (2, 3, 2)])
    assert [(row.name, row.group) for row in table] == [("0", 1), ("1", 1), ("2", 2), ("3", 2)]
    assert [row.strength for row in table] == pytest.approx([np.log(2) / 2, -np.log(2) / 2, 0, 0])
    assert len(notes) == 1
    assert "disconnected" in notes[0]


def test_an_undefeated_model_gets_a_finite_strength_and_a_warning():
    table, notes = fitted([(0, 1, 0)] * 50)
    assert (table[0].name, table[0].wins, table[0].losses) == ("0", 50, 0)
    assert 1 < table[0].strength < 5
    assert "never lost" in notes[0]


def test_too_many_models_are_refused_in_words():
    table, notes = fitted([(model, model + 1, 0) for model in range(MODEL_LIMIT)])
    assert table == []
    assert "1,001 models" in notes[0]


def test_model_judges_count_only_where_no_person_voted():
    judge = Judgment(Verdict.B, Tier.MODEL, "judge")
    assert audit_list([case(models="xy", verdicts=["a", judge, judge])]).models[0].name == "x"
    alone = audit_list([case(models="xy", verdicts=[judge])])
    assert alone.models[0].name == "y"
    assert "model judges" in alone.model_notes[-1]


def test_the_fit_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    rows, importance, signs = rng.normal(0.3, 1, (200, 6)), rng.random(200), np.resize([1, -1], 200)
    rows[:, 2] = 0
    expected = LogisticRegression(fit_intercept=False, tol=1e-9).fit(rows * signs[:, None], signs, importance).coef_[0]
    assert fit(sparse.csr_array(rows), importance) == pytest.approx(expected, abs=1e-3)


def test_the_reward_model_learns_words_where_length_says_nothing():
    rng = random.Random(0)
    scores = reward_scores([(words(rng, 20), answer(rng, 2), answer(rng, 0)) for _ in range(300)])
    assert scores.accuracy.value > 0.95
    assert scores.length_only.low < 0.5 < scores.length_only.high


@pytest.mark.parametrize("extra", [(40, 0), (0, 40)])
def test_the_baseline_learns_whether_long_or_short_wins(extra):
    rng = random.Random(0)
    records = [(words(rng, 20), *(words(rng, 10 + more) for more in extra)) for _ in range(60)]
    assert reward_scores(records).length_only.value == 1


def test_copies_of_a_prompt_cannot_be_memorised_across_folds():
    rng = random.Random(0)
    noise = [(words(rng, 30), words(rng, 20), words(rng, 20)) for _ in range(100)]
    scores = reward_scores([(f"{prompt} {copy}", *sides) for prompt, *sides in noise for copy in range(5)])
    assert scores.groups == 100
    assert scores.accuracy.value < 0.65


def test_too_few_pairs_or_a_single_prompt_give_no_model():
    assert reward_scores([]) is None
    assert reward_scores([("same", "good", "bad")] * 50) is None
    assert reward_scores([("same", "good", "bad")] * 50 + [("other", "good", "bad")]).accuracy.value == 1
