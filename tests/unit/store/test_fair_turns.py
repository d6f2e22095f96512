import threading
import time
from contextlib import closing

from sqlalchemy import event

from preflab.store.workspace import Workspace


def test_a_process_that_writes_batch_after_batch_lets_a_waiting_reviewer_in(workspace):
    turns, is_waiting = [], threading.Event()

    def save(reviewers):
        with reviewers.write():
            turns.append("verdict")

    with closing(Workspace.open(workspace.folder)) as reviewers:
        event.listen(reviewers.database.engine, "before_cursor_execute", lambda *_: is_waiting.set())
        saving = threading.Thread(target=save, args=[reviewers])
        with workspace.write():
            saving.start()
            is_waiting.wait()
            time.sleep(0.05)  # so that it has been refused, and sleeps between tries
        with workspace.write():
            turns.append("next batch")
        saving.join()
    assert turns == ["verdict", "next batch"]
