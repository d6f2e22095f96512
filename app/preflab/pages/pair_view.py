"""A pair as a reviewer would see it, for previews and examples."""

from collections.abc import Sequence

from preflab.model.content import Pair
from preflab.pages import widgets
from preflab.rendering.content import Renderer
from preflab.routes.assets import owner_url


def show(pair: Pair, key: str, titles: Sequence[str] = ("A", "B")) -> None:
    """For owners: assets are fetched by their digests."""
    renderer = Renderer(owner_url)
    sides = [
        {"title": title, "html": renderer.candidate(side)} for title, side in zip(titles, (pair.a, pair.b), strict=True)
    ]
    widgets.mount("pair", {"prompt": renderer.prompt(pair.prompt), "sides": sides}, key)
