"""What `preflab site` writes, under a sub-path of a plain file host."""

import json
import zipfile

import msgspec
import pytest
from playwright.sync_api import expect

from preflab.classroom.handing_in import handed_in, whole_class
from preflab.course.authoring import start_exercise
from preflab.failures.catalogue import built_in
from preflab.failures.checking import check, sources
from preflab.failures.demonstrations import slider
from preflab.routes import runtime
from preflab.static_site.contents import site_files
from preflab.static_site.writing import write_site
from tests.browser.test_class import OWN_CASE
from tests.file_host import file_host
from tests.harness import CLASSROOM_HOST
from tests.learner import ACCEPTS_TRUE, ALL_PASSED, FIRST, downloaded, editor, open_page, press, run, run_checks, write

SUB_PATH = "/~ada/week%201,%20%C3%A9;x"
LESSON = f"/practice/?exercise={FIRST.name}"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    own, folder = tmp_path_factory.mktemp("own"), tmp_path_factory.mktemp("host")
    start_exercise(own / "my-vote")
    (own / "failures.toml").write_text(OWN_CASE)
    write_site(folder / "~ada/week 1, é;x", site_files(own))
    with file_host(folder) as running:
        yield running


@pytest.fixture
def open_site(host, browser):
    """Opens a path of the site, and fails the test if anything is fetched from outside it."""
    contexts, errors, asked = [], [], []

    def open_path(path, origin=host.url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options))
        contexts[-1].on("request", lambda request: asked.append((request.url, origin + SUB_PATH)))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(origin + SUB_PATH + path)
        return page

    yield open_path
    for context in contexts:
        context.close()
    assert not errors
    assert not [url for url, site in asked if url.startswith("http") and not url.startswith(site)]


def test_a_learner_passes_on_plain_http_and_takes_the_file_to_the_app_and_back(host, open_site, visit):
    before = len(host.requests())
    page = open_site(LESSON, origin=f"http://{CLASSROOM_HOST}:{host.port}")
    editor(page).wait_for()
    expect(page.get_by_test_id("save-prompt")).to_be_hidden()
    assert not [path for path, _ in host.requests()[before:] if "pyodide" in path or "python" in path]
    assert run_checks(page, ACCEPTS_TRUE) != ALL_PASSED
    assert run(page, "import wave  # not in the snapshot\nprint(wave.__name__)") == "wave\n"
    write(page, "print('begun')\nwhile True: pass")
    press(page, "Run")
    expect(page.get_by_test_id("output")).to_have_text("begun")
    press(page, "Stop")
    assert run_checks(page, FIRST.solution) == ALL_PASSED

    page.get_by_role("combobox", name="Exercise").select_option("my-vote")
    expect(page.get_by_test_id("check-summary")).to_be_empty()
    assert page.url.endswith(f"{SUB_PATH}/practice/?exercise=my-vote")
    assert run_checks(page) == "0 of 3 checks passed"
    open_page(page, "Practice")
    assert "preflab-kit/my-vote/practice.py" in zipfile.ZipFile(downloaded(page, "Download the kit")).namelist()
    page.go_back()
    expect(page.get_by_role("combobox", name="Exercise")).to_have_value("my-vote")

    saved = downloaded(page, "Save a file")
    expect(page.get_by_test_id("save-prompt")).to_be_hidden()
    assert {status for _, status in host.requests()[before:]} <= {200, 304}

    for other in (visit("/progress", role=None), open_site("/progress")):
        other.get_by_test_id("progress-file").set_input_files(saved)
        expect(other.get_by_test_id(f"progress-{FIRST.name}")).to_contain_text("passed")
        expect(other.get_by_test_id("save-prompt")).to_be_hidden()
        again = downloaded(other, "Save everything")
        assert json.loads(again.read_bytes()) == json.loads(saved.read_bytes())
        saved = again


# Run inside the worker, so it has all that Python could reach by getting hold of JavaScript.
TRY_TO_REACH = """async (url) => {
    const request = () => new Promise((done, fail) => {
        const asking = Object.assign(new XMLHttpRequest(), { onload: done, onerror: fail });
        asking.open("GET", `${url}?request`);
        asking.send();
    });
    const opened = (source) => new Promise((done, fail) => Object.assign(source, { onopen: done, onerror: fail }));
    const started = (script) => new Promise((done, fail) => {
        const onerror = (event) => fail(event.preventDefault());
        Object.assign(new Worker(script, { type: "module" }), { onmessage: done, onerror });
    });
    const inner = `fetch("${url}?inner", { mode: "no-cors" }).then(() => postMessage(1), reportError)`;
    const ways = {
        request,
        fetch: () => WorkerGlobalScope.prototype.fetch.call(self, `${url}?fetch`, { mode: "no-cors" }),
        import: () => import(`${url}?import`),
        socket: () => opened(new WebSocket(`${url.replace("http", "ws")}?socket`)),
        events: () => opened(new EventSource(`${url}?events`)),
        worker: () => started(`${url}?static`),
        inner: () => started(URL.createObjectURL(new Blob([inner], { type: "text/javascript" }))),
    };
    const reached = [];
    for (const [name, way] of Object.entries(ways)) {
        try {
            await way();
            reached.push(name);
        } catch {}
    }
    return reached;
}"""


def test_the_learners_code_reaches_only_the_runtimes_files(host, browser, tmp_path):
    (tmp_path / "other.js").write_text("postMessage(1)")
    site = host.url + SUB_PATH
    with file_host(tmp_path) as elsewhere, browser.new_context() as context:
        page = context.new_page()
        page.goto(site + LESSON)
        assert "ImportError" in run(page, "from js import fetch")
        worker = page.workers[0]
        # The same means do reach a file of the runtime. But not as a worker, which would be unconfined.
        allowed = worker.evaluate(TRY_TO_REACH, f"{site}{runtime.folder()}/pyodide.js")
        assert allowed == ["request", "fetch", "import", "inner"]
        for url in (f"{site}/NOTICES.txt", f"{host.url}/other.js", f"{elsewhere.url}/other.js"):
            assert worker.evaluate(TRY_TO_REACH, url) == []
        assert worker.evaluate("typeof localStorage") == "undefined"
        reaches = "(url) => fetch(url, { mode: 'no-cors' }).then(() => true, () => false)"
        assert [page.evaluate(reaches, url) for url in (f"{site}/icon.svg", elsewhere.url)] == [True, False]
        assert elsewhere.requests() == []
        assert not [
            path
            for path, _ in host.requests()
            if "NOTICES" in path or "other.js" in path or "pyodide.js?static" in path
        ]


def test_the_lab_has_its_charts_and_checks_in_the_browser_as_the_server_does(open_site):
    page = open_site("/failures/?sequence=own,forced-ties,own&case=typo")
    expect(page.get_by_role("alert")).to_contain_text("There is no case 'typo'.")
    expect(page.get_by_test_id("case-title")).to_have_text("An instructor's case")
    expect(page.get_by_role("button", name="Homework")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_test_id("figures")).to_have_text(slider("forced-ties").steps[0].sentence)
    assert not page.workers
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))

    page.keyboard.press("ArrowLeft")
    page.keyboard.press("e")
    expect(page.get_by_test_id("answer")).to_contain_text("bad_verdict")
    page.get_by_test_id("record-editor").get_by_role("textbox").press("ControlOrMeta+a")
    page.keyboard.insert_text("9" * 100_001)
    expect(page.get_by_text("The lab checks a record of up to 100,000 characters")).to_be_visible()
    assert not [url for url in asked if "stdlib" in url], "all that it imports is in the snapshot"
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text("[" * 90_000)
    expect(page.get_by_text("Not checked. Python crashed")).to_be_visible()
    press(page, "A valid record")
    expect(page.get_by_test_id("answer")).to_contain_text("Kept")


@pytest.mark.slow
def test_every_case_gets_the_same_answer_in_the_browser(open_site):
    page = open_site("/failures/?view=editor")
    page.get_by_test_id("answer").wait_for()
    ask = """([sources, text]) => new Promise((done) => {
        const send = postMessage;
        self.postMessage = ({ kind, json, reason }) => ["reply", "failed"].includes(kind) && done(json ?? reason);
        onmessage({ data: { request: JSON.stringify({ job: "check_record", sources, text, contract: true }) } });
        self.postMessage = send;
    })"""
    for case in built_in().cases:
        reply = page.workers[0].evaluate(ask, [sources(), case.text()])
        assert json.loads(reply) == msgspec.to_builtins(check(case.text())), case.id


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_page_fits_a_phone_and_is_accessible(open_site, scheme):
    from tests.browser.conftest import AXE

    page = open_site("/", color_scheme=scheme, viewport={"width": 390, "height": 800})
    for title in page.get_by_test_id("stTopNavLink").all_inner_texts():
        open_page(page, title)
        expect(page).to_have_title(f"{title} · preflab")
        page.wait_for_load_state("networkidle")
        page.locator("main > div").get_by_role("button").or_(page.locator("main a")).first.wait_for()
        page.evaluate(AXE.read_text())
        found = page.evaluate("async () => (await axe.run('body', { iframes: false })).violations")
        assert [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), title


def test_an_unknown_exercise_and_a_page_of_the_app_are_explained(open_site):
    page = open_site("/practice?exercise=constructor")
    expect(page.get_by_role("alert")).to_have_text("There is no exercise called constructor. Choose one below.")
    page.get_by_test_id("exercises").wait_for()
    expect(open_site("/audit?dataset=sample").get_by_test_id("only-in-the-app")).to_contain_text("preflab serve")


def test_storage_is_asked_to_persist_once_there_is_a_run(open_site):
    page = open_site(LESSON)
    page.evaluate("() => { window.asked = 0; navigator.storage.persist = async () => ++asked < 0; }")
    write(page, FIRST.solution)
    expect(page.get_by_test_id("save-prompt")).to_be_visible()
    downloaded(page, "Save a file")
    expect(page.get_by_test_id("save-prompt")).to_be_hidden()
    assert page.evaluate("asked") == 0
    assert [run_checks(page), run_checks(page)] == [ALL_PASSED] * 2
    assert page.evaluate("asked") == 1
    page.reload()
    expect(page.get_by_test_id("save-prompt")).to_be_visible()


def test_a_lesson_has_its_figure_and_links_only_to_what_the_site_holds(open_site):
    page = open_site("/practice/?exercise=dpo-loss")
    expect(page.get_by_role("img", name="Two curves")).to_have_js_property("naturalWidth", 440)
    links = page.get_by_test_id("where-used").get_by_role("link")
    expect(links).to_have_text(["Failure lab: a reward model learns length", "Failure lab: beta, and flipped labels"])
    links.last.click()
    expect(page.get_by_text("Does a larger beta move the policy")).to_be_visible()


def test_a_verdict_from_the_first_step_reaches_the_learners_code(open_site):
    page = open_site("/")
    page.get_by_test_id("first-step").get_by_role("link").click()
    press(page, "Right is better")
    press(page, "It is correct.")
    open_page(page, "Practice")
    expect(page.get_by_test_id("first-step")).to_contain_text("You have judged 1.")
    page.get_by_role("link", name=FIRST.outline.title).click()
    write(page, FIRST.solution)
    press(page, "my_inputs.py")
    press(page, "Run")
    expect(page.get_by_test_id("output")).to_contain_text("Kept unchanged: first-1 It is correct.", timeout=60_000)


@pytest.mark.slow
def test_an_owner_loads_a_file_from_the_site_as_a_hand_in(open_site, visit, server):
    page = open_site("/start/")
    page.get_by_role("button", name="Tie").click()
    open_page(page, "Practice")
    expect(page.get_by_test_id("save-prompt")).to_be_visible()
    page.goto(page.url + f"?exercise={FIRST.name}")
    write(page, "# from the site")
    saved = {"name": "ada.json", "mimeType": "application/json", "buffer": downloaded(page, "Save a file").read_bytes()}

    owner = visit("/class?section=files")
    owner.get_by_test_id("files").set_input_files(saved | {"buffer": b"{"})
    expect(owner.get_by_text("ada.json was not loaded. It is not JSON")).to_be_visible()
    for name, label, outcome in [
        ("Owner", "Load as a new learner", "There is already an account called owner."),
        ("Ada Site", "Load as a new learner", "Loaded for Ada Site."),
        ("ada site", "Add to Ada Site's work", "Ada Site had already handed in all of this."),
    ]:
        owner.reload()
        owner.get_by_test_id("files").set_input_files(saved)
        owner.get_by_label("Whose is ada.json?").fill(name)
        press(owner, label)
        expect(owner.get_by_test_id("loaded-file")).to_contain_text(outcome)
    ada = next(account for account, _ in whole_class(server.workspace) if account.name == "Ada Site")
    found = handed_in(server.workspace, ada.id)
    assert len(found.history) == 1
    assert {name: work.drafts[0].code for name, work in found.works.items()} == {FIRST.name: "# from the site"}
