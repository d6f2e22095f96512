"""Markdown with tables, highlighted code and maths. HTML in the source is shown, never obeyed."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath.index import RuleDictType, make_block_func, make_inline_func
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from preflab.rendering.maths import LONGEST_FORMULA, mathml

LONGEST = 100_000
"""Longer texts are shown as they are, since parsing them would hold up the desk."""

_LANGUAGES = {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases}
_LANGUAGE_NAME = re.compile(r" *[\w+#.-]{1,20} *", re.ASCII)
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
    return mathml(tokens[index].content, block=tokens[index].type != "math_inline")


def _between(kind: str, opening: str, closing: str, before: str = "", after: str = "") -> RuleDictType:
    inside = rf"{before}((?:(?!{re.escape(closing)})[\s\S]){{1,{LONGEST_FORMULA}}})"
    pattern = re.compile(re.escape(opening) + inside + re.escape(closing) + after, re.MULTILINE)
    return {"name": kind, "rex": pattern, "tmpl": "", "tag": opening, "close": closing}


# The plugin's own rule for \[ \] drops the rest of the line, and takes the escaped brackets of \[1\] for maths.
_ON_ITS_OWN = _between("math_block", "\\[", "\\]", after=r"[ \t]*$")
_IN_A_LINE = [
    _between("math_inline", "\\(", "\\)"),
    _between("math_inline_double", "\\[", "\\]", before=r"(?=[^\]]{0,200}(?:[=^_+]|\\[a-z]))"),
]


def _own_direction(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    tokens[index].attrSet("dir", "auto")
    return renderer.renderToken(tokens, index, *rest)


def _parser(with_maths: bool) -> MarkdownIt:
    # Without `reference`, a line such as "[1]: source" stays in sight instead of vanishing as a link definition.
    parser = MarkdownIt("js-default", {"breaks": True, "highlight": highlighted, "maxNesting": 40}).disable("reference")
    if with_maths:
        parser.block.ruler.before("fence", "brackets", make_block_func(_ON_ITS_OWN))
        for rule in _IN_A_LINE:
            parser.inline.ruler.before("escape", f"brackets_{rule['name']}", make_inline_func(rule))
        parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
        for kind in ("math_inline", "math_inline_double", "math_block"):
            parser.add_render_rule(kind, _maths)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("image", _image)
    for kind in ("paragraph_open", "heading_open", "bullet_list_open", "ordered_list_open", "table_open"):
        parser.add_render_rule(kind, _own_direction)
    return parser


_PLAIN, _WITH_MATHS = _parser(with_maths=False), _parser(with_maths=True)


def markdown(text: str) -> str:
    """Where rendering would drop words, such as a table's surplus cells, the text is shown as it is."""
    if len(text) <= LONGEST:
        parser = _WITH_MATHS if "$" in text or "\\" in text else _PLAIN
        tokens = parser.parse(text)
        if _letters("".join(map(_shown_text, tokens))) >= _letters(text):
            return str(parser.renderer.render(tokens, parser.options, {}))
    return f'<div class="raw" dir="auto">{escape(text)}</div>'


def _shown_text(block: Token) -> str:
    """`info` is a list item's number, or what follows a fence: of that, only a language's name can be spared."""
    return block.content + (block.info if _LANGUAGE_NAME.fullmatch(block.info) else "")


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
