"""The checks that every request and WebSocket passes first, Streamlit's own included."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from preflab.routes.calls import SAFE_CHANNEL
from preflab.server.site import Site, is_loopback

# Whatever a dataset's text holds, a page fetches nothing from elsewhere.
_PAGE_POLICY = "; ".join(
    [f"{kind}-src 'self' data: blob:" for kind in ("img", "media", "font", "connect", "frame")]
    + ["object-src 'none'", "frame-ancestors 'self'", "form-action 'self'"]
)
_DEFAULT_HEADERS = {
    "content-security-policy": _PAGE_POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.app = app
        self.site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers = MutableHeaders(scope=scope)
        name = _host_name(headers.get("host", ""))
        if refusal := self._refusal(scope, headers, name):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await PlainTextResponse(refusal, 403)(scope, receive, send)
        on_this_machine = is_loopback(name) and is_loopback((scope.get("client") or [""])[0])
        headers[SAFE_CHANNEL] = "yes" if on_this_machine or scope["scheme"] in ("https", "wss") else "no"

        async def with_default_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                response = MutableHeaders(scope=message)
                for header, value in _DEFAULT_HEADERS.items():
                    response.setdefault(header, value)
            await send(message)

        return await self.app(scope, receive, with_default_headers)

    def _refusal(self, scope: Scope, headers: Headers, name: str) -> str | None:
        if not self.site.answers_to(name):
            return "preflab does not answer to this host name. Name the address that you use with --public-url."
        origin = headers.get("origin")
        if origin is not None and origin.partition("://")[2].lower() != headers["host"].lower():
            return "Requests from other sites are refused."
        if "/_stcore/upload_file" in scope["path"]:  # open to anyone, and held in memory
            return "Uploads go through the Data page."
        return None


def _host_name(header: str) -> str:
    try:
        return "" if set(header) & set("@/\\ ;'") else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""
