import itertools

import pytest


@pytest.fixture
def release(cli, tmp_path):
    """Releases a dataset under a licence, into a new folder, and returns the folder."""
    numbers = itertools.count(1)

    def make(*flags, dataset="d"):
        folder = tmp_path / f"release-{next(numbers)}"
        cli("release", dataset, "--out", folder, "--license", "CC-BY-4.0", *flags)
        return folder

    return make
