"""Using the review desk as a person does."""

import secrets

from playwright.sync_api import expect

from tests.factories import store, stored


class Desk:
    def __init__(self, page):
        self.page = page
        self.prompt, self.left, self.right, self.state = map(
            page.get_by_test_id, ("prompt", "candidate-left", "candidate-right", "save-state")
        )

    def shows(self, words):
        expect(self.prompt).to_have_text(words)
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self

    def write(self, key, words):
        self.press(key).page.keyboard.type(words)
        return self.press("Enter")

    def prefer(self, words):
        return self.press("1" if words in self.left.inner_text() else "2")

    def saved(self):
        expect(self.state).to_have_text("All saved")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)


def new_dataset(server, entries, **settings):
    name = f"d{secrets.token_hex(3)}"
    store(server.workspace, name, entries, **settings)
    return name


def verdicts(server, name):
    """For each pair, what was said at the desk and not undone."""
    return [
        [j.verdict for j in case.judgments if j.account and not j.retracted] for case in stored(server.workspace, name)
    ]
