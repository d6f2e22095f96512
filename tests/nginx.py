"""A real nginx on loopback, configured by the block in docs/deployment.md."""

import re
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.harness import CLASSROOM_HOST
from tests.programs import nginx

_DOCUMENTED = re.search(r"```nginx\n(.*?)```", (Path(__file__).parents[1] / "docs/deployment.md").read_text(), re.S)[1]
_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def documented(port, app_ports, also_plain=None):
    """With nothing changed but its name, ports and paths. `also_plain` is a port on which it has no TLS."""
    text = _DOCUMENTED
    for old, new in {
        "listen 443 ssl;": f"listen 127.0.0.1:{port} ssl;" + (f"listen 127.0.0.1:{also_plain};" if also_plain else ""),
        "server 127.0.0.1:8501;": "".join(f"server 127.0.0.1:{app_port};" for app_port in app_ports),
        "/etc/ssl/example.org/": "",
        "/var/log/nginx/": "",
        "example.org": CLASSROOM_HOST,
    }.items():
        assert old in text, old
        text = text.replace(old, new)
    return text


@contextmanager
def running(configuration, port):
    """Yields its folder, which holds its logs and its certificate, fullchain.pem."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        certificate = (
            f"req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN={CLASSROOM_HOST}"
        )
        subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
        buffers = "".join(f"{kind}_temp_path {kind};" for kind in _BUFFERS)
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}\n"
            f"http {{ access_log access.log; {buffers}\n{configuration} }}"
        )
        with subprocess.Popen([nginx(), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
            try:
                while not _answers(port):
                    assert process.poll() is None, (folder / "error.log").read_text()
                    time.sleep(0.02)
                yield folder
            finally:
                process.kill()


def _answers(port):
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
