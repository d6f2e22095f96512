"""A detail of formatting that gives the label away."""

import re
from array import array
from collections.abc import Callable

import numpy as np

from preflab.audit.check import Check, Instance, Result, not_checked
from preflab.audit.survey import Options, Seen, Survey

MARGIN = 0.4
"""A tell points the same way in at least 90% of the pairs where just one side has it..."""
COVERAGE = 0.05
"""...and those are at least this share of the pairs with a winner."""

_LIST_ITEM = re.compile(r"\n *(?:[-*•]|\d+[.)]) ")
_TRAITS: dict[str, Callable[[str], object]] = {
    "starts with a space": lambda text: text[0] in " \t\xa0",
    "starts with a line break": lambda text: text[0] in "\r\n",
    "starts in lower case": lambda text: text[:20].lstrip()[:1].islower(),
    "starts with a quotation mark": lambda text: text[0] in "\"'“",
    "starts with a word like Sure": lambda text: text[:20].lstrip().startswith(("Sure", "Certainly", "Of course")),
    "starts with an apology": lambda text: text[:20].lstrip().startswith(("Sorry", "I'm sorry", "I apologi")),
    "ends with whitespace": lambda text: text[-1].isspace(),
    "ends without punctuation": lambda text: text[-20:].rstrip()[-1:].isalnum(),
    "ends with a tag": lambda text: text[-20:].rstrip()[-1:] == ">",
    "has Windows line endings": lambda text: "\r" in text,
    "has a blank line": lambda text: "\n" in text and "\n\n" in text,
    "has an escaped line break": lambda text: "\\" in text and "\\n" in text,
    "has curly quotes": lambda text: "’" in text or "“" in text,
    "has bold text": lambda text: "*" in text and "**" in text,
    "has a heading": lambda text: "#" in text and (text[0] == "#" or "\n#" in text),
    "has a list": _LIST_ITEM.search,
    "has a code block": lambda text: "`" in text and "```" in text,
}


class FormatTell(Check):
    kind = "format_tell"
    title = "Format tells"
    meaning = "A model can score well by spotting a formatting detail that only one side has, and learn nothing else."

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._traits = array("B")

    def see(self, seen: Seen) -> None:
        for text in (seen.a, seen.b):
            self._traits.extend([1 if has(text) else 0 for has in _TRAITS.values()] if text else bytes(len(_TRAITS)))

    def conclude(self, survey: Survey) -> Result:
        traits = np.frombuffer(self._traits, np.int8).reshape(-1, len(_TRAITS))
        decided = [each for each in survey.decided_by_criterion(texts_only=True) if len(each.rows)]
        if not decided:
            return not_checked("No pair of two texts has a winner.")
        sentences, shares, flagged = [], {}, []
        instances: list[Instance] = []
        for each in decided:
            criterion, rows, winners, losers = each
            for trait, lead in zip(_TRAITS, (traits[winners] - traits[losers]).T, strict=True):
                wins = survey.wins_when_ahead(each, lead) if np.count_nonzero(lead) >= COVERAGE * len(rows) else None
                if wins and wins.is_lopsided(MARGIN, len(_TRAITS) * len(decided)):
                    side, under = "winner" if wins.value > 0.5 else "loser", survey.under(criterion)
                    told = rows[lead == (1 if wins.value > 0.5 else -1)].tolist()
                    sentences.append(f"Where just one answer {trait}{under}, it wins {wins}.")
                    shares[f"Wins if it {trait}{under}"] = wins
                    flagged += told
                    instances += [(f"Only the {side} {trait}.", [row]) for row in told[:10]]
        nothing = f"None of {len(_TRAITS)} details of formatting gives the winner away."
        return Result(" ".join(sentences) or nothing, flagged, instances, shares)
