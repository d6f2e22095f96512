import json

import pytest
from msgspec import structs

from preflab import api, staging
from preflab.importing.commit.ingest import Ingest
from preflab.model.content import Candidate, Pair, Prompt
from preflab.model.dataset import Origin
from preflab.model.judgment import Judgment, Note, Verdict
from preflab.model.rows import Entry, ParsedRow, packed
from tests.factories import entry, store, stored


def spoilt(number, good, bad, *tags, id=None, **options):
    pair = Pair(Prompt(f"Question {number}"), Candidate(good), Candidate(bad), id)
    return Entry(pair, [Judgment(Verdict.A, note=Note(tags=tags))], True, **options)


@pytest.fixture
def export(cli, tmp_path):
    def withheld(*options, dataset="d", format="trl"):
        return cli("export", dataset, "--format", format, "--out", tmp_path / "out.jsonl", *options, "--json")[
            "withheld"
        ]

    return withheld


@pytest.fixture
def four(workspace):
    """1 has a token, 2 a blank side, 3 both, and 4 neither."""
    entries = [spoilt(1, "Yes<|im_end|>", "No"), spoilt(2, "Yes", " "), spoilt(3, "Yes [INST]", ""), entry(4)]
    return store(workspace, "d", entries)


def log(workspace):
    with workspace.read() as connection:
        return connection.exec_driver_sql("SELECT kind, detail FROM events WHERE kind LIKE 'exclusion%%'").all()


@pytest.mark.both_databases
def test_exclusions_overlap_repeat_and_are_undone_one_by_one(workspace, cli, export, four):
    def exclude(*options):
        done = cli("exclude", "d", *options, "--json")
        return done["found"], done["pairs"], done["outcome_changes"]

    assert exclude("--finding", "template_token", "--dry-run") == (2, 2, 2)
    assert (export(), log(workspace)) == ({}, [])
    assert exclude("--finding", "template_token") == (2, 2, 2)
    assert exclude("--finding", "template_token") == (2, 0, 0)
    assert exclude("--finding", "blank") == (2, 1, 1)
    assert export() == {"excluded": 3}
    assert export(format="records")["excluded"] == 3
    assert exclude("--finding", "template_token", "--undo") == (2, 1, 1)
    assert exclude("--finding", "template_token", "--undo") == (0, 0, 0)
    assert [case.excluded for case in stored(workspace, "d")] == [False, True, True, False]
    (listed,) = cli("exclude", "d", "--json")["exclusions"]
    assert (listed["number"], listed["description"], listed["pairs"]) == (2, "finding blank", 2)
    assert exclude("--pair", 3, "--undo") == (1, 1, 1)
    assert exclude("--exclusion", 2, "--undo") == (1, 1, 1)
    assert export() == {}
    assert [kind for kind, _ in log(workspace)] == ["exclusion"] * 2 + ["exclusion_undone"] * 3


def test_a_later_audit_counts_them_and_new_pairs_wait_for_the_next_exclusion(workspace, cli, export, four):
    cli("exclude", "d", "--finding", "blank")
    store(workspace, "d", [spoilt(5, "Yes", "")])
    assert export() == {"excluded": 2}
    assert cli("exclude", "d", "--finding", "blank", "--dry-run", "--json")["pairs"] == 1
    report = cli("audit", "d", "--json")
    (blank,) = (finding for finding in report["details"] if finding["kind"] == "blank")
    assert (report["findings"]["blank"], blank["excluded"], report["excluded"]) == (3, 2, 2)


def test_an_undo_takes_back_what_the_search_found_then(workspace, cli, export):
    store(workspace, "d", [entry(1, labelled=False), entry(2)])
    assert cli("exclude", "d", "--outcome", "unlabelled", "--json")["outcome_changes"] == 0
    store(workspace, "d", [entry(1)])
    assert export() == {"excluded": 1}
    assert cli("exclude", "d", "--outcome", "unlabelled", "--undo", "--json")["outcome_changes"] == 1
    assert export() == {}


def test_the_same_content_is_withheld_under_any_id_even_once_the_excluded_pair_is_withdrawn(workspace, cli, export):
    first = store(workspace, "d", [spoilt(1, "Yes", "No", "both bad", id="x")])
    store(workspace, "d", [spoilt(1, "Yes", "No", id="y"), entry(2)])
    done = cli("exclude", "d", "--tag", "both bad", "--json")
    assert (done["found"], done["pairs"], done["twins"]) == (1, 2, 1)
    store(workspace, "d", [spoilt(1, "No", "Yes", id="z")])
    assert export() == {"excluded": 3}
    assert cli("withdraw", "d", first.id, "--json")["exportable"] == []
    assert export() == {"excluded": 2}
    cli("withdraw", "d", first.id, "--undo")
    assert export() == {"excluded": 3}


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_a_judgments_file_carries_exclusions(cli, export, four, tmp_path, ending):
    cli("exclude", "d", "--finding", "blank")
    file = tmp_path / f"all.{ending}"
    assert cli("export", "d", "--format", "judgments", "--out", file, "--json")["written"] == 4
    cli("import", file, "--dataset", "copy")
    assert export(dataset="copy") == {"excluded": 2}
    (imported,) = cli("exclude", "copy", "--json")["exclusions"]
    cli("exclude", "copy", "--exclusion", imported["number"], "--undo")
    assert (export(dataset="copy"), export()) == ({}, {"excluded": 2})


def test_what_a_file_excludes_goes_with_its_withdrawal(workspace, cli, export):
    store(workspace, "d", [entry(1)])
    second = store(workspace, "d", [entry(1, excluded=True)])
    assert export() == {"excluded": 1}
    assert cli("withdraw", "d", second.id, "--json")["exportable"] == [1]
    assert export() == {}


@pytest.mark.both_databases
def test_an_import_that_fails_excludes_nothing(workspace, cli, export):
    store(workspace, "d", [entry(1)])
    with pytest.raises(KeyboardInterrupt), staging.import_lock(workspace):
        rows = [ParsedRow(number, [entry(number, excluded=True)]) for number in (1, 2)]
        Ingest(workspace, "d", Origin("cut.jsonl", 0, "0" * 64, "trl", {})).add(packed(rows))
        raise KeyboardInterrupt
    store(workspace, "d", [entry(2)])
    assert (export(), cli("exclude", "d", "--json")) == ({}, {"exclusions": []})


def test_excluding_one_side_ends_a_leak_and_the_card_says_so(workspace, cli, export, tmp_path):
    leaked = [spoilt(1, "Yes", "No", split="train"), spoilt(1, "Aye", "Nay", split="test")]
    other = Entry(
        Pair(Prompt("Name a colour"), Candidate("Red"), Candidate("Dog")), [Judgment(Verdict.A)], split="train"
    )
    store(workspace, "d", [*leaked, other])
    release = ("release", "d", "--license", "MIT", "--out", tmp_path / "release")
    cli(*release, status=1)
    cli("exclude", "d", "--finding", "leakage", "--split", "test")
    assert export("--split", "train") == {"other_split": 1}
    cli(*release)
    card = (tmp_path / "release/README.md").read_text()
    assert "| split test, finding leakage | 1 |" in card
    assert json.loads((tmp_path / "release/withheld.jsonl").read_text()) == {"pair_id": 2, "cause": "excluded"}


def test_the_words_of_a_search_are_stored_nowhere(workspace, cli):
    named = structs.replace(entry(1).pair, metadata={"customer": "Zebedee"})
    store(workspace, "d", [Entry(named, [Judgment(Verdict.A, annotator="Zebedee", note=Note(tags=("Zebedee",)))])])
    search = ("--annotator", "Zebedee", "--tag", "Zebedee", "--metadata", "customer=Zebedee", "--search", "Good")
    assert cli("exclude", "d", *search, "--json")["pairs"] == 1
    with workspace.read() as connection:
        kept = repr([log(workspace), connection.exec_driver_sql("SELECT * FROM exclusions").all()])
    assert "Zebedee" not in kept and "Good" not in kept
    assert cli("exclude", "d", *search, "--undo", "--json")["pairs"] == 1


def test_wrong_calls_name_the_cause(cli, four):
    assert "--finding blank or" in cli("exclude", "d", "--finding", "blanks", status=2)
    assert "only once already" in cli("exclude", "d", "--finding", "duplicate", status=2)
    assert "no exclusion 7" in cli("exclude", "d", "--exclusion", 7, "--undo", status=2)
    assert "Say which pairs" in cli("exclude", "d", "--undo", status=2)
    assert "Say which pairs" in cli("exclude", "d", "--search", " ", status=2)
    assert "outcome" in cli("exclude", "d", "--outcome", "won", status=2)


def test_from_python(workspace, four):
    with api.Workspace(workspace.folder) as opened:
        assert opened.exclude("d", search="yes", outcome="decided").pairs == 3
        assert [pair.excluded for pair in opened.outcomes("d")] == [True, True, True, False]
        assert [each.pairs for each in opened.exclusions("d")] == [3]
        with pytest.raises(TypeError, match="findings"):
            opened.exclude("d", findings="blank")
