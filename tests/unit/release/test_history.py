"""An earlier release leaves only while all that it holds still may."""

from preflab.release import history
from preflab.review.restriction import set_restricted
from tests.factories import entry, store
from tests.unit.exporting.exported import pair


def test_a_revoked_clearance_bars_the_releases_that_relied_on_it(workspace, cli, release, tmp_path):
    store(workspace, "d", [entry(), pair("Mail", "jo@example.org")])
    release()
    cli("clear", "d", 2, "--basis", "Jo agreed")
    release()
    cli("clear", "d", 2, "--revoke")
    assert [made.barred for made in history.listed(workspace, "d")] == [
        None,
        "it holds pair 2, since no longer cleared",
    ]
    assert "no longer cleared" in cli("release", "d", "--again", 2, "--out", tmp_path / "out", status=1)
    cli("clear", "d", 2, "--basis", "Jo agreed after all")
    cli("release", "d", "--again", 2, "--out", tmp_path / "out")


def test_content_that_is_restricted_under_another_id_bars_it(workspace, cli, release, tmp_path):
    store(workspace, "d", [entry(), pair("Private"), pair("Never released", restricted=True)])
    release()
    store(workspace, "d", [pair("Private", id="again"), pair("Unrelated", restricted=True)])
    cli("release", "d", "--again", 1, "--out", tmp_path / "first")
    set_restricted(workspace, "d", 4, True)
    assert "holds pair 2, whose content" in cli("release", "d", "--again", 1, "--out", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()


def test_an_empty_folder_is_filled_and_not_replaced(workspace, cli, tmp_path, monkeypatch):
    store(workspace, "d", [entry()])
    (tmp_path / "private").mkdir(mode=0o700)
    monkeypatch.chdir(tmp_path / "private")
    cli("release", "d", "--out", ".", status=1)
    cli("release", "d", "--out", ".", "--license", "MIT")
    assert cli("verify", ".", "--json")["intact"]
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o700
