"""The documented Caddy recipe, with Caddy's own certificates."""

import secrets
import ssl

import httpx
import pytest
from playwright.sync_api import expect

from preflab.importing import uploads
from preflab.model.account import Role
from preflab.people import signin
from tests import caddy
from tests.factories import entry, store, stored
from tests.harness import CLASSROOM_HOST, Server, free_port
from tests.learner import ALL_PASSED, FIRST, LESSON, run_checks


@pytest.mark.slow
def test_an_owner_signs_in_reviews_uploads_and_practises_and_no_address_is_logged(workspace, tmp_path, browser):
    port, upload = free_port(), secrets.token_hex(16)
    url = f"https://{CLASSROOM_HOST}:{port}/preflab"
    store(workspace, "confidential", map(entry, range(2)))
    with (
        Server(workspace, "--public-url", url, base_path="/preflab") as server,
        caddy.running(caddy.documented(port, server.port), port, tmp_path) as root,
        browser.new_context(ignore_https_errors=True) as context,
        httpx.Client(
            base_url=f"https://127.0.0.1:{port}/preflab",
            headers={"host": f"{CLASSROOM_HOST}:{port}"},
            verify=ssl.create_default_context(cafile=root),
            timeout=120,
        ) as client,
    ):
        page = context.new_page()
        page.goto(url + signin.invite(workspace, "Ada", Role.OWNER))
        expect(page.get_by_text("Signed in as Ada (owner)")).to_be_visible()
        [cookie] = [cookie for cookie in context.cookies() if cookie["name"].startswith("preflab_")]
        assert (cookie["secure"], cookie["path"]) == (True, "/preflab")

        page.goto(f"{url}/review?dataset=confidential")
        expect(page.get_by_test_id("prompt")).to_contain_text("Question 0")
        page.keyboard.press("3")
        expect(page.get_by_test_id("prompt")).to_contain_text("Question 1")
        expect(page.get_by_test_id("save-state")).to_have_text("All saved")
        assert [len(case.judgments) for case in stored(workspace, "confidential")] == [2, 1]
        page.goto(url + LESSON)
        assert run_checks(page, FIRST.solution) == ALL_PASSED
        page.close()

        # Unlike the browser, this client checks the certificate against Caddy's root.
        options = {"extensions": {"sni_hostname": CLASSROOM_HOST}}
        session = {"cookie": f"{cookie['name']}={cookie['value']}"}
        sent = client.post(f"/api/uploads/{upload}?name=a.jsonl", content=b"x" * 5_000_000, headers=session, **options)
        assert (sent.status_code, uploads.find(workspace, upload).size) == (200, 5_000_000)
        server.kill()
        assert client.get("/review?dataset=confidential", **options).status_code == 502
    assert "confidential" not in (tmp_path / "caddy.log").read_text()
