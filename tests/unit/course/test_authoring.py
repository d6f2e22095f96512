import pytest

from preflab.course.catalogue import read_course
from tests.learner import pytest_in


@pytest.fixture
def own(cli, tmp_path):
    cli("exercise", "new", tmp_path / "own" / "my-vote")
    return tmp_path / "own" / "my-vote"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_new_exercise_passes_the_check_and_joins_a_kit(cli, own, tmp_path):
    [proof] = cli("exercise", "check", own.parent, "--json")["exercises"]
    assert proof == {"exercise": "my-vote", "checks": 3, "wrong_solutions": 3, "problems": []}
    cli("kit", tmp_path / "kit", "--exercises", own)
    (tmp_path / "kit/my-vote/practice.py").write_text((own / "solution.py").read_text())
    assert "3 of 3 checks passed" in pytest_in(tmp_path / "kit", "-m", "my_vote").stdout


def test_files_saved_on_windows_are_the_same_exercise(own):
    before = read_course(own)
    for path in own.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_course(own) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "words"),
    [
        ("guided.py", "raise NotImplementedError", "pass", 1, "guided.py fails no check by raising"),
        ("test_practice.py", ".returns(winner)", ".returns(loser)", 1, "solution.py fails test_winner"),
        ("test_practice.py", "[]).returns(None)", "[])", 1, "is not caught by test_no_votes"),
        ("test_practice.py", "import call", "import call, cal", 1, "cannot import name 'cal'"),
        ("test_practice.py", "test_no_votes(practice)", "test_no_votes(practice, tmp_path)", 1, "practice and rng"),
        ("example.py", "print(", "prnt(", 1, "example.py raised NameError"),
        ("exercise.toml", 'answer = "yes"', 'answer = "no"', 1, "should give 'no', not 'yes'"),
        ("exercise.toml", "version = 1", "version = 1\nrefresh = ['nothing']", 2, "refresh names nothing"),
        ("exercise.toml", "version = 1", "verison = 1", 2, "unknown field `verison`"),
        ("lesson.md", "## Task", "## Job", 2, "must consist of these headings"),
    ],
)
def test_the_check_names_what_is_wrong(cli, own, file, old, new, status, words):
    edit(own / file, old, new)
    assert words in cli("exercise", "check", own, status=status)


def test_an_existing_folder_is_never_written_into(cli, own):
    assert "already exists" in cli("exercise", "new", own, status=2)


def test_a_folder_without_exercises_is_refused_unless_it_holds_failure_cases(cli, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    assert "no exercise.toml" in cli("kit", tmp_path / "kit", "--exercises", empty, status=2)
    (empty / "failures.toml").touch()
    assert read_course(empty) == read_course()
