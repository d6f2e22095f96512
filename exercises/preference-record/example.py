from dataset_tools.model import Preference

row = {
    "schema_version": 1,
    "record_id": "rec_001",
    "prompt": "Draw a paper lantern at dusk.",
    "chosen_id": "lantern_a",
    "rejected_id": "lantern_b",
    "verdict": "prefer_chosen",
    "reason": "The second lantern is unlit.",
    "evaluator": "rater_7",
    "created_at": "2025-03-14T09:15:00Z",
}


def changed(**changes):
    candidate = {**row, **changes}
    return Preference.from_mapping(candidate)


record = changed()
print("Kept:", record.chosen_id, "over", record.rejected_id)

try:
    changed(reason="   ")
except ValueError as error:
    print("Refused:", error)
