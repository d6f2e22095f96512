import pytest

from preflab.classroom import asking
from preflab.classroom.model_tutor import ModelTutor
from preflab.model.errors import NotFound, NotSignedIn, PreflabError, Unavailable
from tests.pupils import EXERCISE, Endpoint, joined


@pytest.fixture(autouse=True)
def _no_tutor_of_the_developers(monkeypatch):
    for name in ("URL", "MODEL", "KEY"):
        monkeypatch.delenv(f"PREFLAB_TUTOR_{name}", raising=False)


@pytest.fixture
def endpoint(monkeypatch):
    with Endpoint() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running


def exchanges(learner):
    return [(each.question, each.reply) for each in asking.mailbox(learner).questions]


@pytest.mark.both_databases
def test_a_reply_reaches_only_who_asked(workspace):
    ada, bo = joined(workspace, "Ada"), joined(workspace, "Bo")
    asking.ask_instructor(ada, EXERCISE, "Why\0?")
    asking.ask_instructor(bo, EXERCISE, "How?")
    first, second = asking.inbox(workspace).waiting
    asking.reply(workspace, first.id, "Because.")
    assert (first.name, exchanges(ada), exchanges(bo)) == ("Ada", [("Why\0?", "Because.")], [("How?", None)])
    assert asking.inbox(workspace).waiting == [second]
    assert asking.mailbox(workspace.acting_as(None)) == asking.Mailbox()


@pytest.mark.both_databases
def test_the_model_is_told_to_hint_and_is_sent_only_the_question(workspace, endpoint):
    ada = joined(workspace, "Ada")
    asking.ask_model(ada, EXERCISE, "Why is True accepted?")
    [(path, authorization, body)] = endpoint.requests
    system, user = body["messages"]
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", "Bearer k3y", "tiny")
    assert "Never write the solution" in system["content"]
    assert user == {"role": "user", "content": "Why is True accepted?"}
    assert "Ada" not in str(body)
    assert asking.mailbox(ada).model == "tiny at 127.0.0.1"
    assert exchanges(ada) == [("Why is True accepted?", "What is the type of `True`?")]
    assert (len(asking.inbox(workspace).by_model), asking.inbox(workspace).waiting) == (1, [])


def test_a_key_meant_for_another_service_is_not_sent(workspace, endpoint, monkeypatch):
    monkeypatch.delenv("PREFLAB_TUTOR_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", "invented")
    asking.ask_model(joined(workspace, "Ada"), EXERCISE, "Why?")
    assert endpoint.requests[0][1] == "Bearer none"


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (401, '{"error": {"message": "Wrong key: k3y"}}', "HTTP status 401"),
        (200, "<html>", "did not answer with a chat completion"),
        (200, "{}", "did not answer with a chat completion"),
        (200, '{"choices": []}', "did not answer with a chat completion"),
        (200, '{"choices": [{"message": {"content": null}}]}', "an empty answer"),
    ],
)
def test_a_failure_is_named_without_the_key_and_is_not_listed_as_sent(workspace, endpoint, caplog, status, body, words):
    ada, endpoint.status, endpoint.body = joined(workspace, "Ada"), status, body
    with pytest.raises(Unavailable, match=words) as failure:
        asking.ask_model(ada, EXERCISE, "Why?")
    assert "k3y" not in str(failure.value) + caplog.text
    assert exchanges(ada) == []


def test_failures_count_towards_the_rate_too(workspace, endpoint, monkeypatch):
    monkeypatch.setattr(asking, "MOST_IN_AN_HOUR", 1)
    monkeypatch.setattr(asking, "MOST_FOR_MODEL_IN_A_DAY", 2)
    ada, endpoint.status = joined(workspace, "Ada"), 500
    for learner, words in [
        (ada, "status 500"),
        (ada, "in an hour"),
        (joined(workspace, "Bo"), "status 500"),
        (joined(workspace, "Cy"), "for today"),
    ]:
        with pytest.raises(PreflabError, match=words):
            asking.ask_model(learner, EXERCISE, "Why?")
    assert len(endpoint.requests) == 2
    asking.ask_instructor(ada, EXERCISE, "Why?")


def test_nothing_is_sent_for_a_stranger_or_a_bad_question(workspace, endpoint):
    ada = joined(workspace, "Ada")
    for ask in (asking.ask_model, asking.ask_instructor):
        with pytest.raises(NotSignedIn):
            ask(workspace.acting_as(None), EXERCISE, "Why?")
        for exercise, question, words in [
            ("x", "Why?", "no exercise"),
            (EXERCISE, " ", "empty"),
            (EXERCISE, "?" * 20_001, "20,000"),
        ]:
            with pytest.raises(PreflabError, match=words):
                ask(ada, exercise, question)
    assert endpoint.requests == asking.inbox(workspace).waiting == []


def test_one_learner_cannot_fill_the_inbox(workspace):
    ada = joined(workspace, "Ada")
    for _ in range(asking.MOST_WAITING):
        asking.ask_instructor(ada, EXERCISE, "Why?")
    with pytest.raises(PreflabError, match="waiting for a reply"):
        asking.ask_instructor(ada, EXERCISE, "Why?")


def test_there_is_no_model_unless_both_its_address_and_its_name_are_given(workspace, monkeypatch):
    ada = joined(workspace, "Ada")
    with pytest.raises(NotFound):
        asking.ask_model(ada, EXERCISE, "Why?")
    monkeypatch.setenv("PREFLAB_TUTOR_MODEL", "tiny")
    for url in ("", "localhost:8000", "http://localhost:port"):
        monkeypatch.setenv("PREFLAB_TUTOR_URL", url)
        with pytest.raises(PreflabError, match="needs PREFLAB_TUTOR_URL"):
            ModelTutor.configured()
        assert asking.mailbox(ada).model is None
