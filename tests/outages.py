"""What can befall a server while people review. `reviewing` checks afterwards that nothing was lost."""

import errno
import os
import subprocess
import time
from contextlib import contextmanager

from preflab.store import schema
from tests.crowd import Crowd
from tests.factories import entry, store


@contextmanager
def reviewing(server, reviewers=4, pairs=5000, pause=0.1):
    name = f"outage {time.time_ns()}"
    store(server.workspace, name, map(entry, range(pairs)))
    with Crowd([server], name, reviewers, pause=pause) as crowd:
        crowd.wait_for(1)
        yield crowd
        crowd.wait_for(1)
        pressed = set(crowd.meant.copy())
        crowd.wait_until(lambda: pressed <= crowd.acknowledged)
    crowd.assert_stored_exactly_once()
    with server.workspace.read() as connection:
        assert schema.damage(connection) == []
    assert "Traceback" not in server.log.read_text()


def kill_and_restart(server, crowd, rng):
    crowd.wait_for(rng.randint(1, 20))
    time.sleep(rng.uniform(0, 0.02))
    server.kill()
    server.start()


def until_refused(crowd):
    """The message that reviewers get next."""
    crowd.refusals.clear()
    crowd.wait_until(lambda: crowd.refusals)
    (status, message), *_ = crowd.refusals.copy()
    assert status == 503, message
    return message


@contextmanager
def small_disk(folder, megabytes):
    """A file system in memory. Mounting it needs root on Linux: elsewhere this raises `PermissionError`."""
    folder.mkdir(exist_ok=True)
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], capture_output=True
    ).returncode:
        raise PermissionError("A file system cannot be mounted here")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, leaving=0):
    ballast = disk / "ballast"
    with ballast.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    os.truncate(ballast, ballast.stat().st_size - leaving)
    try:
        yield
    finally:
        ballast.unlink()
