"""Responses that a browser saves as a file."""

from urllib.parse import quote

from preflab.routes.calls import PRIVATE


def saved_as(name: str) -> dict[str, str]:
    """The headers of a download that no cache may keep. `name` can be any text."""
    quoted = quote(name, safe="")
    # `curl -OJ` reads only the plain form.
    parameter = f'filename="{name}"' if quoted == name else f"filename*=utf-8''{quoted}"
    return PRIVATE | {"content-disposition": f"attachment; {parameter}"}
