"""Where the app listens, and the names that it answers to."""

import errno
import socket
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from preflab.model.errors import PreflabError


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


@dataclass(frozen=True)
class Site:
    host: str
    port: int
    url: str  # what others open, without a final slash

    @classmethod
    def at(cls, host: str, port: int, public_url: str | None = None) -> Self:
        if public_url is None:
            name = {"127.0.0.1": "localhost", "0.0.0.0": socket.gethostname(), "::": socket.gethostname()}.get(
                host, host
            )
            return cls(host, port, f"http://{f'[{name}]' if ':' in name else name}:{port}")
        parts = urlsplit(public_url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
            raise PreflabError(f"--public-url must look like https://example.org/preflab, not {public_url!r}.")
        return cls(host, port, public_url.rstrip("/"))

    @property
    def base_path(self) -> str:
        return urlsplit(self.url).path

    @property
    def owner_url(self) -> str:
        """An owner needs loopback or TLS."""
        if self.url.startswith("https:") or is_loopback(urlsplit(self.url).hostname or ""):
            return self.url
        return f"http://localhost:{self.port}{self.base_path}"

    def answers_to(self, name: str) -> bool:
        """Refusing other names stops a hostile page from pointing its own name at this server. An address cannot be."""
        public = (urlsplit(self.url).hostname or "").lower()
        if is_loopback(name) or name == public:
            return True
        return not is_loopback(self.host) and (_is_address(name) or name == f"{public}.local")


def listen(site: Site) -> socket.socket:
    """Take the port, and no other: browsers keep a learner's progress under the exact address."""
    try:
        family = socket.AF_INET6 if ":" in site.host else socket.AF_INET
        listener = socket.create_server((site.host, site.port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PreflabError(
                f"Port {site.port} is busy. Is preflab already running? Stop that program, or choose another port "
                "with --port (progress that a browser saved under this port will not show there)."
            ) from None
        raise PreflabError(f"Cannot listen on {site.host}:{site.port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
