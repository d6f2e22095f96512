"""`judgments` files and releases that each version wrote are still read whole. tests/handed_out.py makes them."""

import pytest
from msgspec import structs

from tests.factories import stored
from tests.handed_out import ENTRIES, FILES
from tests.lived_in import FIXTURES

RELEASE = FIXTURES / "release-1"


def as_given(judgment):
    return structs.replace(judgment, id=0, source=None, row=None)


@pytest.mark.parametrize("ending", [".jsonl", ".jsonl.gz", ".json", ".parquet", ".csv", ".xlsx"])
def test_a_judgments_file_imports_whole(workspace, cli, ending):
    folder = FIXTURES / "judgments-1"
    cli("import", folder / f"invented{ending}", "--dataset", "d", "--assets", folder / "assets")
    cases = stored(workspace, "d")
    assert [(c.pair, list(map(as_given, c.judgments)), c.chosen_first, c.split) for c in cases] == [
        (entry.pair, entry.judgments, entry.chosen_first, entry.split) for entry in ENTRIES
    ]
    assert {a.name: workspace.assets.path(a.sha256).read_bytes() for c in cases for a in c.pair.assets} == FILES


def test_a_release_verifies_and_compares(cli):
    assert (
        cli("verify", RELEASE, "--json")["digest"] == "0d758a49cd46ab2b9080abf6adefedfad87026a1cdd117729ff2b62dd1838e6c"
    )
    assert cli("verify", RELEASE).startswith("Release 1 of invented is intact.")
    compared = cli("compare", RELEASE, RELEASE, "--json")
    assert (compared["unchanged"], compared["judgments"]) == (3, [10, 10])


def test_a_releases_judgments_import_whole_but_for_names_and_metadata(workspace, cli):
    def released(pair, judgments):
        unnamed = [structs.replace(j, annotator=None, note=structs.replace(j.note, metadata=None)) for j in judgments]
        return structs.replace(pair, metadata=None), list(map(as_given, unnamed))

    cli("import", RELEASE / "judgments.parquet", "--dataset", "d", "--assets", RELEASE / "assets")
    cases = stored(workspace, "d")
    assert [released(c.pair, c.judgments) for c in cases] == [released(e.pair, e.judgments) for e in ENTRIES]
    assert len({j.annotator for case in cases for j in case.judgments} - {None}) == 4
