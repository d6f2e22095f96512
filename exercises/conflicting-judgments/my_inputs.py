from practice import outcome

# Go on with the story, until the pair has been unlabelled, decided,
# disputed, tie and needs_review.
story = [
    {"annotator": "mira", "tier": "reviewer", "verdict": "abstain"},
]

statuses = set()
for count, judgment in enumerate(story, 1):
    now = outcome(story[:count])
    statuses.add(now["status"])
    print(f"{judgment['annotator']} ({judgment['tier']}) says {judgment['verdict']}: {now}")

print("Statuses reached, of five:", len(statuses))
