def matches(mine, yours):
    """On how many pairs the two really agree."""
    return sum(one == other for one, other in zip(mine, yours, strict=True))


def lucky_matches(mine, yours):
    """On how many they would agree, on average, if `yours` were shuffled."""
    meetings = 0
    for one in mine:
        meetings += yours.count(one)
    return meetings / len(yours)


def against_luck(mine, yours):
    real, lucky = matches(mine, yours), lucky_matches(mine, yours)
    if real == lucky:
        return "as often"
    return "more" if real > lucky else "less"


# One letter for each pair: the vote that the annotator gave it.
teams = {"Balanced": ("aabba", "aabab"), "Lopsided": ("aaaab", "baaaa")}
for team, (mine, yours) in teams.items():
    print(team, "team agrees on", matches(mine, yours), "of 5. Luck would give", lucky_matches(mine, yours))
