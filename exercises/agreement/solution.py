VOTES = ("a", "b", "tie")
NOT_VOTES = ("abstain", "needs_review")


def shared_votes(first, second):
    if len(first) != len(second):
        raise ValueError("both annotators need a verdict for every pair")
    for verdict in first + second:
        if verdict not in VOTES + NOT_VOTES:
            raise ValueError(f"not a verdict: {verdict!r}")
    # Zip first and filter second, so that each vote stays beside its partner.
    both = zip(first, second, strict=True)
    return [(mine, yours) for mine, yours in both if mine in VOTES and yours in VOTES]


def raw_agreement(votes):
    if not votes:
        return None
    return sum(mine == yours for mine, yours in votes) / len(votes)


def chance_agreement(votes):
    if not votes:
        return None
    firsts = [mine for mine, _ in votes]
    seconds = [yours for _, yours in votes]
    n = len(votes)
    return sum((firsts.count(vote) / n) * (seconds.count(vote) / n) for vote in VOTES)


def cohen_kappa(votes):
    raw, chance = raw_agreement(votes), chance_agreement(votes)
    if chance is None or chance == 1:
        return None
    return (raw - chance) / (1 - chance)


def report(first, second):
    votes = shared_votes(first, second)
    balance = dict.fromkeys(VOTES, 0)
    for mine, yours in votes:
        balance[mine] += 1
        balance[yours] += 1
    return {"n": len(votes), "balance": balance, "raw": raw_agreement(votes), "kappa": cohen_kappa(votes)}
