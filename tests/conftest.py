import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from preflab.cli import main
from preflab.store.workspace import Workspace
from tests.harness import Server, environment_of

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_developers_workspace(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFLAB_HOME", str(tmp_path_factory.mktemp("default-workspace")))
        patch.delenv("PREFLAB_DATABASE_URL", raising=False)
        yield


@pytest.fixture
def workspace(tmp_path):
    opened = Workspace.open(tmp_path / "workspace")
    yield opened
    opened.close()


@pytest.fixture
def cli(workspace):
    """Runs a command on `workspace` and checks its exit status. Returns its JSON with `--json`, or else its output."""

    def run(*arguments, status=0):
        arguments = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, arguments, env=environment_of(workspace), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One running app that tests share: give your datasets and people names of their own."""
    with Server(Workspace.open(tmp_path_factory.mktemp("served") / "workspace")) as running:
        yield running


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("PREFLAB_REAL_DATA")
    if not folder:
        pytest.skip("PREFLAB_REAL_DATA does not name the folder of real public files")
    return Path(folder)
