from itertools import chain, product
from statistics import fmean

IS_VOTE = {"a": True, "b": True, "tie": True, "abstain": False, "needs_review": False}


def shared_votes(first, second):
    if unknown := [verdict for verdict in chain(first, second) if verdict not in list(IS_VOTE)]:
        raise ValueError(f"not verdicts: {unknown}")
    # With strict=True, zip raises ValueError if the lengths differ.
    return [two for two in zip(first, second, strict=True) if all(map(IS_VOTE.get, two))]


def raw_agreement(votes):
    return fmean(one == other for one, other in votes) if votes else None


def chance_agreement(votes):
    # Luck is the raw agreement between each of one annotator's votes and every one of the other's.
    return raw_agreement([(one[0], other[1]) for one, other in product(votes, votes)])


def cohen_kappa(votes):
    if len(set(chain(*votes))) < 2:
        return None
    # The same formula, rearranged: the real disagreement, as a share of what luck would give.
    return 1 - (1 - raw_agreement(votes)) / (1 - chance_agreement(votes))


def report(first, second):
    votes = shared_votes(first, second)
    cast = list(chain(*votes))
    balance = {verdict: cast.count(verdict) for verdict in IS_VOTE if IS_VOTE[verdict]}
    return {"n": len(cast) // 2, "balance": balance, "raw": raw_agreement(votes), "kappa": cohen_kappa(votes)}
