from itertools import combinations

places = {"Ida": 2, "Omar": 1, "Lev": 2, "Suki": 4, "Bram": None}


def race(first, second):
    if places[first] is None or places[second] is None:
        return "nothing"
    lead = places[second] - places[first]
    if lead == 0:
        return "level"
    return "first" if lead > 0 else "second"


placed = [name for name in places if places[name] is not None]
print("Sorting says:")
for ahead, behind in combinations(sorted(placed, key=places.get), 2):
    print(" ", ahead, "beat", behind)

print("The results say:")
for first, second in combinations(places, 2):
    print(" ", first, "and", second, "->", race(first, second))
