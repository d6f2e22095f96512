import hashlib
import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from preflab.importing.importer import import_file
from tests.controls import choose
from tests.factories import stored
from tests.unit.importing.files import RECORD, TRL, jsonl

EXAMPLES = Path(__file__).parents[2] / "examples"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" id="green-kite"/>'
HOSTILE = "<img src=x onerror=alert(1)> **bold** :red[x]"


def send(zone, name, content):
    data = content.encode() if isinstance(content, str) else content
    zone.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def press_import(page):
    page.get_by_test_id("stBaseButton-primary").click()


def open_section(page, title):
    page.get_by_test_id("stButtonGroup").get_by_text(title, exact=True).click()


def test_records_are_uploaded_with_their_assets_previewed_and_imported(visit, server, serious_findings):
    page = visit("/data")
    zone = page.get_by_label("Choose a file to import")
    expect(zone).to_be_attached()
    assert serious_findings(page) == []
    send(zone, "data-kites.jsonl", jsonl([RECORD, RECORD, RECORD | {"reason": ""}]))
    expect(page.get_by_text("Row 3 will be quarantined")).to_be_visible()

    page.get_by_text("Images, audio and other assets").click()
    assets = io.BytesIO()
    with zipfile.ZipFile(assets, "w") as archive:
        archive.writestr("red.md", "A **red** kite")
        archive.writestr("green.svg", SVG)
    send(page.get_by_label("Choose a zip of assets"), "art.zip", assets.getvalue())
    expect(page.get_by_role("region", name="Chosen")).to_contain_text("A red kite")
    expect(page.get_by_role("region", name="Rejected").locator("img")).to_have_js_property("naturalWidth", 9)

    assert not server.workspace.assets.path(hashlib.sha256(SVG.encode()).hexdigest()).exists()

    upload_id = re.search(r"upload=(\w+)", page.url)[1]
    press_import(page)
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["3", "1", "1", "1"])
    assert stored(server.workspace, "data-kites")[0].pair.a.content == "A **red** kite"
    assert not (server.workspace.scratch / "uploads" / upload_id).exists()


@pytest.mark.slow
def test_columns_and_labels_are_picked_in_the_preview(visit, server):
    page = visit("/data")
    send(page.get_by_label("Choose a file to import"), "data-votes.csv", (EXAMPLES / "votes.csv").read_bytes())
    page.get_by_role("button", name="Clear the guess").click()
    expect(page.get_by_text("No row fits a known layout")).to_be_visible()
    expect(page.get_by_test_id("stBaseButton-primary")).to_be_disabled()
    choose(page, "The candidates are", "A and B, with any winner")
    for role, column in {"Prompt": "task", "A": "first", "B": "second", "Winner": "pick"}.items():
        choose(page, role, column)
    expect(page.get_by_text("the file does not say what that means")).to_be_visible()
    for meaning, value in {"A is better": "1", "B is better": "2", "A tie": "same"}.items():
        choose(page, meaning, value)
    choose(page, "Other roles", "Annotator")
    choose(page, "Annotator", "rater")
    expect(page.get_by_text("rater-1: ")).to_be_visible()
    expect(page.get_by_role("region", name="Prompt")).to_contain_text("Why does bread go stale")
    press_import(page)
    expect(page.get_by_text("data-votes gained 20 pairs and 60 judgments")).to_be_visible()


@pytest.mark.slow
def test_an_error_points_to_a_control_that_is_there_and_never_to_a_flag(visit):
    page = visit("/data")
    table = "prompt,a,b,winner\n2+3?,5,6,0\n1+1?,3,2,1\n2+2?,4,4.0,2\n"
    send(page.get_by_label("Choose a file to import"), "data-numbers.csv", table)
    page.get_by_role("button", name="Clear the guess").click()
    pointer = "“What the winner's values mean” under “Columns”"
    expect(page.get_by_role("alert")).to_contain_text(pointer)
    choose(page, "A is better", "0")
    choose(page, "B is better", "1")
    expect(page.get_by_role("alert")).to_have_count(1)
    expect(page.get_by_role("alert")).to_contain_text(re.compile(f"Row 4 will be quarantined.*{pointer}"))
    page.locator("summary", has_text="File options").click()
    expect(page.locator("body")).not_to_contain_text("--", use_inner_text=True)
    press_import(page)
    expect(page.get_by_text("data-numbers gained 2 pairs and 2 judgments")).to_be_visible()
    open_section(page, "Quarantine")
    expect(page.get_by_text(f"{pointer} in the Import section")).to_be_visible()
    open_section(page, "Sources")
    expect(page.locator("code")).to_have_text("preflab import FILE --dataset data-numbers --label 0=a --label 1=b")


@pytest.mark.slow
def test_a_guessed_code_page_is_shown_and_can_be_changed(visit):
    page = visit("/data")
    table = "prompt,chosen,rejected\nTea?,Это хороший чай,no\n".encode("cp1251")
    send(page.get_by_label("Choose a file to import"), "data-tea.csv", table)
    expect(page.get_by_role("alert")).to_contain_text("read as cp1251 (Cyrillic), which gives 'Это хороший чай")
    page.locator("summary", has_text="File options").click()
    choose(page, "Encoding", "cp1252 (Western)")
    expect(page.get_by_role("region", name="Chosen")).to_contain_text("Ýòî")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_row_is_repaired_then_its_import_withdrawn_and_its_dataset_renamed(visit, server, tmp_path):
    bad = TRL | {"prompt": HOSTILE, "chosen": True}
    (tmp_path / "rows.jsonl").write_text(jsonl([TRL, bad]))
    import_file(server.workspace, tmp_path / "rows.jsonl", "data-mend", name=HOSTILE)
    page = visit("/data?dataset=data-mend&section=quarantine")
    expect(page.locator("mark")).to_have_text('"chosen": true')
    expect(page.locator("pre")).to_contain_text(HOSTILE)
    expect(page.get_by_text(f"{HOSTILE}, row 2")).to_be_visible()
    lab = page.get_by_role("link", name="Open in the Failure lab")
    expect(lab).to_have_attribute("href", re.compile(r"failures\?dataset=data-mend&quarantined=\d+"))
    download = page.get_by_role("link", name="Download these rows").get_attribute("href")
    assert page.request.get(download).json() == bad

    page.get_by_text("Repair", exact=True).click()
    page.get_by_role("button", name="Resubmit").click()
    expect(page.get_by_role("alert")).to_contain_text("chosen must be text")
    page.get_by_label("The row, as JSON").fill(json.dumps(bad | {"chosen": "True"}))
    page.get_by_role("button", name="Resubmit").click()
    expect(page.get_by_text("Row 2 is in the dataset now")).to_be_visible()
    assert len(stored(server.workspace, "data-mend")) == 2

    open_section(page, "Sources")
    expect(page).to_have_url(re.compile("section=sources"))
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(2)
    page.get_by_role("button", name="Withdraw").last.click()
    page.get_by_role("button", name="Withdraw this import").click()
    expect(page.get_by_text("Withdrawn", exact=True)).to_have_count(2)
    assert stored(server.workspace, "data-mend") == []

    open_section(page, "Settings")
    page.get_by_role("textbox", name="Name").fill("data-mended")
    page.get_by_role("button", name="Rename").click()
    expect(page).to_have_url(re.compile("dataset=data-mended"))
    page.get_by_role("button", name="Archive").click()
    expect(page.get_by_role("link", name="data-mended")).to_be_visible()

    open_section(page, "Log")
    expect(page.locator("td", has_text="Withdrew").first).to_be_attached()
    expect(page.get_by_role("table", name="Log")).to_contain_text(f"Imported {HOSTILE}")


def test_a_page_cannot_be_made_to_read_a_path(visit):
    page = visit(f"/data?upload={EXAMPLES}")
    expect(page.get_by_label("Choose a file to import")).to_be_attached()
    expect(page).not_to_have_url(re.compile("upload="))


@pytest.mark.slow
def test_repeated_unnamed_votes_are_asked_about_in_an_import_and_in_a_repair(visit, server, tmp_path):
    vote = {"prompt": "2+3?", "a": "5", "b": "6", "winner": "a"}
    (tmp_path / "first.jsonl").write_text(jsonl([vote, vote | {"a": True}]))
    import_file(server.workspace, tmp_path / "first.jsonl", "data-grown")
    page = visit("/data")
    send(page.get_by_label("Choose a file to import"), "data-grown.jsonl", jsonl([vote, vote, vote | {"winner": "b"}]))
    press_import(page)
    expect(page.get_by_role("alert")).to_contain_text("Row 1 repeats a vote")
    page.get_by_text("Same: these unnamed votes").click()
    press_import(page)
    expect(page.get_by_text("data-grown gained 0 pairs and 2 judgments")).to_be_visible()

    open_section(page, "Quarantine")
    page.get_by_text("Repair", exact=True).click()
    page.get_by_label("The row, as JSON").fill(json.dumps(vote))
    page.get_by_role("button", name="Resubmit").click()
    page.get_by_text("Same: these unnamed votes").click()
    page.get_by_role("button", name="Resubmit").click()
    expect(page.get_by_text("Row 2 was a duplicate")).to_be_visible()
    assert [judgment.verdict for judgment in stored(server.workspace, "data-grown")[0].judgments] == ["a", "a", "b"]
