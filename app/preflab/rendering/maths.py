"""LaTeX as MathML, which browsers draw with no script or font of ours."""

from html import escape

import nh3
from latex2mathml.converter import convert

LONGEST_FORMULA = 5000

# The converter passes markup in \text{} and addresses in \href{} straight through.
_CLEANER = nh3.Cleaner(
    tags={
        *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mroot", "mrow", "mspace", "msqrt"),
        *("mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
    },
    attributes={
        "*": {
            "accent",
            "columnalign",
            "display",
            "displaystyle",
            "fence",
            "form",
            "linethickness",
            "mathvariant",
            "stretchy",
        }
    },
)


def mathml(latex: str, block: bool) -> str:
    """The formula or, where it cannot be drawn whole, its source."""
    source = f"<code>{escape(latex)}</code>"
    if len(latex) > LONGEST_FORMULA:
        return source
    try:
        converted = convert(latex, display="block" if block else "inline")
    except Exception:  # noqa: BLE001 - the converter's errors share no base class
        return source
    cleaned = _CLEANER.clean(converted)
    return cleaned if cleaned.count("<") == converted.count("<") else source
