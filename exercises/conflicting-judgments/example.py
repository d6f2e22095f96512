from collections import Counter

log = [
    ("Mira", "soup"),
    ("Kenji", "pie"),
    ("Odile", "pass"),
    ("Farid", "soup"),
    ("Mira", "pie"),
]


def lunch(*choices):
    votes = [choice for choice in choices if choice != "pass"]
    for dish, count in Counter(votes).items():
        if count > len(votes) / 2:
            return dish
    return "no majority"


latest = {}
for person, choice in log:
    latest[person] = choice
    print(person, "says", choice, "->", lunch(*latest.values()))

print(len(log), "lines in the log, from", len(latest), "people")
