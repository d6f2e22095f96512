from practice import reconcile

# Add rows: a prompt that takes two lines, a duplicate, and one row for
# each of the three reasons.
text = """prompt,chosen_id,rejected_id,evaluator
A fruit?,pear,leek,mira
"""

# Fill these in before you run the file.
expected = {"accepted": 1, "duplicates": 0, "quarantined": 0}

result = reconcile("mine.csv", text)
print("Rows, of at least six:", result["rows"])
for name, count in expected.items():
    print(f"{name}: you expected {count}, and got {len(result[name])}")
    for entry in result[name]:
        print("  ", entry)

print("Reasons met, of three:", len({reason for entry in result["quarantined"] for reason in entry["reasons"]}))
print("A prompt takes two lines:", any("\n" in entry["record"]["prompt"] for entry in result["accepted"]))
