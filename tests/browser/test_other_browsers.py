"""The course, Review and re-running hand-ins in Firefox and in WebKit, Safari's engine.

Playwright drives only its own builds of those, so this uses Marionette and Selenium. On Debian it needs firefox-esr,
webkit2gtk-driver and xvfb.
"""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from preflab.course.catalogue import read_course
from preflab.course.exercise import check_docstrings
from preflab.model.account import Role
from preflab.people import signin
from preflab.routes import runtime
from preflab.static_site.contents import site_files
from preflab.static_site.writing import write_site
from preflab.store.workspace import Workspace
from tests import learner, pupils
from tests.browser.desk import new_dataset, verdicts
from tests.factories import entry
from tests.file_host import file_host
from tests.harness import Server, free_port

pytestmark = pytest.mark.slow

FIND = """const [selector, words] = arguments;
const roots = [document, ...[...document.querySelectorAll("*")].flatMap((element) => element.shadowRoot ?? [])];
const found = roots.flatMap((root) => [...root.querySelectorAll(selector)]);
return found.find((element) => element.textContent.includes(words));"""


class Browser:
    """The steps of a test, given a driver's ways to open an address, run a script and press keys."""

    def __init__(self, open_address, run_script, press):
        self.open, self.run_script, self.press = open_address, run_script, press

    def find(self, selector, words=""):
        deadline = time.monotonic() + 90
        while not (found := self.run_script(FIND, selector, words)):
            assert time.monotonic() < deadline, f"There is no {selector} with {words!r}."
            time.sleep(0.2)
        return found

    def shows(self, test_id, words):
        self.find(f"[data-testid={test_id}]", words)

    def click(self, selector, words=""):
        """By script, since WebKit's driver takes an element in a shadow root to be covered by its host."""
        self.run_script("arguments[0].focus(); arguments[0].click()", self.find(selector, words))

    def write(self, code):
        self.click("[data-testid=editor] .cm-content")
        self.run_script("document.execCommand('selectAll'); document.execCommand('insertText', 0, arguments[0])", code)


@contextmanager
def firefox(folder):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("there is no Firefox on PATH")
    only_loopback = {"network.dns.forceResolve": "127.0.0.1"}
    driver = Marionette(bin=program, port=free_port(), headless=True, prefs=only_loopback, gecko_log=f"{folder}/log")
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=800)
        yield Browser(
            driver.navigate,
            lambda script, *arguments: driver.execute_script(script, arguments, sandbox=None),
            lambda keys: driver.actions.sequence("key", "keyboard").send_keys(keys).perform(),
        )
    finally:
        driver.cleanup()


@contextmanager
def webkit(folder):
    from selenium.webdriver import ActionChains, WebKitGTK, WebKitGTKOptions, WebKitGTKService

    path, program = shutil.which("WebKitWebDriver"), next(Path("/usr/lib").glob("*/webkit*/MiniBrowser"), None)
    if not (path and program and shutil.which("Xvfb")):
        pytest.skip("WebKitWebDriver, MiniBrowser or Xvfb is not installed")
    options = WebKitGTKOptions()
    options.binary_location = str(program)
    options.add_argument("--automation")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24"], stdout=subprocess.PIPE) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"}
            service = WebKitGTKService(path, env=environment, log_output=f"{folder}/log")
            with WebKitGTK(options=options, service=service) as driver:
                yield Browser(
                    driver.get, driver.execute_script, lambda keys: ActionChains(driver).send_keys(keys).perform()
                )
        finally:
            screen.terminate()


@pytest.fixture(scope="module", params=[firefox, webkit])
def other(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    write_site(folder / "course", site_files())
    with file_host(folder) as host:
        yield f"{host.url}/course"


@pytest.mark.parametrize("where", ["site", "app"])
def test_the_course_from_a_first_verdict_to_the_capstone(other, site, server, where):
    base = site if where == "site" else server.url
    other.open(f"{base}/start")
    other.find("[data-testid=prompt]")
    other.press("26")
    other.shows("record", "It is correct.")

    other.open(base + learner.LESSON)
    other.click("button", "Run checks")
    other.shows("check-summary", learner.NONE_PASSED)
    course = read_course()
    for exercise in course:
        other.run_script(
            "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('change'))",
            other.find("select", exercise.outline.title),
            exercise.name,
        )
        other.find("article", f"pytest -m {exercise.outline.group}")
        other.write(exercise.solution)
        other.click("button", "Run checks")
        total = len(check_docstrings(exercise))
        other.shows("check-summary", f"{total} of {total} checks passed")

    other.click("button", "my_inputs.py")
    other.click(".toolbar button:not(.primary)", "Run")
    other.shows("chart", "held out: ends at 71%")
    other.click(".round input[type=radio]")
    other.click("button", "Watch it")
    other.shows("chart", "ends at 60%")
    other.open(f"{base}/practice")
    other.shows("place", f"in the browser: {len(course)} of {len(course)}")


def test_a_sites_worker_reaches_only_the_runtimes_files(other, site):
    other.open(site + learner.LESSON)
    other.click("button", "Run checks")
    other.shows("check-summary", "checks passed")
    # A worker made as Python's is, by the same frame.
    other.run_script(
        """const frame = document.querySelector("iframe").contentWindow;
        const urls = JSON.stringify([...arguments]);
        const script = `Promise.all(${urls}.map((url) => fetch(url).then(() => true, () => false)))
            .then((reached) => postMessage(reached))`;
        const address = frame.URL.createObjectURL(new frame.Blob([script], { type: "text/javascript" }));
        window.worker = new frame.Worker(address, { type: "module" });
        window.worker.onmessage = ({ data }) => (document.title = `Reached: ${data}`);""",
        f"{site}{runtime.folder()}/pyodide.js",
        f"{site}/NOTICES.txt",
    )
    other.find("title", "Reached: ")
    assert other.run_script("return document.title") == "Reached: true,false"


def test_signing_in_and_reviewing(other, server):
    name = new_dataset(server, map(entry, range(3)))
    other.open(server.url + signin.invite(server.workspace, f"Reviewer of {name}", Role.REVIEWER, [name]))
    other.click("a", name)
    other.shows("prompt", "Question 0")
    other.press("21u3")
    other.shows("prompt", "Question 2")
    other.shows("save-state", "All saved")
    assert verdicts(server, name) == [["b"], ["tie"], []]


def test_rerunning_hand_ins(other, tmp_path):
    with Server(Workspace.open_locally(tmp_path / "workspace")) as server:
        for name, code in {"Ada": learner.FIRST.alternative, "Bo": "while True:\n    pass"}.items():
            pupils.hand_in(pupils.joined(server.workspace, name), drafts=[{"name": "guided", "code": code}])
        other.open(server.url + signin.invite(server.workspace, "Instructor", Role.OWNER))
        other.find("[data-testid=stApp]")
        other.open(f"{server.url}/class?section=hand-ins")
        other.click("button", "Re-run 2 hand-ins")
        other.shows("rerun-status", "Re-ran 2 hand-ins.")
        other.shows("rerun", learner.ALL_PASSED.replace("checks ", ""))
        other.shows("rerun", "ran out of time")
