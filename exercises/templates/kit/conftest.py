import platform

import pytest

if tuple(map(int, platform.python_version_tuple()[:2])) < (3, 11):
    pytest.exit(f"This kit needs Python 3.11 or later, and this is {platform.python_version()}.", 4)

pytest_plugins = ["checker.plugin"]
