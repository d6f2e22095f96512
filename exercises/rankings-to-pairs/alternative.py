OTHER_SIDE = {"a": "b", "b": "a"}


def implied_pairs(ranking_id, ranks):
    given = [rank for rank in ranks.values() if rank is not None]
    if any(isinstance(rank, bool) or not isinstance(rank, int) or rank <= 0 for rank in given):
        raise ValueError("ranks are whole numbers from 1")
    waiting, pairs = list(ranks), []
    while waiting:
        a = waiting.pop(0)
        for b in waiting:
            verdict = None
            if ranks[a] and ranks[b]:
                best = min(ranks[a], ranks[b])
                leaders = [side for side, candidate in (("a", a), ("b", b)) if ranks[candidate] == best]
                verdict = leaders[0] if len(leaders) == 1 else "tie"
            pairs.append({"ranking_id": ranking_id, "a": a, "b": b, "verdict": verdict})
    if not pairs:
        raise ValueError("a pair needs two candidates")
    return pairs


def training_pairs(pairs):
    verdicts = [pair["verdict"] for pair in pairs]
    return {
        # The verdict "a" or "b" is also the key under which the winner's ID is kept.
        "written": [
            {"ranking_id": pair["ranking_id"], "chosen": pair[side], "rejected": pair[OTHER_SIDE[side]]}
            for pair, side in zip(pairs, verdicts, strict=True)
            if side in OTHER_SIDE
        ],
        "withheld": {"tie": verdicts.count("tie"), "unlabelled": verdicts.count(None)},
    }
