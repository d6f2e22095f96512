from practice import implied_pairs, training_pairs

# Make this five candidates: three of them tied, and one with the rank
# None.
ranks = {"oak": 2, "elm": 1}

# Fill these in before you run the file.
expected = {"written": 1, "tie": 0, "unlabelled": 0}

pairs = implied_pairs("mine", ranks)
for pair in pairs:
    print(pair)

result = training_pairs(pairs)
found = {"written": len(result["written"]), **result["withheld"]}
print("Candidates, of five:", len(ranks))
for name, count in expected.items():
    print(f"{name}: you expected {count}, and got {found[name]}")
print("Every pair is accounted for:", sum(found.values()) == len(pairs))
