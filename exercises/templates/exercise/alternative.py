from collections import Counter


def majority(votes):
    if not votes:
        return None
    leader, count = Counter(votes).most_common(1)[0]
    return leader if count > len(votes) / 2 else None
