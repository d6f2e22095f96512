"""Practice and Review in the Firefox on PATH. Playwright drives only its own build, so this uses Marionette."""

import shutil

import pytest

from preflab.model.account import Role
from preflab.people import signin
from tests import learner
from tests.browser.desk import new_dataset, verdicts
from tests.factories import entry
from tests.harness import free_port

pytestmark = pytest.mark.slow

FIND = """const [selector, words] = arguments;
const roots = [document, ...[...document.querySelectorAll("*")].flatMap((element) => element.shadowRoot ?? [])];
const found = roots.flatMap((root) => [...root.querySelectorAll(selector)]);
return found.find((element) => element.textContent.includes(words));"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("there is no Firefox on PATH")
    only_loopback = {"network.dns.forceResolve": "127.0.0.1"}
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    browser = Marionette(bin=program, port=free_port(), headless=True, prefs=only_loopback, gecko_log=log)
    browser.start_session()
    browser.set_window_rect(width=1280, height=800)
    yield browser
    browser.cleanup()


def find(firefox, selector, words=""):
    from marionette_driver import Wait

    return Wait(firefox, timeout=90).until(
        lambda _: firefox.execute_script(FIND, [selector, words]), message=f"{selector} {words}"
    )


def press(firefox, keys):
    firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()


def test_signing_in_and_reviewing(server, firefox):
    name = new_dataset(server, map(entry, range(3)))
    firefox.navigate(server.url + signin.invite(server.workspace, "Fox", Role.REVIEWER, [name]))
    find(firefox, "a", name).click()
    find(firefox, "[data-testid=prompt]", "Question 0")
    press(firefox, "21u3")
    find(firefox, "[data-testid=prompt]", "Question 2")
    find(firefox, "[data-testid=save-state]", "All saved")
    assert verdicts(server, name) == [["b"], ["tie"], []]


def test_failing_and_then_passing_the_first_exercise(server, firefox):
    firefox.navigate(server.url + learner.LESSON)
    find(firefox, "button", "Run checks").click()
    assert find(firefox, "[data-testid=check-summary]", "checks passed").text != learner.ALL_PASSED
    find(firefox, "[data-testid=editor] .cm-content").click()
    firefox.execute_script(
        "document.execCommand('selectAll'); document.execCommand('insertText', false, arguments[0])",
        [learner.FIRST.solution],
    )
    find(firefox, "button", "Run checks").click()
    assert find(firefox, "[data-testid=check-summary]", learner.ALL_PASSED).text == learner.ALL_PASSED
