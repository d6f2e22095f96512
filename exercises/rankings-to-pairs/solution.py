from itertools import combinations


def verdict_of(rank_a, rank_b):
    # None comes first: two missing ranks are equal, but they are not a tie.
    if rank_a is None or rank_b is None:
        return None
    if rank_a == rank_b:
        return "tie"
    return "a" if rank_a < rank_b else "b"


def implied_pairs(ranking_id, ranks):
    if len(ranks) < 2:
        raise ValueError("a pair needs two candidates")
    for candidate, rank in ranks.items():
        if rank is not None and (type(rank) is not int or rank < 1):
            raise ValueError(f"the rank of {candidate} must be None or an int of 1 or more, not {rank!r}")
    return [
        {"ranking_id": ranking_id, "a": a, "b": b, "verdict": verdict_of(ranks[a], ranks[b])}
        for a, b in combinations(ranks, 2)
    ]


def training_pairs(pairs):
    written = []
    withheld = {"tie": 0, "unlabelled": 0}
    for pair in pairs:
        if pair["verdict"] == "a":
            written.append({"ranking_id": pair["ranking_id"], "chosen": pair["a"], "rejected": pair["b"]})
        elif pair["verdict"] == "b":
            written.append({"ranking_id": pair["ranking_id"], "chosen": pair["b"], "rejected": pair["a"]})
        elif pair["verdict"] == "tie":
            withheld["tie"] += 1
        else:
            withheld["unlabelled"] += 1
    return {"written": written, "withheld": withheld}
