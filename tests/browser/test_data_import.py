"""What the Data page guesses and remembers, and where it puts rows."""

import json
import re

import pytest
from playwright.sync_api import expect

from preflab import dataset_admin, policy
from preflab.importing.importer import import_file
from tests.browser.test_data import EXAMPLES, choose, open_section, press_import, send
from tests.factories import entry, store, stored
from tests.learner import open_page
from tests.unit.importing.files import PNG, TRL, jsonl, shared_value_parquet, xlsx


def uploaded(visit, name, content):
    page = visit("/data")
    send(page.get_by_label("Choose a file to import"), name, content)
    return page


def names(server):
    return [dataset.name for dataset in policy.datasets(server.workspace, archived=True)]


def test_a_guess_fills_the_controls_and_changes_outlast_a_reload_and_a_look_elsewhere(visit, server):
    page = uploaded(visit, "data-guessed.csv", (EXAMPLES / "votes.csv").read_bytes())
    expect(page.get_by_text("filled in with a guess")).to_be_visible()
    expect(page.get_by_text("rater-1: B is better")).to_be_visible()
    assert "data-guessed" not in names(server)

    choose(page, "Annotator", "pick")
    expect(page.get_by_text("2: B is better")).to_be_visible()
    page.get_by_label("Import into").fill("data-kept")
    page.get_by_label("Import into").blur()
    expect(page.get_by_text("a new dataset, data-kept")).to_be_visible()
    page.reload()
    expect(page.get_by_text(re.compile("^2: B is better"))).to_be_visible()
    open_section(page, "Log")
    expect(page.get_by_label("Import into")).to_have_count(0)
    open_section(page, "Import")
    expect(page.get_by_text(re.compile("^2: B is better"))).to_be_visible()
    open_page(page, "Home")
    expect(page.get_by_label("Import into")).to_have_count(0)
    open_page(page, "Data")
    expect(page.get_by_text(re.compile("^2: B is better"))).to_be_visible()
    press_import(page)
    expect(page.get_by_text("data-kept gained 20 pairs")).to_be_visible()


def test_a_name_counts_without_enter_and_a_lone_file_shows_its_split(visit, server):
    page = uploaded(visit, "test.jsonl", jsonl([TRL]))
    expect(page.get_by_text("Split: test")).to_be_visible()
    page.get_by_label("Import into").fill("data-typed")
    press_import(page)
    expect(page.get_by_text("data-typed gained 1 pair")).to_be_visible()
    assert stored(server.workspace, "data-typed")[0].split == "test"
    assert "test" not in names(server)


@pytest.mark.slow
def test_an_archived_dataset_takes_nothing_until_it_is_restored(visit, server):
    store(server.workspace, "data-old", [entry()])
    dataset_admin.set_archived(server.workspace, "data-old", True)
    page = uploaded(visit, "data-late.jsonl", jsonl([TRL]))
    expect(page.get_by_text("Split: none")).to_be_visible()
    page.get_by_label("Import into").fill("data-old")
    press_import(page)
    expect(page.get_by_text("data-old is archived")).to_be_visible()
    assert len(stored(server.workspace, "data-old")) == 1
    page.get_by_role("button", name="Restore it").click()
    expect(page.get_by_text("This adds to data-old")).to_be_visible()
    press_import(page)
    expect(page.get_by_text("data-old gained 1 pair")).to_be_visible()


@pytest.mark.slow
def test_votes_by_id_are_previewed_with_their_pairs(visit, server, tmp_path):
    (tmp_path / "pairs.jsonl").write_text(jsonl([TRL | {"id": "p1"}]))
    import_file(server.workspace, tmp_path / "pairs.jsonl", "data-judged")
    page = uploaded(visit, "data-verdicts.csv", "id,judge,winner\np1,ada,b\np2,ada,a\n")
    expect(page.get_by_text("go into the dataset that has their pairs")).to_be_visible()
    choose(page, "Or a dataset that you have", "data-judged")
    expect(page.get_by_role("region", name="Prompt")).to_contain_text("2+3?")
    expect(page.get_by_text("Row 3 will be quarantined")).to_be_visible()
    press_import(page)
    expect(page.get_by_text("data-judged gained 0 pairs and 1 judgment")).to_be_visible()


@pytest.mark.slow
def test_a_picture_and_an_oversized_value_are_refused_for_what_they_are(visit):
    page = uploaded(visit, "cat.png", PNG + bytes(range(256)))
    expect(page.get_by_role("alert")).to_have_text("cat.png: It is a PNG image, not a file of rows.")
    page.get_by_role("button", name="Remove").click()
    send(page.get_by_label("Choose a file to import"), "big.parquet", shared_value_parquet(2))
    expect(page.get_by_role("alert")).to_contain_text("over the limit of 16 MB")


@pytest.mark.slow
def test_a_cell_error_must_be_mended_and_a_total_can_be_dismissed(visit, server, tmp_path):
    table = [list(TRL), list(TRL.values()), ["Total", "", ""], ["1/0?", "=1/0", "None"]]
    (tmp_path / "rows.xlsx").write_bytes(xlsx(rows=table, errors={(3, 1): "#DIV/0!"}))
    import_file(server.workspace, tmp_path / "rows.xlsx", "data-sheet")
    page = visit("/data?dataset=data-sheet&section=quarantine")
    expect(page.locator("mark")).to_have_text("#DIV/0!")
    page.get_by_text("Repair", exact=True).click()
    page.get_by_role("button", name="Resubmit").click()
    expect(page.get_by_role("alert")).to_contain_text("#DIV/0!")
    page.get_by_label("The row, as JSON").fill(json.dumps(TRL | {"prompt": "1/0?"}))
    page.get_by_role("button", name="Resubmit").click()
    expect(page.get_by_text("may be a note or a total")).to_be_visible()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("No row is waiting")).to_be_visible()
    page.get_by_text("Dismissed: 1 row").click()
    page.get_by_role("button", name="Put back").click()
    expect(page.get_by_text("may be a note or a total")).to_be_visible()
    assert len(stored(server.workspace, "data-sheet")) == 2


@pytest.mark.slow
def test_a_context_is_asked_about_and_the_preview_lists_what_is_only_metadata(visit, server):
    page = uploaded(visit, "data-context.jsonl", jsonl([TRL | {"context": "Count on your fingers.", "topic": "sums"}]))
    expect(page.get_by_text("does not say if a model saw it")).to_be_visible()
    expect(page.get_by_test_id("stBaseButton-primary")).to_be_disabled()
    choose(page, "Prompt", "prompt")
    expect(page.get_by_text("Kept only as metadata: 'context', 'topic'.")).to_be_visible()
    press_import(page)
    expect(page.get_by_text("data-context gained 1 pair")).to_be_visible()
    expect(page.get_by_text("Kept only as metadata")).to_be_visible()
