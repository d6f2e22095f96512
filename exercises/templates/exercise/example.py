def over_half(side, votes):
    share = votes.count(side) / len(votes)
    return "yes" if share > 0.5 else "no"


votes = ["a", "b", "a"]
print(over_half("a", votes))
