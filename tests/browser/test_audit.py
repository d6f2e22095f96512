from collections import Counter
from contextlib import closing

import pytest
from playwright.sync_api import expect

from preflab.audit.dataset import audit, last_audit
from preflab.model.judgment import Judgment, Verdict
from preflab.model.rows import Entry
from tests.factories import entry, store, stored
from tests.unit.audit.invented import case

MARKUP = "<img src=x onerror=alert(1)> **[x](y)**"


def voted(number, **sides):
    """Two annotators, who differ on every fourth pair."""
    votes = [("ada", "ab"[number % 2]), (MARKUP, "ab"[number % 4 in (0, 1, 3)])]
    pair = case(prompt=f"Question {number}", models=("small", MARKUP), **sides).pair
    return Entry(pair, [Judgment(Verdict(verdict), annotator=name) for name, verdict in votes])


@pytest.mark.slow
def test_a_small_dataset_is_audited_on_sight_and_its_result_kept_until_it_changes(server, visit):
    store(server.workspace, "audit-first", [*map(voted, range(19)), voted(19, a=MARKUP, b="")])
    page = visit("/audit?dataset=audit-first")
    expect(page.get_by_test_id("stProgress")).to_be_visible()
    expect(page.get_by_text("alpha is 0.48")).to_be_visible()

    blank = page.locator(".st-key-finding-blank")
    expect(blank).to_contain_text("1 pair with a blank candidate or prompt. An empty answer")
    blank.get_by_text("Examples").click()
    expect(blank.get_by_text(MARKUP)).to_be_visible()

    for tab, charts in (("Agreement", 2), ("Models", 1)):
        page.get_by_role("tab", name=tab).click()
        drawn = page.locator(".chart").filter(visible=True)
        expect(drawn).to_have_count(charts)
        expect(drawn.last).to_contain_text(MARKUP)
    assert page.locator("img[src='x']").count() == 0

    with page.expect_download() as download:
        page.get_by_role("link", name="Download report").click()
    assert download.value.suggested_filename == "audit-first-audit.html"
    assert "The second candidate is blank." in download.value.path().read_text()

    store(server.workspace, "audit-first", [voted(20)])
    page.get_by_role("tab", name="Agreement").click()
    expect(page.get_by_text("The data has changed since this audit")).to_be_visible()
    expect(page.get_by_text("20 pairs on 20 prompts")).to_be_visible()
    page.get_by_role("button", name="Run audit").click()
    expect(page.get_by_text("21 pairs on 21 prompts")).to_be_visible()
    expect(page.get_by_text("The data has changed")).to_have_count(0)
    store(server.workspace, "audit-first", [voted(21)])
    page.reload()
    expect(page.get_by_text("22 pairs on 22 prompts")).to_be_visible()


@pytest.mark.slow
def test_an_uploaded_evaluation_file_is_kept_and_splits_are_assigned_and_reset(server, visit, tmp_path):
    store(server.workspace, "audit-leak", map(entry, range(10)))
    audit(server.workspace, "audit-leak")
    (tmp_path / "bench.csv").write_text("id,question\n1,Question 3\n2,Something else\n")
    page = visit("/audit?dataset=audit-leak&section=Splits")
    page.get_by_role("button", name="Options").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "bench.csv")
    expect(page.get_by_label("Prompt column")).to_be_visible()
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Assign splits").click()
    expect(page.get_by_text("Assigned 10 pairs. Sizes: train 8, validation 1, test 1.")).to_be_visible()
    assert Counter(each.split for each in stored(server.workspace, "audit-leak"))["train"] == 8
    expect(page.locator(".st-key-finding-leakage")).to_contain_text("1 pair whose prompt is among the 2 of bench.csv")

    page.get_by_role("button", name="Reset splits").click()
    question = page.get_by_text("This clears the assigned splits of 10 pairs: train 8, validation 1, test 1.")
    expect(question).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(question).to_have_count(0)
    assert all(each.split for each in stored(server.workspace, "audit-leak"))
    page.get_by_role("button", name="Reset splits").click()
    expect(question).to_be_visible()
    page.get_by_role("button", name="Clear these splits").click()
    expect(page.get_by_text("At the last audit, no pair had a split.")).to_be_visible()
    assert not any(each.split for each in stored(server.workspace, "audit-leak"))
    assert last_audit(server.workspace, "audit-leak").report.findings["leakage"] == 1

    page.get_by_role("button", name="Options").click()
    expect(page.get_by_text("bench.csv · 2 prompts")).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("The data has changed since this audit")).to_be_visible()
    assert audit(server.workspace, "audit-leak").against is None


def test_a_finding_opens_in_browse_and_as_a_review_queue(server, visit):
    store(server.workspace, "audit-queue", [*map(voted, range(3)), voted(3, b="")])
    audit(server.workspace, "audit-queue")
    page = visit("/audit?dataset=audit-queue")
    page.get_by_role("link", name="Review these").click()
    expect(page.get_by_test_id("prompt")).to_contain_text("Question 3")
    page.goto("/audit?dataset=audit-queue")
    page.get_by_role("link", name="Browse these").click()
    page.wait_for_url("**/browse?dataset=audit-queue&finding=blank*")


def test_only_an_owner_gets_the_report(server):
    store(server.workspace, "audit-route", [entry()])
    address = "/api/audit?dataset=audit-route"
    with closing(server.client()) as owner:
        assert owner.get(address).status_code == 404
        audit(server.workspace, "audit-route")
        assert owner.get(address).headers["cache-control"] == "no-store"
    for role, status in ((None, 401), ("reviewer", 403)):
        with closing(server.client("audit-outsider", role, ["audit-route"])) as other:
            assert other.get(address).status_code == status
