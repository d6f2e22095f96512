"""Whole pages, in light and dark and on a phone."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from preflab.audit import assignment
from preflab.audit.dataset import audit
from preflab.model.judgment import Judgment, Verdict
from preflab.pages import shell
from tests.browser.desk import new_dataset
from tests.factories import entry

PHONE = {"viewport": {"width": 390, "height": 844}}
SECTIONS = {
    "data": ["quarantine", "sources", "triage", "export", "personal-data", "releases", "log", "settings"],
    "team": ["settings", "guideline"],
    "audit": ["Agreement", "Annotators", "Models", "Splits"],
}


@pytest.fixture(scope="module")
def audited(server):
    def votes(number):
        return [Judgment(Verdict("ab"[number % step == 0]), annotator=f"n{step}") for step in (2, 3, 4)]

    name = new_dataset(server, [entry(number, judgments=votes(number)) for number in range(40)])
    assignment.split(server.workspace, name)
    audit(server.workspace, name)
    return name


def drawn(page):
    page.wait_for_load_state("networkidle")
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator("h1, .stBidiComponent").first).to_be_visible()
    page.wait_for_function("() => document.getAnimations().every((one) => one.playState !== 'running')")
    return page


@pytest.mark.slow
def test_a_chart_is_readable_on_a_phone(visit, audited, serious_findings):
    page = drawn(visit(f"/audit?dataset={audited}&section=Agreement", color_scheme="dark", **PHONE))
    chart = page.locator(".chart").first
    assert chart.locator(".axis").first.bounding_box()["width"] > 250
    ticks = [tick.bounding_box() for tick in chart.locator(".ticks span").all()]
    assert len(ticks) >= 2
    assert all(left["x"] + left["width"] < right["x"] for left, right in combinations(ticks, 2))
    assert serious_findings(page, "html") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark"}, PHONE], ids=["light", "dark", "phone"]
)
def test_no_page_has_a_serious_violation(visit, audited, serious_findings, options):
    page, found = visit("/", **options), {}
    for path in (one.path for one in shell.PAGES):
        for section in ["", *SECTIONS.get(path, [])]:
            page.goto(f"/{path}?dataset={audited}" + f"&section={section}" * bool(section))
            found[path, section] = serious_findings(drawn(page), "html")
    assert {place: findings for place, findings in found.items() if findings} == {}
