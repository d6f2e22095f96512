from datetime import timedelta

import pytest

from preflab.classroom import joining
from preflab.model.account import Role
from preflab.model.errors import NotAllowed, NotSignedIn, PreflabError
from preflab.people import signin
from preflab.store import accounts
from tests.pupils import joined


def join(workspace, code, name):
    return signin.as_holder(workspace, joining.join(workspace.acting_as(None), code, name), safe_channel=False)


@pytest.mark.both_databases
def test_one_link_lets_in_many_until_it_is_closed(workspace):
    assert joining.current_link(workspace) is None
    link = joining.open_link(workspace)
    assert joining.current_link(workspace) == joining.open_link(workspace) == link
    session = joining.join(workspace.acting_as(None), link.code, "Ada")
    assert join(workspace, link.code, "  李  明 ").account.name == "李 明"

    joining.close_link(workspace)
    assert joining.current_link(workspace) is None
    assert joining.open_link(workspace).code != link.code
    with pytest.raises(NotAllowed, match="has been closed"):
        join(workspace, link.code, "Late")
    assert signin.as_holder(workspace, session, safe_channel=False).account.role is Role.LEARNER


def test_a_code_may_be_typed_as_it_is_read_off_a_screen(workspace):
    typed = joining.open_link(workspace).code.upper().replace("-", " ").replace("O", "0").replace("L", "1")
    assert join(workspace, typed, "Ada").account.name == "Ada"


def test_a_link_expires(workspace, monkeypatch):
    monkeypatch.setattr(joining, "LINK_LIFE", timedelta(seconds=-1))
    with pytest.raises(NotAllowed):
        joined(workspace, "Ada")


@pytest.mark.parametrize("role", Role)
def test_typing_a_name_never_gives_its_account(workspace, role):
    signin.invite(workspace, "Zoë Lee", role)
    for name in ("Zoë Lee", " zoë  LEE ", "Zoe\u0308 Lee", "Ｚoë\u200b Lee"):
        with pytest.raises(PreflabError, match="That name is taken"):
            joined(workspace, name)
    with workspace.read() as connection:
        assert [(account.name, account.role) for account in accounts.listed(connection)] == [("Zoë Lee", role)]


def test_a_wrong_code_learns_nothing_about_names(workspace):
    joined(workspace, "Ada")
    with pytest.raises(NotAllowed, match="code is wrong"):
        join(workspace, "aaaa-bbbb-cccc", "Ada")


def test_a_class_code_is_neither_an_invitation_nor_a_session(workspace):
    bare = joining.open_link(workspace).code.replace("-", "")
    assert signin.as_holder(workspace, bare, safe_channel=True).account is None
    with pytest.raises(NotSignedIn):
        signin.redeem(workspace, bare, safe_channel=True)


@pytest.mark.parametrize("name", ["", " \u200b ", "x" * 61, "a\0b"])
def test_a_name_must_be_one(workspace, name):
    with pytest.raises(PreflabError, match="name"):
        joined(workspace, name)


def test_a_link_makes_only_so_many_accounts(workspace, monkeypatch):
    monkeypatch.setattr(joining, "MOST_JOINERS", 1)
    joined(workspace, "Ada")
    with pytest.raises(NotAllowed, match="its limit"):
        joined(workspace, "Bo")


def test_an_owner_who_tries_the_link_stays_signed_in(server):
    owner = server.client()
    reply = owner.post("/api/class/join", json={"code": joining.open_link(server.workspace).code, "name": "Trial"})
    assert reply.status_code == 403
    assert "signed in as <b>owner</b>" in owner.get("/join").text
