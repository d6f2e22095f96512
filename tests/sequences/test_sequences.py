"""Owners and reviewers act in any order, through the functions that commands and routes call.

To add a feature, write a rule that does it to `self.app` and notes it in `self.model`. The invariants then compare the
two after every step. A failure prints its steps as Python, which can be pasted into a test.
"""

from collections import Counter
from functools import wraps
from unittest.mock import patch

import hypothesis
import pyarrow.parquet
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule, run_state_machine_as_test

from preflab import policy
from preflab.audit import assignment, exclusion, setting_aside, triage
from preflab.backup.restoring import restore
from preflab.backup.saving import back_up
from preflab.importing.commit import withdrawal
from preflab.importing.commit.versus import versus
from preflab.judges import acceptance, runs
from preflab.judges.asking import Request
from preflab.model.errors import CheckFailed, PreflabError
from preflab.model.judgment import Verdict
from preflab.personal_data import erasure
from preflab.personal_data.plan import Place
from preflab.personal_data.planner import make_plan
from preflab.release import verification, writer
from preflab.review import gold, guideline, restriction
from preflab.store import guidelines
from preflab.store.gold import Gold
from preflab.store.selections import Selection
from preflab.store.workspace import Workspace
from preflab.triage.report import report as triage_report
from tests.endpoint import Endpoint, verdict
from tests.sequences.app import NAME, OWNER, OWNERS, REVIEWERS, on_screen, rows_of
from tests.sequences.files import CORRECTIONS, CRITERIA, PROMPTS, TOPICS, File, files, implied, ranks
from tests.sequences.invariants import Invariants, assert_blind
from tests.sequences.model import ADJUDICATION, JUDGE, MODEL, REVIEWER, Vote

places = st.integers(0, 23)  # in whatever there is to choose from by then
answers = st.sampled_from(["left", "right", "tie", "abstain"])
repeats = st.sampled_from([None, "same", "new"])
with_pairs = precondition(lambda self: self.model.keys())


def once(step):
    """For a costly rule, on which Hypothesis could otherwise spend half the time."""

    @wraps(step)
    def noted(self, **arguments):
        self.taken.add(step)
        step(self, **arguments)

    return precondition(lambda self: step not in self.taken)(noted)


def pick(things, place):
    return list(things)[place % len(things)]


class Sequences(Invariants):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.saved = []  # the desk's entries: who, their card, and the entry's ID
        self.releases, self.taken, self.has_triage = [], set(), False
        self.known = {}  # the key of each pair ID, withdrawn ones too

    def pair(self, place):
        key = pick(self.model.keys(), place)
        return key, self.app.cases()[key]

    # Sources

    @initialize(first=files, second=files)
    def begin(self, first, second):
        self.import_file(first, None, False)
        self.import_file(second, "same", False)

    @rule(file=files, repeats=repeats, row_by_row=st.booleans())
    def import_file(self, file, repeats, row_by_row):
        options = {"repeats": repeats, "model_labelled": file.model_labelled}
        if repeats is None and self.model.must_ask(file):
            with pytest.raises(PreflabError, check=lambda error: error.code == "repeated_votes"):
                self.app.take(file.text(), row_by_row, **options)
            return
        refused = self.model.admitted(file)[1]
        had_read, report = self.model.has_read(file), self.app.take(file.text(), row_by_row, **options)
        assert had_read == (report.source in [source.id for source in self.model.sources])
        assert had_read or report.quarantined == refused
        self.model.add(report.source, file, repeats)
        self.known |= {case.id: key for key, case in self.app.cases().items()}

    @rule(place=places, rows=st.slices(5), repeats=repeats, row_by_row=st.booleans())
    def import_some_rows_again(self, place, rows, repeats, row_by_row):
        earlier = pick([source.file for source in self.model.sources if source.file], place)
        self.import_file(File(earlier.rows[rows] or earlier.rows, earlier.model_labelled), repeats, row_by_row)

    @rule(file=files, repeats=st.sampled_from(["same", "new"]))
    def import_and_withdraw(self, file, repeats):
        if not self.model.has_read(file):
            before = self.app.export(), self.app.settings(), self.app.cases()
            self.import_file(file, repeats, False)
            self.withdraw_or_undo(len(self.model.sources) - 1)
            assert (self.app.export(), self.app.settings(), self.app.cases()) == before

    @rule(models=st.integers(2, 3))
    @once
    def compare_outputs_and_withdraw(self, models):
        before = self.app.export(), self.app.settings(), self.app.cases()
        paths = [self.app.path(".jsonl") for _ in range(models)]
        for number, path in enumerate(paths):
            path.write_text(File([{"prompt": prompt, "output": f"shade {number}"} for prompt in PROMPTS]).text())
        report = versus(self.app.workspace, paths, NAME)
        assert report.pairs == len(PROMPTS) * models * (models - 1) // 2
        withdrawal.withdraw(self.app.workspace, NAME, report.source)
        assert (self.app.export(), self.app.settings(), self.app.cases()) == before

    @precondition(lambda self: self.model.may_leave())
    @rule()
    @once
    def import_an_export_and_withdraw(self):
        before = self.app.export(), self.app.settings()
        report = self.app.take(before[0])
        assert (report.pairs, report.judgments, self.app.pairs()) == (0, 0, self.model.pairs())
        withdrawal.withdraw(self.app.workspace, NAME, report.source)
        assert (self.app.export(), self.app.settings()) == before

    @rule(place=places)
    def withdraw_or_undo(self, place):
        source, model = pick(self.model.sources, place), self.model
        call = (self.app.workspace, NAME, source.id, not source.live)
        old_cases, old, old_leaving, old_criteria = self.app.cases(), model.pairs(), model.may_train(), model.criteria()
        said = withdrawal.preview(*call)
        assert self.app.cases() == old_cases
        assert withdrawal.withdraw(*call) == said
        source.live = not source.live

        cases, new, leaving = self.app.cases(), model.pairs(), model.may_train()
        staying = {case.id: key for key, case in cases.items() if key in old and key in new}
        assert said.pairs == len(old.keys() ^ new.keys())
        assert {change.pair_id: (change.before, change.after) for change in said.split_changes} == {
            id: (old[key].split, new[key].split) for id, key in staying.items() if old[key].split != new[key].split
        }
        assert said.outcome_changes == [
            id for id, key in staying.items() if _outcomes(old_cases[key]) != _outcomes(cases[key])
        ]
        assert said.exportable == [
            id
            for id, key in staying.items()
            if key in leaving and (key not in old_leaving or new[key].winners.keys() - old[key].winners.keys())
        ]
        assert said.settings.get("criteria") == (None if model.criteria() == old_criteria else model.criteria())

    @precondition(lambda self: len(self.model.live()) < len(self.model.sources))
    @rule(place=places)
    def undo_a_withdrawal(self, place):
        self.withdraw_or_undo(pick([n for n, source in enumerate(self.model.sources) if not source.live], place))

    @rule()
    @once
    def reverse_each_source_and_back(self):
        """What an earlier step has spoilt often shows only when a pair passes from one source to another."""
        for place in [*range(min(4, len(self.model.sources)))] * 2:
            self.withdraw_or_undo(place)
            self.the_dataset_holds_what_the_model_does()

    # Models' votes

    @with_pairs
    @rule(rows=st.slices(8), winner=st.sampled_from("ab"), criterion=st.sampled_from(CRITERIA))
    @once
    def import_votes_by_id(self, rows, winner, criterion):
        cases = list(self.app.cases().items())
        cases = cases[rows] or cases
        said = {"winner": winner, "annotator": "scorer", "criterion": criterion}
        file = File([{"pair_id": case.id} | said for _, case in cases])
        report = self.app.take(file.text(), roles={name: (name,) for name in file.rows[0]}, model_labelled=True)
        votes = [(key, Vote(MODEL, "scorer", criterion, getattr(case.pair, winner).content)) for key, case in cases]
        self.model.add_votes(report.source, votes, [criterion])

    @precondition(lambda self: self.model.may_leave())
    @rule(accept=st.booleans())
    @once
    def run_a_judge(self, accept):
        """Without red, it prefers whichever comes first, which is an order flip."""
        with Endpoint(lambda request: verdict("B" if request.candidates[1] == "red" else "A")) as endpoint:
            source = runs.judge(self.app.workspace, NAME, Request(endpoint.url, JUDGE)).run.source
        votes = [
            (key, Vote(MODEL, JUDGE, criterion, "red" if "red" in key.candidates else "abstain"))
            for key in self.model.may_leave()
            for criterion in self.model.criteria()
        ]
        assert len(endpoint.requests) == 2 * len(votes)
        self.model.add_votes(source, votes, [])
        if accept:
            self.accept_the_judge_or_undo()

    @precondition(lambda self: JUDGE in self.model.annotators())
    @rule()
    def accept_the_judge_or_undo(self):
        acceptance.accept(self.app.workspace, NAME, JUDGE, undo=self.model.judge_accepted)
        self.model.judge_accepted ^= True

    # The desk

    def answer(self, name, card, answer, tier, choices):
        entry = self.app.person(name).judge(card, answer)
        self.saved.append((name, card, entry))
        self.model.verdicts += [
            (entry, key, Vote(tier, name, criterion, choice))
            for criterion in card["criteria"]
            for key, choice in choices.items()
        ]

    def compare(self, name, place, answer, tier):
        key, case = self.pair(place)
        (card,) = self.app.deal(name, selection={"pair": case.id}, adjudicate=tier == ADJUDICATION)
        choice = dict(zip(("left", "right"), on_screen(card), strict=True)).get(answer, answer)
        self.answer(name, card, answer, tier, {key: choice})

    @with_pairs
    @rule(name=st.sampled_from(REVIEWERS), place=places, answer=answers)
    def judge(self, name, place, answer):
        self.compare(name, place, answer, REVIEWER)

    @with_pairs
    @rule(place=places, given=st.lists(st.tuples(st.sampled_from(OWNERS), answers), min_size=1, max_size=3))
    def adjudicate(self, place, given):
        for name, answer in given:
            self.compare(name, place, answer, ADJUDICATION)

    @with_pairs
    @rule(name=st.sampled_from(REVIEWERS), ranks=ranks)
    def rank_from_the_queue(self, name, ranks):
        cards = self.app.deal(name)
        for card in cards:
            if all(map(self.model.is_hidden, self.members(card))):
                assert_blind(card)
        if card := next((card for card in cards if card["purpose"] == "rank"), None):
            better = {tuple(sorted(two)): one for two, one in implied(dict(zip(on_screen(card), ranks, strict=True)))}
            self.answer(name, card, ranks, REVIEWER, {key: better[key.candidates] for key in self.members(card)})

    @with_pairs
    @rule(budget=st.integers(1, 4), share=st.sampled_from([0, 0.5]))
    def build_a_triage(self, budget, share):
        try:
            with patch.object(triage.secrets, "randbits", lambda bits: 0):  # so that a sequence can be replayed
                triage.build(self.app.workspace, NAME, budget, share)
            self.has_triage = True
        except PreflabError as error:
            assert error.code in ("no_labels", "criterion_not_asked")

    @precondition(lambda self: self.has_triage)
    @rule(name=st.sampled_from(REVIEWERS), answer=answers)
    def judge_in_triage(self, name, answer):
        before = triage_report(self.app.workspace, NAME)
        for card in self.app.deal(name, triage=True)[:1]:
            assert_blind(card)
            assert card["id"] in {each.pair_id for each in before.queue}
            choice = dict(zip(("left", "right"), on_screen(card), strict=True)).get(answer, answer)
            self.answer(name, card, answer, REVIEWER, {self.known[card["id"]]: choice})
        after = triage_report(self.app.workspace, NAME)
        assert after.left.low <= after.left.estimate <= after.left.high <= after.labelled - after.reviewed

    @with_pairs
    @rule(name=st.sampled_from(REVIEWERS), place=places, side=st.integers(0, 1))
    def correct(self, name, place, side):
        guideline.configure(self.app.workspace, NAME, corrections=True)
        (original, case), person = self.pair(place), self.app.person(name)
        (card,) = self.app.deal(name, selection={"pair": case.id})
        answer = on_screen(card)[side]
        text = next(word for word in CORRECTIONS if word != answer)
        entry = person.correct(card, side, text)
        if refused := person.save():
            assert "erased" in refused[entry]
            assert ((original.prompt, tuple(sorted((text, answer)))), None) in self.model.barred
            return
        ((key, made),) = [(key, made) for key, made in self.app.cases().items() if made.id not in self.known]
        assert (key.prompt, made.pair.a.content, made.pair.b.content) == (original.prompt, text, answer)
        self.known[made.id], self.model.originals[key], self.model.standing[key] = key, original, entry
        self.saved.append((name, card, entry))
        self.model.verdicts += [(entry, key, Vote(REVIEWER, name, criterion, text)) for criterion in card["criteria"]]

    def members(self, card):
        return [key for key, case in self.app.cases().items() if card["id"] in (case.id, case.lineup)]

    @precondition(lambda self: self.saved)
    @rule(place=places)
    def undo_a_verdict(self, place):
        name, card, entry = pick(self.saved[::-1], place)
        self.app.person(name).post(card, "undo", target=entry)
        refused = self.app.person(name).save()
        assert not refused or card["id"] not in self.known, "only the undo of an erased pair's verdict is refused"
        self.model.undo(entry)

    # An owner's decisions

    @rule(criteria=st.none() | st.lists(st.sampled_from(CRITERIA), min_size=1, unique=True), requeue=st.booleans())
    def change_the_guideline(self, criteria, requeue):
        guideline.revise(self.app.workspace, NAME, self.app.settings()["text"] + "Be fair. ", criteria)
        if criteria:
            self.model.owners_criteria = tuple(criteria), len(self.model.sources)
        if requeue:
            guideline.requeue(self.app.workspace, NAME)

    @rule(blind=st.booleans(), overlap=st.integers(1, 3), stop_early=st.booleans(), random_order=st.booleans())
    def configure(self, **settings):
        guideline.configure(self.app.workspace, NAME, **settings)
        for name in ("blind", "overlap", "stop_early"):
            setattr(self.model, name, settings[name])

    @with_pairs
    @rule(place=places)
    def exclude_or_undo(self, place):
        (key, case), before = self.pair(place), self.app.cases()
        call = (self.app.workspace, NAME, Selection(pair=case.id), key in self.model.excluded)
        said = exclusion.preview(*call)
        assert exclusion.exclude(*call) == said
        self.model.excluded ^= {key}
        assert said.pairs == sum(case.excluded != before[key].excluded for key, case in self.app.cases().items())

    @rule(place=places)
    def set_aside_or_undo(self, place):
        if names := sorted({vote.annotator for pair in self.model.pairs().values() for vote in pair.votes} - {None}):
            name, before = pick(names, place), self.app.cases()
            said = setting_aside.set_aside(self.app.workspace, NAME, name, undo=name in self.model.aside)
            self.model.aside ^= {name}
            changed = [key for key, case in self.app.cases().items() if _outcomes(case) != _outcomes(before[key])]
            assert said.outcome_changes == len(changed)

    @with_pairs
    @rule(place=places, verdict=st.sampled_from([Verdict.A, Verdict.B]))
    def make_gold(self, place, verdict):
        if alone := [(key, case) for key, case in self.app.cases().items() if case.lineup is None]:
            (key, case), criterion = pick(alone, place), self.model.criteria()[0]
            gold.designate(self.app.person(OWNER).workspace, NAME, Gold(case.id, {criterion: verdict}, "", False))
            choice = (case.pair.a if verdict is Verdict.A else case.pair.b).content
            self.model.verdicts.append((None, key, Vote(ADJUDICATION, OWNER, criterion, choice)))
            self.model.gold.add(key)

    @with_pairs
    @rule(place=places, on=st.booleans())
    def restrict(self, place, on):
        key, case = self.pair(place)
        restriction.set_restricted(self.app.workspace, NAME, case.id, on)
        self.model.restrict(key, on)

    @with_pairs
    @rule(seed=st.integers(0, 3))
    def split(self, seed):
        """Which split a pair gets is left to the product. That it keeps it is for the model to say."""
        before = self.model.pairs()
        try:
            done = assignment.split(self.app.workspace, NAME, (50, 0, 50), seed)
        except CheckFailed:
            return
        given = {key: case.split for key, case in self.app.cases().items() if case.split and not before[key].split}
        assert done.assigned == len(given) == sum(not pair.split for pair in before.values()) - len(done.withheld)
        self.model.assigned |= {key: (split, len(self.model.sources)) for key, split in given.items()}

    # Erasure

    def erase(self, wanted):
        """Returns the keys of the pairs that the plan listed. The invariants see to it that no other has changed."""
        plan = make_plan(self.app.workspace, NAME, wanted)
        if plan.goes:
            erasure.erase(self.app.workspace, NAME, wanted, shown=plan)
        listed = {item.key for item in plan.goes if item.place in (Place.PAIR, Place.WITHDRAWN)}
        self.model.erase_pairs(keys := {self.known.pop(id) for id in listed})
        return keys

    @with_pairs
    @rule(place=places)
    def erase_a_pair(self, place):
        key, case = self.pair(place)
        twins = {other for other in self.known.values() if other.content == key.content}
        withdrawn = set(self.known.values()).difference(self.model.keys())  # which may go as likely copies
        going = self.model.with_corrections(twins)
        assert going <= self.erase([case.id]) <= going | withdrawn
        self.model.barred |= {(gone.content, None) for gone in going}

    @precondition(lambda self: any(s.topic for source in self.model.sources for s in source.statements))
    @rule(topic=st.sampled_from(TOPICS))
    def erase_a_text(self, topic):
        pairs = self.model.pairs()
        self.model.erase_topic(topic)
        going = self.model.with_corrections(key for key, pair in pairs.items() if pair.topic == topic)
        assert self.erase(topic) & pairs.keys() == going & pairs.keys()
        self.reverse_each_source_and_back()  # which would bring back whatever a hidden row still holds

    # What leaves the workspace

    @rule(limit=st.integers(3, 9))
    def catch_up_with_the_feed(self, limit):
        self.slow_reader.catch_up(limit)
        self.slow_reader.assert_holds(self.app.export())

    @precondition(lambda self: self.model.may_leave())
    @rule(place=places)
    def release(self, place):
        workspace, cases, leaving = self.app.workspace, self.app.cases(), self.model.may_leave()
        with workspace.read() as connection:
            criterion = pick(guidelines.criteria_in_use(connection, policy.dataset(workspace, NAME).id), place)
        request = writer.Request("CC0-1.0", criterion=criterion, justification="The prompts are invented.")
        manifest = writer.make_release(workspace, NAME, request, out := self.app.path())
        self.releases.append(verification.intact(out))
        assert manifest.number == len(self.releases)
        released = {row["pair_id"]: row for row in pyarrow.parquet.read_table(out / "pairs.parquet").to_pylist()}
        assert released.keys() == {cases[key].id for key in leaving}
        for key, pair in leaving.items():
            row = released[cases[key].id]
            winner = row["winner"] and getattr(cases[key].pair, row["winner"]).content
            assert (row["split"], winner) == (pair.split, pair.winners.get(criterion))

    @rule()
    @once
    def back_up_and_restore(self):
        """The sequence goes on in the restored workspace."""
        before = self.app.export(), self.app.settings()
        judged = Counter(self.known[row["pair_id"]] for row in rows_of(before[0]))
        assert judged == {key: pair.votes.total() or 1 for key, pair in self.model.may_leave().items()}
        back_up(self.app.workspace, file := self.app.path(".zip"))
        empty = Workspace.open_locally(*(place := self.app.new_place()))
        restore(empty, file)
        empty.close()
        self.app.open(*place)
        assert (self.app.export(), self.app.settings()) == before
        with pytest.raises(PreflabError, check=lambda error: error.code == "cursor_expired"):
            self.keen_reader.read_page()
        self.follow_the_feed_afresh()


def _outcomes(case):
    found = {criterion: case.outcome(criterion) for criterion in CRITERIA}
    return {criterion: (outcome.status, outcome.winner) for criterion, outcome in found.items()}


def run(seeds, steps, *arguments):
    """Ten sequences for each seed. After ten, Hypothesis mostly varies those it has, and some rules get no turn."""
    # Shrinking a failure takes minutes.
    settings = hypothesis.settings(max_examples=10, stateful_step_count=steps, phases=[hypothesis.Phase.generate])
    for number in range(seeds):
        run_state_machine_as_test(hypothesis.seed(number)(lambda: Sequences(*arguments)), settings=settings)


def test_sequences(_migrated_sqlite):
    run(1, 30, _migrated_sqlite)


@pytest.mark.slow
def test_longer_sequences(_migrated_sqlite):
    run(10, 50, _migrated_sqlite)


@pytest.mark.slow
def test_sequences_on_postgres(postgres):
    run(1, 40, None, postgres)
