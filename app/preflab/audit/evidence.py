"""Gather all that a dataset says about each of its labels, for triage and for `suspect_label`."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from preflab.arrays import ABSENT, Flags, Floats, Ints
from preflab.audit.data import STATUSES, VERDICTS, AuditData, CaseView, precedence
from preflab.audit.shares import share
from preflab.model.dataset import Case
from preflab.model.judgment import IN_TRIAGE, VOTES, Judgment, Tier, Verdict, own_verdicts
from preflab.model.outcome import Status
from preflab.triage import model
from preflab.triage.doubts import SOURCES, Evidence
from preflab.triage.labels import Review, label_of, parts, review_of
from preflab.triage.model import DIRECTION, TIE, Term, Votes, sums

_OWN_WEIGHTS = 8  # judges, and scores, that each get a term. The other judges share one
_SCORE_NAME = re.compile("score|rating|reward", re.IGNORECASE)
_SIDE_A = re.compile(r"(?<=_)a$|^a(?=_)")
_IDENTICAL = 0.9  # the doubt about a winner that has the same text as its loser
_LEAST_EDGE = 0.05  # over a half, for evidence to count as better than chance
_LEAST_DOUBT, _MOST_DOUBT = 1e-4, 0.95  # the model is surer than it should be at both ends

# How far verdicts are expected to move the log odds: the standard deviations of the priors in `doubts.learn`.
_OVERALL, _PER_FEATURE = 1.0, 0.3
_PER_ANSWER, _PER_MODEL, _PER_TWIN, _PER_PROMPT, _PER_ORIGIN = 0.6, 0.3, 2.0, 0.4, 0.5


class _CurrentVotes(NamedTuple):
    """Votes under the main criterion, without those that check a label."""

    row: Ints
    annotator: Ints
    verdict: Ints
    precedence: Ints


class _Score(NamedTuple):
    name: str
    annotator: str | None = None  # these two are for a score that came with a vote
    criterion: str | None = None


class EvidenceCollector:
    """Show it every case that `AuditData` takes, and call `evidence` once that is finished."""

    def __init__(self) -> None:
        self._checked: dict[int, tuple[list[Judgment], int, bool]] = {}
        self._scores: dict[_Score, tuple[array[int], array[float]]] = defaultdict(lambda: (array("q"), array("d")))

    def see(self, seen: CaseView) -> None:
        case = seen.case
        if any(j.tier >= Tier.REVIEWER for j in case.judgments) and any(
            j.tier is not Tier.REVIEWER or j.selected_by in IN_TRIAGE for j in case.judgments
        ):
            self._checked[seen.row] = case.judgments, case.overlap, case.stop_early
        for score, lead in _score_leads(case):
            self._scores[score][0].append(seen.row)
            self._scores[score][1].append(lead)

    def evidence(self, data: AuditData) -> Evidence:
        """Of the pairs that have a winner or a tie under the main criterion, or had one before they were checked."""
        labels, reviews, current = self._labels(data)
        rows = np.flatnonzero(labels != ABSENT)
        rows = rows[np.argsort(data.pairs.id[rows], kind="stable")]
        if not len(rows):
            none, table, zeros = np.zeros(0, int), np.zeros((0, len(SOURCES))), np.zeros(len(SOURCES))
            return Evidence(none, none, none, none, np.zeros(0), table, table, table.astype(int), zeros, zeros)
        place = np.full(data.size, ABSENT)
        place[rows] = np.arange(len(rows))
        votes, advice = _by_tier(_CurrentVotes(place[current.row], *current[1:]), len(rows))
        scores, relevant = (
            [],
            (each for score, each in self._scores.items() if score.criterion in (None, data.criterion)),
        )
        for score_rows, leads in sorted(relevant, key=lambda score: -len(score[0]))[:_OWN_WEIGHTS]:
            scores.append(sums(np.asarray(score_rows), np.asarray(leads), data.size)[rows])
        return _evidence(data, rows, labels[rows], reviews[rows], votes, advice, scores)

    def _labels(self, data: AuditData) -> tuple[Ints, Ints, _CurrentVotes]:
        """For most pairs these are the audit's outcomes. A pair that was checked is read again without its checks."""
        labels = np.where(data.labels < TIE, data.labels, ABSENT)
        labels[data.labels == 2 + STATUSES.index(Status.TIE)] = TIE
        reviews, judgments, reread = np.full(data.size, Review.NONE), data.judgments, array("i")
        for row, (history, overlap, stop_early) in self._checked.items():
            labelling = parts(history, data.criterion).labelling
            label = label_of(labelling, data.criterion, overlap, stop_early)
            labels[row] = VOTES.index(label) if label else ABSENT
            reviews[row] = review_of(history, data.criterion, overlap, stop_early)
            for j in own_verdicts(labelling):
                reread.extend((row, data.annotators.get(j.voter, ABSENT), VERDICTS.index(j.verdict), precedence(j)))
        kept = judgments.criterion == data.criteria.get(data.criterion)
        kept &= ~np.isin(judgments.row, list(self._checked))
        unchanged = np.stack([getattr(judgments, name)[kept] for name in _CurrentVotes._fields])
        current = np.hstack((unchanged, np.frombuffer(reread, np.int32).reshape(-1, len(_CurrentVotes._fields)).T))
        return labels, reviews, _CurrentVotes(*current[:, current[2] < len(VOTES)])


def _score_leads(case: Case) -> Iterator[tuple[_Score, float]]:
    """For each score in the metadata of a pair or of its votes, the first answer's less the second's."""
    found: list[tuple[_Score, Any, Any]] = []
    if case.pair.metadata:
        found += [(_Score(name), a, b) for name, a, b in _scores_in(case.pair.metadata, _chosen_side(case))]
    if any(judgment.note.metadata for judgment in case.judgments):
        for j in own_verdicts(case.judgments):
            if j.note.metadata and not j.set_aside:
                found += [(_Score(name, j.annotator, j.criterion), a, b) for name, a, b in _scores_in(j.note.metadata)]
    for score, first, second in found:
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(lead := float(first) - float(second)):
                yield score, lead


def _chosen_side(case: Case) -> Verdict | None:
    """Which answer the pair's row calls chosen. It is the second if a withdrawn source had them the other way round."""
    stated = (j.verdict for j in case.judgments if j.source == case.source)
    return next(stated, Verdict.A) if case.chosen_first else None


def _scores_in(metadata: dict[str, Any], chosen: Verdict | None = None) -> Iterator[tuple[str, Any, Any]]:
    """A name, with the values for the two answers, which need not be numbers."""
    if isinstance(a := metadata.get("candidate_a"), dict) and isinstance(b := metadata.get("candidate_b"), dict):
        yield from ((name, a[name], b.get(name)) for name in a if _SCORE_NAME.search(name))
    scores = {name.lower(): value for name, value in metadata.items() if _SCORE_NAME.search(name)}
    for name, value in scores.items():
        if chosen and "chosen" in name:
            rejected = scores.get(name.replace("chosen", "rejected"))
            yield (name, rejected, value) if chosen is Verdict.B else (name, value, rejected)
        elif _SIDE_A.search(name):
            yield name, value, scores.get(_SIDE_A.sub("b", name))


def _by_tier(current: _CurrentVotes, size: int) -> tuple[Votes, Votes]:
    """The votes that decide each pair, and the others. A tier's unnamed votes count as one voter's."""
    row, annotator, verdict, tier = (column[current.row != ABSENT] for column in current)
    deciding = np.zeros(size, tier.dtype)
    np.maximum.at(deciding, row, tier)
    voter = np.where(annotator == ABSENT, tier, annotator + max(Tier) + 1).clip(0)
    decides = tier == deciding[row]
    return Votes(row[decides], voter[decides], verdict[decides]), Votes(
        row[~decides], voter[~decides], verdict[~decides]
    )


def _evidence(
    data: AuditData, rows: Ints, labels: Ints, reviews: Ints, votes: Votes, advice: Votes, scores: list[Floats]
) -> Evidence:
    size, direction = len(rows), DIRECTION[labels]
    answers = _numbered(np.stack((data.answers(2 * rows), data.answers(2 * rows + 1))))
    models = np.stack((data.pairs.model_a[rows], data.pairs.model_b[rows]))
    winner = np.where(labels == TIE, ABSENT, answers[labels % TIE, np.arange(size)])
    twins = _numbered(data.twins[rows] + winner)  # the same content and the same label
    judges, other_judges = _judges(advice, size)
    lengths = np.log1p(data.responses.lengths)
    words = data.reward.leads[rows] if data.reward else np.zeros(size)
    text = [words, lengths[2 * rows] - lengths[2 * rows + 1]]

    columns = {"judges": judges, "scores": [*map(_scaled, scores)], "text": [*map(_scaled, text)]}
    terms = [("answers", _strengths(answers)), ("models", _strengths(models)), ("judges", other_judges)]
    for source, leads in columns.items():
        # A judge or score that no label goes against is where the labels came from, and would only vouch for them.
        terms += [(source, _single(lead)) for lead in leads if source == "text" or (lead * direction < 0).any()]
    terms = [(source, term) for source, term in terms if len(term.rows)]
    fit = model.fit(labels, votes, [term for _, term in terms], _numbered(data.twins[rows]), twins)

    def for_label(lead: Floats) -> Floats:
        return np.where(labels == TIE, -np.abs(lead), lead * direction)

    by_source = np.zeros((len(SOURCES), size))
    for (source, _), lead in zip(terms, fit.leads, strict=True):
        by_source[list(SOURCES).index(source)] += lead
    support = for_label(by_source)
    identical = (answers[0] == answers[1]) & (labels != TIE)
    log_odds = logit(np.where(identical, _IDENTICAL, _LEAST_DOUBT + _MOST_DOUBT * fit.doubt))

    dissent = np.bincount(votes.rows, votes.verdicts != labels[votes.rows], size)
    features = [
        log_odds,
        direction,
        dissent,
        *support[:2],
        *(for_label(lead) for some in columns.values() for lead in some),
    ]
    scaled = [_PER_FEATURE * _scaled(feature - feature.mean()) for feature in features if np.ptp(feature)]
    scaled += [_OVERALL * overall for overall in (np.ones(size), labels == TIE) if overall.any()]
    labeller = np.full(size, ABSENT)
    labeller[votes.rows] = votes.voters
    labeller[np.bincount(votes.rows) > 1] = ABSENT
    alike = [(twins, _PER_TWIN), (data.pairs.prompt[rows], _PER_PROMPT)]
    alike += [(labeller, _PER_ORIGIN), (data.pairs.source[rows], _PER_ORIGIN)]
    groups, scales = _groups(labels, [(answers, _PER_ANSWER), (models, _PER_MODEL)], alike)
    return Evidence(
        ids=data.pairs.id[rows].astype(np.int32),
        labels=labels.astype(np.int8),
        reviews=reviews.astype(np.int8),
        dissent=dissent.clip(max=127).astype(np.int8),
        log_odds=log_odds.astype(np.float32),
        support=support.T.astype(np.float16),
        features=np.stack(scaled, axis=1, dtype=np.float32),
        groups=groups,
        group_scales=scales,
        accuracy=np.array([_accuracy(data, 2 * rows + labels % TIE, each * (labels != TIE)) for each in support]),
    )


def _accuracy(data: AuditData, winners: Ints, support: Floats) -> float:
    judged = winners[support != 0]
    right = share(np.count_nonzero(support > 0), len(judged), data.independent(judged, judged ^ 1))
    return right.value if right and right.value > 0.5 and right.is_lopsided(_LEAST_EDGE) else 0


def _numbered(values: Ints) -> Ints:
    return np.asarray(np.unique(values, return_inverse=True)[1].reshape(values.shape))


def _recurs(codes: Ints) -> Flags:
    return np.asarray((codes != ABSENT) & (np.bincount(codes.ravel() + 1)[codes + 1] > 1))


def _scaled(values: Floats) -> Floats:
    """To a typical size of 1, and with outliers cut back."""
    values = values / (np.abs(values).max() or 1)  # so that no square overflows
    typical = np.sqrt(np.sum(values**2) / (np.count_nonzero(values) or 1))
    return np.asarray((values / (typical or 1)).clip(-4, 4))


def _single(lead: Floats) -> Term:
    rows = np.flatnonzero(lead)
    return Term(rows, np.zeros(len(rows), int), lead[rows])


def _strengths(sides: Ints) -> Term:
    """A weight for each answer or model that is in several pairs. `sides` has each pair's first and second."""
    side, rows = np.nonzero(_recurs(sides) & (sides[0] != sides[1]))
    return Term(rows, sides[side, rows], DIRECTION[side].astype(float))


def _judges(advice: Votes, size: int) -> tuple[list[Floats], Term]:
    """The votes of each of the busiest judges, and a term for the rest, whose votes on a pair are averaged."""
    rows, voters, verdicts = advice
    activity = np.bincount(voters)
    busiest = [voter for voter in np.argsort(-activity, kind="stable")[:_OWN_WEIGHTS] if activity[voter]]
    own = [sums(rows, DIRECTION[verdicts] * (voters == voter), size).clip(-1, 1) for voter in busiest]
    rest = ~np.isin(voters, busiest)
    return own, Term(rows[rest], voters[rest], DIRECTION[verdicts[rest]] / np.bincount(rows[rest])[rows[rest]])


def _groups(labels: Ints, sided: list[tuple[Ints, float]], alike: list[tuple[Ints, float]]) -> tuple[Ints, Floats]:
    """`Evidence.groups` and their scales. What lowers the doubt as a winner raises it as a loser."""
    columns: list[Ints] = []
    scales: list[float] = []
    first, pairs = 0, np.arange(len(labels))
    kinds = [(np.stack((sides[labels % TIE, pairs], sides[1 - labels % TIE, pairs])), (-s, s)) for sides, s in sided]
    kinds = [(np.where(labels == TIE, ABSENT, sides), signed) for sides, signed in kinds]
    for codes, signed in (*kinds, *((codes[None], (scale,)) for codes, scale in alike)):
        if (shared := _recurs(codes)).any() and np.ptp(codes):
            columns += list(np.where(shared, codes + first, ABSENT))
            scales += signed
            first += codes.max() + 1
    return np.array(columns, np.int32).reshape(-1, len(labels)).T, np.array(scales)
