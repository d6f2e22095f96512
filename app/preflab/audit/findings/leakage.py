"""Prompts shared between splits, or with an evaluation file."""

from itertools import chain

import numpy as np

from preflab.audit.check import Check, Instance, Result, not_checked
from preflab.audit.leakage import Leak, leaks_among, matches_across
from preflab.audit.similarity import NONE
from preflab.audit.survey import ABSENT, Survey
from preflab.audit.wording import pairs
from preflab.model.wording import counted


class Leakage(Check):
    kind = "leakage"
    title = "Leakage"
    meaning = "A score on prompts that the model was trained on, or on near copies of them, is too good to be true."

    def conclude(self, survey: Survey) -> Result:
        parts = [part for part in (_between_splits(survey), _with_evaluation(survey)) if part]
        if not parts:
            return not_checked("There are fewer than two splits, and no evaluation set was given.")
        rows = [row for part in parts for row in part.rows]
        instances = chain.from_iterable(part.instances for part in reversed(parts))
        return Result(" ".join(part.sentence for part in parts), rows, instances)


def _breakdown(exact: int, total: int) -> str:
    return f" ({exact:,} exact, {total - exact:,} near)." if total else "."


def _between_splits(survey: Survey) -> Result | None:
    rows = np.flatnonzero(survey.pairs.split != ABSENT)
    ids, splits, prompts = (
        column[rows].tolist() for column in (survey.pairs.id, survey.pairs.split, survey.pairs.prompt)
    )
    placed = list(zip(ids, (survey.splits.names[split] for split in splits), prompts, strict=True))
    leaks = leaks_among(survey.prompts, placed, survey.options.mentions)
    if len(survey.splits.names) < 2 and not leaks:
        return None
    row_of = dict(zip(ids, rows.tolist(), strict=True))

    def instance(leak: Leak) -> Instance:
        splits = " and ".join(sorted((leak.split, leak.other_split)))
        if leak.other_pair == leak.pair:
            return f"This pair was imported under both {splits}.", [row_of[leak.pair]]
        note = f"{'The same prompt is' if leak.exact else 'Nearly the same prompt is'} in {splits}."
        return note, [row_of[leak.pair], row_of[leak.other_pair]]

    breakdown = _breakdown(sum(leak.exact for leak in leaks), len(leaks))
    sentence = f"{pairs(len(leaks))} whose prompt is also in another split{breakdown}"
    mutual = {leak.pair: leak.other_pair for leak in leaks}
    once = (leak for leak in leaks if leak.pair <= leak.other_pair or mutual.get(leak.other_pair) != leak.pair)
    return Result(sentence, [row_of[leak.pair] for leak in leaks], map(instance, once))


def _with_evaluation(survey: Survey) -> Result | None:
    against = survey.options.against
    if against is None:
        return None
    prompts = np.concatenate((survey.pairs.prompt, survey.evaluation))
    matches = matches_across(survey.prompts, prompts, np.repeat([0, 1], [survey.size, len(survey.evaluation)]))
    rows = np.flatnonzero(matches[: survey.size] != NONE)
    exact = prompts[rows] == prompts[matches[rows]]

    def instance(row: int, same: bool) -> Instance:
        number = against.prompts[matches[row] - survey.size][0]
        place = f"{against.numbered_by} {number} of {against.name}"
        return f"{'The same' if same else 'Nearly the same'} prompt is in {place}.", [row]

    sentence = f"{pairs(len(rows))} whose prompt is among the {len(np.unique(survey.evaluation)):,} of {against.name}"
    sentence += _breakdown(int(exact.sum()), len(rows))
    if against.unread:
        unread = counted(len(against.unread), "row")
        sentence += f" Not compared: {unread} that could not be read, from row {against.unread[0]}."
    return Result(sentence, rows, map(instance, rows.tolist(), exact))
