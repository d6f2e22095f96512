"""Markdown with tables, highlighted code and maths. HTML in the source is shown, never obeyed."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from preflab.rendering.maths import mathml

LONGEST = 100_000
"""Longer texts are shown as they are, since parsing them would hold up the desk."""

_LANGUAGES = {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases}
_FORMATTER = HtmlFormatter(nowrap=True)


@lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)


def highlighted(code: str, language: str, attributes: str = "") -> str:
    language = language.lower()
    return highlight(code, _lexer(language), _FORMATTER) if language in _LANGUAGES else escape(code)


def _link(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    return _link_to(str(tokens[index].attrs["href"]))


def _link_to(url: str) -> str:
    """Only addresses elsewhere become links: one into the app could act with the reviewer's rights."""
    if not url.lower().startswith(("http://", "https://", "mailto:")):
        return f'<a title="{escape(url)}">'
    return f'<a href="{escape(url)}" title="{escape(url)}" target="_blank" rel="noopener noreferrer">'


def image(url: str, description: str = "") -> str:
    if url.startswith("data:image/"):
        return f'<img src="{escape(url)}" alt="{escape(description or "Image")}">'
    return f"{_link_to(url)}Image, not fetched: {escape(description or url[:200])}</a>"


def _image(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    return image(str(tokens[index].attrs["src"]), tokens[index].content)


def _maths(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    token = tokens[index]
    number = escape(f"({token.info})") if token.type == "math_block_eqno" else ""
    return mathml(token.content, block=token.type != "math_inline") + number


def _own_direction(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    tokens[index].attrSet("dir", "auto")
    return renderer.renderToken(tokens, index, *rest)


def _parser(with_maths: bool) -> MarkdownIt:
    # Without `reference`, a line such as "[1]: source" stays in sight instead of vanishing as a link definition.
    parser = MarkdownIt("js-default", {"breaks": True, "highlight": highlighted, "maxNesting": 40}).disable("reference")
    if with_maths:
        parser.use(texmath_plugin, delimiters="brackets")
        parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
        for kind in ("math_inline", "math_inline_double", "math_block", "math_block_eqno"):
            parser.add_render_rule(kind, _maths)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("image", _image)
    for kind in ("paragraph_open", "heading_open", "bullet_list_open", "ordered_list_open", "table_open"):
        parser.add_render_rule(kind, _own_direction)
    return parser


_PLAIN, _WITH_MATHS = _parser(with_maths=False), _parser(with_maths=True)


def markdown(text: str) -> str:
    if len(text) > LONGEST:
        return f'<div class="raw" dir="auto">{escape(text)}</div>'
    return str((_WITH_MATHS if "$" in text or "\\" in text else _PLAIN).render(text))
