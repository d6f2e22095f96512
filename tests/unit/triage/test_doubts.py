"""Each kind of evidence finds wrong labels by itself, and none is made up."""

import numpy as np
import pytest
from msgspec import structs

from preflab.audit.data import Options
from preflab.audit.run import examine
from preflab.audit.triage import gather
from preflab.model.judgment import Advice, Judgment, Tier, Verdict
from preflab.triage.doubts import against, learn, useful_sources
from preflab.triage.labels import Review
from tests.unit.audit.invented import case
from tests.unit.triage.invented import Invented


def with_scores(world, metadata_of, noise=0.7):
    for each, truth in zip(world.cases, world.truths, strict=True):
        a, b = (world.rng.gauss(2 * (truth is side), noise) for side in (Verdict.A, Verdict.B))
        each.pair = structs.replace(each.pair, metadata=metadata_of(a, b))
    return world


@pytest.mark.parametrize(
    ("source", "make"),
    [
        ("answers", lambda: Invented(8, answers=12)),
        ("models", lambda: Invented(400, models=8)),
        ("judges", lambda: Invented(400).add_votes("good", 0.97)),
        ("judges", lambda: Invented(400).add_votes("contrary", 0.03)),
        ("scores", lambda: with_scores(Invented(400), lambda a, b: {"Reward_A": str(a), "Reward_B": b})),
        (
            "scores",
            lambda: with_scores(Invented(400), lambda a, b: {"candidate_a": {"score": a}, "candidate_b": {"score": b}}),
        ),
    ],
)
def test_one_kind_of_evidence_is_enough(source, make):
    world = make()
    evidence = world.evidence()
    assert world.found() > 0.6
    assert list(useful_sources(evidence)) == [source]
    assert against(evidence, evidence.log_odds.argmax())[0].endswith("the other answer.")


def test_a_chosen_answer_with_the_lower_score_is_doubted():
    """The chosen answer is the second in a pair that was withdrawn, and imported again with its sides swapped."""
    labels = [Judgment(Verdict.A if number % 2 else Verdict.B, source=1) for number in range(61)]
    cases = [case(n, f"Question {n}", verdicts=[labels[n]], chosen_first=True, source=1) for n in range(1, 61)]
    for each in cases:
        metadata = {"score_chosen": 2 if each.id == 7 else 5 + each.id % 3, "score_rejected": 4}
        each.pair = structs.replace(each.pair, metadata=metadata)
    evidence = gather(cases)[0]
    assert evidence.ids[evidence.log_odds.argmax()] == 7


def test_a_good_judge_is_not_outvoted_by_a_dozen_that_guess():
    world = Invented(500).add_votes("good", 0.97)
    for number in range(12):
        world.add_votes(f"guesser {number}", 0.5)
    assert world.found() > 0.65


@pytest.mark.parametrize("advice", Advice)
def test_advice_is_evidence_against_a_models_label_and_no_part_of_it(advice):
    world = Invented(300)
    for each in world.cases:
        each.judgments = [structs.replace(each.judgments[0], tier=Tier.MODEL)]
    world.add_votes("good", 0.97, advice=advice)
    assert list(useful_sources(world.evidence())) == ["judges"]
    assert world.found() > 0.6


def test_a_majority_of_careless_voters_is_doubted_where_a_careful_one_differs():
    world = Invented(600, flipped=0, models=6)
    for each in world.cases:
        each.judgments = []
    for name, accuracy in (("careful", 0.97), ("careless", 0.6), ("hasty", 0.6)):
        world.add_votes(name, accuracy, Tier.IMPORTED)
    world.wrong = {row for row, each in enumerate(world.cases) if each.outcome().winner is not world.truths[row]}
    assert "votes" in useful_sources(world.evidence())
    assert world.found() > 0.85


@pytest.mark.parametrize("seed", range(4))
def test_no_label_vouches_for_itself_nor_does_its_copy_or_its_source(seed):
    """Each answer has a model of its own, each pair is there twice, and a judge repeats every label."""
    world = Invented(200, seed=seed)
    for each in world.cases:
        sides = {side: structs.replace(getattr(each.pair, side), model=f"{side}{each.id}") for side in "ab"}
        each.pair = structs.replace(each.pair, **sides)
        each.judgments.append(Judgment(each.judgments[0].verdict, Tier.MODEL, "the labeller"))
    copies = [structs.replace(each, id=each.id + 200) for each in world.cases]
    evidence = gather(world.cases + copies)[0]
    assert useful_sources(evidence) == {}
    assert learn(evidence, evidence.reviews).mean() > 0.08


def test_a_tie_is_doubted_where_one_answer_is_far_better_and_so_is_a_winner_over_its_own_text():
    world = Invented(6, answers=8, flipped=0)
    best_against_worst, neighbours = world.cases[6], [world.cases[row] for row in range(28, 168, 28)]
    for each in (best_against_worst, *neighbours):
        each.judgments = [Judgment(Verdict.TIE)]
    world.cases.append(case(1000, a="Same.", b="Same."))
    assert np.argsort(-world.doubts())[:2].tolist() in ([6, 168], [168, 6])


def test_verdicts_show_a_bias_that_the_labels_alone_cannot():
    """The labeller leans to the first answer, so a label for the second is always right."""
    world = Invented(400, flipped=0)
    for each, truth in zip(world.cases, world.truths, strict=True):
        each.judgments = [Judgment(Verdict.A if world.rng.random() < 0.5 else truth)]
    evidence = world.evidence()
    reviews = np.where(np.arange(400) < 80, world.truth_codes, Review.NONE)
    before, after = learn(evidence, evidence.reviews)[80:], learn(evidence, reviews)[80:]
    first = evidence.labels[80:] == 0
    assert before[first].mean() == pytest.approx(before[~first].mean(), abs=0.02)
    assert after[first].mean() > 2 * after[~first].mean()


def test_suspect_labels_are_those_with_a_doubt_over_a_third():
    world = Invented(8, answers=12)
    flagged = examine("", world.cases, Options())[1]["suspect_label"]
    assert flagged == (np.flatnonzero(world.doubts() > 1 / 3) + 1).tolist()
    assert len({id - 1 for id in flagged} & world.wrong) > 0.5 * len(world.wrong)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "cases",
    [
        [case()],
        [case(verdicts=["tie"]), case(2, a="", b="", verdicts=["tie"])],
        [case(verdicts=["a"] * 900 + ["b"] * 300), case(2, verdicts=["b", "b", "abstain"])],
        [
            structs.replace(each, pair=structs.replace(each.pair, metadata={"score_a": a, "score_b": b}))
            for number, (a, b) in enumerate([(1e308, 0), (-1e308, 1e308), ("nan", 1), (None, {}), (10**400, 1), (0, 1)])
            for each in [case(number + 1, f"Question {number}")]
        ],
    ],
)
def test_odd_datasets_have_finite_doubts(cases):
    evidence = gather(cases)[0]
    for reviews in (evidence.reviews, np.ones(len(cases), int)):
        doubts = learn(evidence, reviews)
        assert ((doubts > 0) & (doubts < 1)).sum() == len(cases)
