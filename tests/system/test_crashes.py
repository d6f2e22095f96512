"""A few seeded kills of each kind of work. tests/benchmarks/faults.py makes many more."""

import random

import pytest

from tests.crashes import SCENARIOS


@pytest.mark.parametrize("on_postgres", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["sqlite", "postgres"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_killed_work_is_whole_or_absent_and_can_be_done_again(scenario, on_postgres, postgres, tmp_path):
    def prepared(name):
        return scenario(tmp_path / name, postgres.database() if on_postgres else None)

    steps, _ = prepared("whole").run()
    killed = prepared("killed")
    assert killed.run(killed_at_step=random.Random(scenario.__name__).randrange(steps // 3, steps - 5)) is None
    killed.check()
