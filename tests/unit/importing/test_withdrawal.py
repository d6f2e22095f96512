"""What a source says stays with that source, so that withdrawing it undoes it."""

import json

import pytest

from preflab import policy, staging
from preflab.importing import repair
from preflab.importing.commit import withdrawal
from preflab.model.dataset import Origin, SourceState
from preflab.model.errors import NotFound, PreflabError
from preflab.model.judgment import Judgment, Tier, Verdict
from preflab.model.rows import ParsedRow, packed
from preflab.personal_data import erasure
from preflab.review import gold, guideline, restriction
from preflab.store import sources, statements
from preflab.store.gold import Gold
from preflab.store.pair_writer import PairWriter
from tests.factories import entry, stored, take_rows
from tests.reviewer import Reviewer
from tests.unit.importing.files import PNG, RECORD, TRL, numbered, verdicts

pytestmark = pytest.mark.both_databases

RANKING = {"prompt": "Best?", "responses": ["x", "y", "z"], "ranks": [1, 2, 3], "annotator": "ada"}
VOTE = {"prompt": "2+3?", "a": "5", "b": "6", "winner": "a"}


@pytest.fixture
def withdraw(cli):
    return lambda report, *flags, **status: cli("withdraw", "d", report.source, "--json", *flags, **status)


@pytest.fixture
def everything(cli, workspace):
    def look():
        settings = cli("configure", "d", "--json")
        return stored(workspace, "d"), settings["criteria"], settings["ask_reason"]

    return look


@pytest.mark.parametrize(
    "later",
    [
        [row | {"split": "test"} for row in numbered(15)],
        [row | {"restricted": True} for row in numbered(15)],
        [row | {"topic": "sums"} for row in numbered(15)],
        [row | {"criterion": "safety"} for row in numbered(15)],
        [row | {"chosen": row["rejected"], "rejected": row["chosen"]} for row in numbered(15)],
        [RANKING | {"responses": ["x", "y", "w"]}],
        [RECORD],
    ],
)
def test_a_withdrawal_undoes_an_import_and_an_undo_the_withdrawal(take, withdraw, everything, later):
    take(numbered(40))
    take(RANKING)
    before = everything()
    second = take(later)
    after = everything()
    withdraw(second)
    assert everything() == before
    withdraw(second, "--undo")
    assert everything() == after


def test_it_reports_first_what_it_then_does(take, withdraw, workspace, cli):
    take([*numbered(3), TRL | {"id": "twin"}, VOTE | {"chosen": "x", "rejected": "y"}])
    rows = numbered(4)
    flipped = rows[2] | {"chosen": rows[2]["rejected"], "rejected": rows[2]["chosen"]}
    second = take(
        [rows[0] | {"split": "test"}, rows[1] | {"restricted": True}, flipped, rows[3], TRL | {"restricted": 1}]
    )
    one, two, three, twin = [case.id for case in stored(workspace, "d")][:4]
    said = cli("withdraw", "d", second.source, "--dry-run")
    assert f"From test to no split: 1 pair ({one})." in said
    assert len(stored(workspace, "d")) == 7
    done = withdraw(second)
    assert (done["pairs"], done["outcome_changes"], done["exportable"]) == (2, [three], [two, three, twin])
    assert done["split_changes"] == [{"pair_id": one, "before": "test", "after": None}]
    assert "already" in withdraw(second, status=2)["error"]
    assert withdraw(second, "--undo")["pairs"] == 2
    assert "not withdrawn" in withdraw(second, "--undo", status=2)["error"]


def test_the_earliest_live_split_wins_and_any_live_restriction_holds(take, withdraw, workspace):
    def fields():
        (case,) = stored(workspace, "d")
        return case.split, case.restricted, case.pair.metadata

    first = take(TRL | {"by": 1})
    second = take(TRL | {"by": 2, "split": "test", "restricted": True})
    third = take(TRL | {"by": 3, "split": "train", "restricted": True})
    assert fields() == ("test", True, {"by": 1})
    withdraw(second)
    assert fields() == ("train", True, {"by": 1})
    withdraw(first)
    assert fields() == ("train", True, {"by": 3})
    withdraw(first, "--undo")
    withdraw(third)
    assert fields() == (None, False, {"by": 1})


def test_assigned_splits_and_a_persons_restriction_outlast_their_source(take, withdraw, workspace, cli):
    def fields():
        return [(case.id, case.split, case.restricted) for case in stored(workspace, "d")]

    first = take(numbered(40))
    cli("split", "d")
    restriction.set_restricted(workspace, "d", stored(workspace, "d")[0].id, True)
    before = fields()
    withdraw(first)
    assert take([row | {"split": "train"} for row in numbered(40)]).pairs == 40
    assert fields() == before


def test_a_persons_restriction_and_exclusion_hold_for_the_same_content_under_new_ids(
    take, withdraw, workspace, cli, tmp_path
):
    def withheld():
        return cli("export", "d", "--format", "trl", "--out", tmp_path / "out.jsonl", "--json")["withheld"]

    first = take(numbered(3))
    restricted, excluded, _ = stored(workspace, "d")
    restriction.set_restricted(workspace, "d", restricted.id, True)
    cli("exclude", "d", "--pair", excluded.id, "--yes")
    withdraw(first)
    assert take([row | {"id": f"new-{number}"} for number, row in enumerate(numbered(3))]).pairs == 3
    assert withheld() == {"restricted_twin": 1, "excluded": 1}
    assert cli("exclude", "d", "--exclusion", 1, "--undo", "--yes", "--json")["pairs"] == 1
    assert withheld() == {"restricted_twin": 1}
    withdraw(first, "--undo")
    restriction.set_restricted(workspace, "d", restricted.id, False)
    assert withdraw(first)["exportable"] == []
    assert withheld() == {}


def test_a_split_that_was_imported_before_the_assignment_wins_again_after_an_undo(take, withdraw, workspace, cli):
    take(numbered(40))
    held_out = take([row | {"split": "benchmark"} for row in numbered(2)])
    withdraw(held_out)
    cli("split", "d")
    assert len(withdraw(held_out, "--undo")["split_changes"]) == 2
    assert cli("status", "d", "--json")["splits"]["benchmark"] == 2


def test_an_owner_lifts_what_sources_have_said_but_not_what_they_say_later(take, workspace):
    take(TRL | {"restricted": True})
    restriction.set_restricted(workspace, "d", stored(workspace, "d")[0].id, False)
    take(TRL | {"topic": "sums"})
    assert not stored(workspace, "d")[0].restricted
    take(TRL | {"restricted": "yes"})
    assert stored(workspace, "d")[0].restricted


def test_a_pair_is_ranked_as_its_earliest_live_source_says(take, withdraw, workspace):
    def lineups():
        found = {}
        for case in stored(workspace, "d"):
            found.setdefault(case.lineup, []).append(case)
        assert all(lineup in (None, cases[0].id) for lineup, cases in found.items())
        return sorted(" ".join(case.pair.a.content + case.pair.b.content for case in cases) for cases in found.values())

    first = take(RANKING)
    take(RANKING | {"responses": ["x", "y", "w"]})
    assert lineups() == ["xw yw", "xy xz yz"]
    withdraw(first)
    assert lineups() == ["xy xw yw"]
    withdraw(first, "--undo")
    assert lineups() == ["xw yw", "xy xz yz"]


def test_files_go_with_the_source_that_supplied_them(take, withdraw, workspace, write, everything):
    take(RECORD)
    before = everything()
    with_files = take(RECORD, assets=write(PNG, "art/red.png").parent)
    assert stored(workspace, "d")[0].pair.a.asset.sha256
    withdraw(with_files)
    assert everything() == before


def test_settings_that_an_owner_has_stated_stay(take, withdraw, workspace, everything):
    take(TRL)
    records, safety = take(RECORD), take(TRL | {"criterion": "safety"})
    guideline.revise(workspace, "d", text="Be fair.")
    assert withdraw(safety, "--dry-run")["settings"] == {"criteria": ["overall"]}
    guideline.revise(workspace, "d", criteria=["safety", "style"])
    guideline.configure(workspace, "d", asks_reason=True)
    assert withdraw(safety)["settings"] == withdraw(records)["settings"] == {}
    assert everything()[1:] == (["safety", "style"], True)


@pytest.mark.parametrize("rows", [[TRL], [VOTE, VOTE], [RANKING]])
def test_an_undo_after_the_file_was_imported_again_doubles_nothing(take, withdraw, workspace, cli, rows):
    first = take(rows)
    before = list(map(verdicts, stored(workspace, "d")))
    withdraw(first)
    take(rows)
    assert withdraw(first, "--undo")["pairs"] == 0
    assert list(map(verdicts, stored(workspace, "d"))) == before
    assert cli("status", "d", "--json")["judgments"] == sum(map(len, before))


def test_repairs_go_and_come_back_with_their_import(take, withdraw, workspace):
    first = take([TRL, TRL | {"chosen": True}])
    (held,) = repair.waiting(workspace, "d", next(iter(repair.reasons(workspace, "d"))), 1)
    mended = repair.resubmit(workspace, "d", held.id, json.dumps(TRL | {"chosen": "True"}))
    assert withdraw(first)["repairs"] == [mended.id]
    with pytest.raises(PreflabError, match="withdrawn import"):
        withdrawal.withdraw(workspace, "d", mended.id, undo=True)
    assert withdraw(first, "--undo")["pairs"] == len(stored(workspace, "d")) == 2
    withdrawal.withdraw(workspace, "d", mended.id)
    repair.resubmit(workspace, "d", held.id, json.dumps(TRL | {"chosen": "Yes"}))
    with pytest.raises(PreflabError, match="repaired anew"):
        withdrawal.withdraw(workspace, "d", mended.id, undo=True)
    with pytest.raises(NotFound):
        withdrawal.withdraw(workspace, "d", 99)


def test_nothing_leaves_between_a_publication_and_its_settling(take, workspace, cli, monkeypatch, tmp_path):
    take(numbered(3))
    with monkeypatch.context() as killed:
        killed.setattr(staging, "_settle", lambda *args: None)
        take([row | {"restricted": True} for row in numbered(2)])
        assert not any(case.restricted for case in stored(workspace, "d"))
    assert cli("export", "d", "--format", "trl", "--out", tmp_path / "out.jsonl", "--json")["written"] == 1


def test_a_pair_that_is_added_during_a_failed_import_stays(take, workspace):
    def rows():
        yield [ParsedRow(1, [entry(1)]), ParsedRow(2, [entry(2)])]
        with workspace.write() as connection:
            source = sources.create(connection, dataset, Origin("desk", 0, "", "", {}), SourceState.LIVE)
            PairWriter(connection, source).add(connection, packed([ParsedRow(1, [entry(3)])]))
        yield [ParsedRow(3, [entry(4)])]
        raise PreflabError("The file is cut short.")

    take(TRL)
    dataset = policy.dataset(workspace, "d")
    with pytest.raises(PreflabError, match="cut short"):
        take_rows(workspace, "d", Origin("rows.jsonl", 0, "", "trl", {}), rows())
    assert [case.pair for case in stored(workspace, "d")][1:] == [entry(3).pair]
    with workspace.read() as connection:
        assert list(statements.records(connection, range(10))) == [case.id for case in stored(workspace, "d")]


def test_status_counts_what_is_in_sight(take, withdraw, cli):
    first = take([*numbered(3), TRL | {"chosen": True}], name="first.jsonl")
    take([VOTE, VOTE | {"winner": "b"}], split="test")
    found = cli("status", "d", "--json")
    assert (found["pairs"], found["judgments"], found["quarantined"]) == (4, 5, 1)
    assert ({k: n for k, n in found["outcomes"].items() if n}, found["splits"]) == (
        {"decided": 3, "disputed": 1},
        {"unassigned": 3, "test": 1},
    )
    withdraw(first)
    assert "1 pair, 2 judgments, 0 quarantined" in (said := cli("status", "d"))
    assert f"Source {first.source}: first.jsonl, 4 rows, withdrawn" in said


def test_an_abstention_that_goes_changes_no_outcome(take, withdraw):
    take({key: VOTE[key] for key in ("prompt", "a", "b")})
    assert withdraw(take(VOTE | {"winner": "abstain"}))["outcome_changes"] == []


@pytest.mark.parametrize("row", [TRL, VOTE | {"annotator": "ada"}])
def test_only_unnamed_votes_can_be_further_peoples(take, withdraw, workspace, row):
    first = take(row)
    withdraw(first)
    take(row, repeats="new")
    withdraw(first, "--undo")
    assert list(map(verdicts, stored(workspace, "d"))) == [["a"]]


def test_an_erased_row_does_not_take_on_what_another_source_says(take, withdraw, workspace, write):
    row, art = TRL | {"images": ["red.png"]}, write(PNG, "art/red.png").parent
    first = take(row | {"topic": "sums"}, assets=art)
    take(row | {"topic": "Vantablack"})
    before = stored(workspace, "d")
    erasure.erase(workspace, "d", "Vantablack")
    assert stored(workspace, "d") == before
    withdraw(first)
    (case,) = stored(workspace, "d")
    assert (case.pair.metadata, case.pair.assets[0].sha256) == (None, None)


def test_an_erased_row_keeps_the_files_that_its_pair_shows(take, withdraw, workspace, write, everything):
    row = TRL | {"images": ["red.png"]}
    take(row)
    second = take(row | {"topic": "Vantablack"}, assets=write(PNG, "art/red.png").parent)
    before = everything()
    erasure.erase(workspace, "d", "Vantablack")
    withdraw(second)
    assert not stored(workspace, "d")[0].pair.assets[0].sha256
    withdraw(second, "--undo")
    assert everything() == before


@pytest.fixture
def regrouped(take, withdraw, workspace):
    """A reviewer, their card and their ranking of x, y and z. Afterwards, x and y came to be ranked with w."""
    first = take(RANKING)
    take(RANKING | {"responses": ["x", "y", "w"]})
    reviewer = Reviewer.named(workspace, "Rae", "d")
    card = reviewer.prefetch()[0]
    ranking = reviewer.judge(card, [1, 2, 3])
    withdraw(first)
    return reviewer, card, ranking, lambda: withdraw(first, "--undo")


def test_a_ranking_is_undone_whole_after_its_pairs_were_regrouped(regrouped, workspace):
    reviewer, card, ranking, bring_back = regrouped
    reviewer.post(card, "undo", target=ranking)
    assert reviewer.save() == {}
    bring_back()
    assert [j.retracted for case in stored(workspace, "d") for j in case.judgments if j.account] == [True] * 3


def test_a_late_restriction_marks_no_pair_that_was_not_on_the_screen(regrouped, workspace):
    reviewer, card, *_ = regrouped
    entry_id = reviewer.post(card, "restrict", restricted=True)
    assert "withdrawn" in reviewer.save()[entry_id]
    assert not any(case.restricted for case in stored(workspace, "d"))


def test_a_gold_pair_stays_alone_when_it_passes_to_a_ranking(take, withdraw, workspace):
    first = take({"prompt": RANKING["prompt"], "a": "x", "b": "y"})
    pair_id = stored(workspace, "d")[0].id
    gold.designate(workspace, "d", Gold(pair_id, {"overall": Verdict.A}, "It is shorter.", calibration=True))
    take(RANKING)
    withdraw(first)
    dealt = Reviewer.named(workspace, "Rae", "d").prefetch()
    assert [(card["id"] == pair_id, card["purpose"]) for card in dealt] == [(True, "calibrate"), (False, "rank")]


def test_statuses_follow_a_setting_that_changes_during_an_import(take, workspace, cli):
    def rows():
        reviewed = [Judgment(Verdict.A, Tier.REVIEWER, "ada")]
        yield [ParsedRow(1, [entry(1, judgments=reviewed)])]
        guideline.configure(workspace, "d", overlap=2)
        yield [ParsedRow(2, [entry(2, judgments=reviewed)])]

    take(TRL)
    take_rows(workspace, "d", Origin("rows.jsonl", 0, "", "judgments", {}), rows())
    assert cli("status", "d", "--json")["outcomes"]["pending"] == 2


def test_a_pair_that_stops_being_a_restricted_ones_twin_is_reported(take, withdraw, workspace, write):
    art, rows = write(PNG, "art/red.png").parent, [TRL | {"images": [name]} for name in ("red.png", "copy.png")]
    write(PNG, "art/copy.png")
    take(rows[0], assets=art)
    take(rows[1] | {"restricted": True})
    with_file = take(rows[1], assets=art)
    assert withdraw(with_file)["exportable"] == [stored(workspace, "d")[0].id]
