"""Invented learners, their work, and a stand-in for a model's endpoint, for tests and benchmarks alike."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec

from preflab.classroom import handing_in, joining
from preflab.classroom.work import Works
from preflab.course.syllabus import syllabus
from preflab.people import signin

EXERCISE = "preference-record"


def joined(workspace, name):
    """The workspace as a learner who has just joined."""
    session = joining.join(workspace.acting_as(None), joining.open_link(workspace).code, name)
    return signin.as_holder(workspace, session, safe_channel=False)


def checks(exercise=EXERCISE):
    return list(syllabus()[exercise].rules)


def at(minute):
    return f"2026-03-02T09:{minute:02}:00.000Z"


def guidance(kind, item=0, minute=0):
    return {"kind": kind, "item": item, "time": at(minute)}


def practice_run(failed=(), minute=10, exercise=EXERCISE, **changes):
    total = len(checks(exercise))
    run = {"version": syllabus()[exercise].version, "mode": "guided", "seed": 0, "support": [], "after_solution": False}
    return run | {"passed": total - len(failed), "total": total, "failed": list(failed), "time": at(minute)} | changes


def receipt(failed=(), minute=20, exercise=EXERCISE, **changes):
    return {
        "format": "preflab-receipt",
        "format_version": 1,
        "exercise": exercise,
        "exercise_version": syllabus()[exercise].version,
        "mode": "guided",
        "seed": 0,
        "file": "practice.py",
        "file_sha256": "0" * 64,
        "checks_sha256": syllabus()[exercise].checks_sha256,
        "altered": [],
        "results": [{"name": name, "outcome": "failed" if name in failed else "passed"} for name in checks(exercise)],
        "support": [],
        "declared": {"read_solution": False, "note": ""},
        "python": "3.11.7",
        "time": at(minute),
    } | changes


def hand_in(learner, exercise=EXERCISE, **work):
    hand_in_all(learner, {exercise: work})


def hand_in_all(learner, works):
    handing_in.hand_in(learner, msgspec.convert(works, Works))


class Endpoint(ThreadingHTTPServer):
    """Answers chat completions on loopback with `status` and `body`, and keeps the requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Completions)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"PREFLAB_TUTOR_URL": self.url, "PREFLAB_TUTOR_MODEL": "tiny", "PREFLAB_TUTOR_KEY": "k3y"}
        self.says("What is the type of `True`?")

    def says(self, hint):
        self.status, self.body = 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": hint}}]})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers["authorization"], body))
        self.send_response(self.server.status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(self.server.body.encode())

    def log_message(self, *arguments):
        pass
