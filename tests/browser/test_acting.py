"""Excluding pairs, setting an annotator aside, and the filters and settings that spare looks."""

import pytest
from playwright.sync_api import expect

from preflab import policy
from preflab.audit.dataset import audit
from preflab.model.content import Candidate, Pair, Prompt
from preflab.model.judgment import Judgment, Note, Verdict
from preflab.model.rows import Entry
from tests.factories import store, stored

MARKUP = "<img src=x onerror=alert(1)> **[x](y)**"


def crowd(server, name):
    """Every third pair has a blank side, and the first has a tag and metadata."""

    def voted(number):
        sides = Candidate(f"Answer {number}"), Candidate("Another" * (number % 3))
        pair = Pair(Prompt(f"Question {number}"), *sides, metadata={"lang": "en" if number else "de"})
        note = Note(tags=() if number else ("off topic",))
        votes = [Judgment(Verdict.A, annotator="ada", note=note), Judgment(Verdict("ab"[number % 2]), annotator=MARKUP)]
        return Entry(pair, votes)

    store(server.workspace, name, map(voted, range(12)))
    audit(server.workspace, name)


def test_a_finding_is_excluded_after_a_preview_and_brought_back(server, visit):
    crowd(server, "act-exclude")
    page = visit("/audit?dataset=act-exclude")
    page.locator(".st-key-finding-blank").get_by_role("button", name="Exclude these").click()
    expect(page.get_by_role("dialog")).to_contain_text("Excluded from training: 4 pairs.")
    expect(page.get_by_role("dialog")).to_contain_text("with a winner to train on: 2.")
    assert not any(case.excluded for case in stored(server.workspace, "act-exclude"))
    page.get_by_role("button", name="Exclude from training").click()
    listed = page.locator("[class*=st-key-exclusion-]")
    expect(listed).to_contain_text("Excluded: finding blank · 4 pairs")
    expect(page.locator(".st-key-finding-blank")).to_contain_text("Excluded from training: 4 of them")
    expect(page.locator(".st-key-next-step")).not_to_contain_text("blank")
    listed.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("No longer excluded: 4 pairs.")
    page.get_by_role("button", name="Let them into training").click()
    expect(listed).to_have_count(0)
    assert not any(case.excluded for case in stored(server.workspace, "act-exclude"))


@pytest.mark.slow
def test_a_search_by_tag_and_metadata_is_excluded_by_an_owner_only(server, visit):
    crowd(server, "act-search")
    page = visit("/browse?dataset=act-search&tag=off+topic")
    page.get_by_label("Metadata").fill("lang=de")
    page.keyboard.press("Enter")
    page.wait_for_url("**metadata=lang*")
    expect(page.get_by_text("1 to 1 of 1")).to_be_visible()
    page.get_by_role("button", name="Exclude these").click()
    page.get_by_role("button", name="Exclude from training").click()
    expect(page.get_by_role("listitem").filter(has_text="Question 0")).to_contain_text("excluded")
    page.get_by_text("Overturned").click()
    expect(page.get_by_text("No pair matches")).to_be_visible()

    reviewer = visit("/browse?dataset=act-search&tag=off+topic", "act-sam", "reviewer", ["act-search"])
    expect(reviewer.get_by_text("1 to 1 of 1")).to_be_visible()
    expect(reviewer.get_by_role("button", name="Exclude these")).to_have_count(0)


@pytest.mark.slow
def test_an_annotator_is_set_aside_from_the_table_and_logged(server, visit):
    crowd(server, "act-aside")
    page = visit("/audit?dataset=act-aside&section=Annotators")
    table = page.get_by_role("table", name="Annotators")
    expect(table.get_by_role("row").filter(has_text=MARKUP)).to_contain_text("50% (25% to 75%)")
    page.get_by_role("combobox", name="Annotator").click()
    page.get_by_role("option", name=MARKUP).click()
    page.get_by_role("button", name="Set aside").click()
    expect(page.get_by_role("dialog")).to_contain_text("From disputed to decided: 6.")
    page.get_by_role("button", name="Set this annotator aside").click()
    expect(table).to_contain_text(f"{MARKUP}, set aside")
    assert {case.outcome().winner for case in stored(server.workspace, "act-aside")} == {Verdict.A}
    page.get_by_role("button", name="Count again").click()
    page.get_by_role("button", name="Count their votes again").click()
    expect(table).not_to_contain_text("set aside")
    page.goto("/data?dataset=act-aside&section=log")
    expect(page.get_by_role("row").filter(has_text="Brought back")).to_contain_text(f"annotator {MARKUP}, with")
    assert page.locator("img[src='x']").count() == 0


def test_the_team_page_sets_stopping_early_and_the_order(server, visit):
    crowd(server, "act-team")
    page = visit("/team?dataset=act-team&section=settings")
    page.get_by_text("Stop early").click()
    page.get_by_text("Random order").click()
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    dataset = policy.dataset(server.workspace, "act-team")
    assert (dataset.stop_early, dataset.random_order) == (True, True)
