"""Verdicts that follow the side of the screen."""

import numpy as np

from preflab.audit.check import Check, Result, not_checked
from preflab.audit.codes import ABSENT
from preflab.audit.shares import share
from preflab.audit.survey import Survey

MARGIN = 0.05
_LISTED = 20


class PositionBias(Check):
    kind = "position_bias"
    title = "Position bias"
    meaning = "Blind review shuffles the sides, so a side that wins far over half the time is winning by its place."

    def conclude(self, survey: Survey) -> Result:
        judgments = survey.judgments
        counted = (judgments.blind == 1) & (judgments.left != ABSENT) & (judgments.verdict < 2)
        rows, annotators = judgments.row[counted], judgments.annotator[counted]
        went_left = (judgments.verdict == judgments.left)[counted]
        overall = share(np.count_nonzero(went_left), len(rows))
        if overall is None:
            return not_checked("No blind judgment names a winner and the side that it was shown on.")

        named = annotators != ABSENT
        tallies = zip(np.bincount(annotators[named], went_left[named]), np.bincount(annotators[named]), strict=True)
        each = {code: left for code, tally in enumerate(tallies) if (left := share(*tally))}
        biased = [code for code, left in each.items() if left.is_lopsided(MARGIN, len(each) + 1)]
        # Where particular annotators lean, theirs are the verdicts to look at again.
        suspect = np.isin(annotators, [code for code in biased if each[code].value > 0.5]) & went_left
        suspect |= np.isin(annotators, [code for code in biased if each[code].value < 0.5]) & ~went_left
        others = went_left[~np.isin(annotators, biased)]
        rest = share(np.count_nonzero(others), len(others))
        if rest and rest.is_lopsided(MARGIN, len(each) + 1):
            suspect |= went_left == (rest.value > 0.5)

        listed = sorted(each, key=lambda code: (code not in biased, -each[code].n))[:_LISTED]
        names = {code: survey.annotator_names[code] for code in listed}
        sentence = f"In blind judgments the left side wins {overall}."
        if biased:
            sentence += f" Leaning to one side: {', '.join(names[code] for code in listed if code in biased)}."
        instances = (
            (f"{names.get(annotators[i], 'An annotator')} chose the {'left' if went_left[i] else 'right'}.", [rows[i]])
            for i in np.flatnonzero(suspect)
        )
        shares = {"Left wins, overall": overall} | {f"Left wins for {names[code]}": each[code] for code in listed}
        return Result(sentence, rows[suspect], instances, shares)
