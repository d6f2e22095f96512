KEYS = {
    "schema_version",
    "record_id",
    "prompt",
    "chosen_id",
    "rejected_id",
    "verdict",
    "reason",
    "evaluator",
    "created_at",
}


def preference_record(row):
    """Return a new dict equal to row, or raise ValueError."""
    # 1. Is row a mapping with exactly these KEYS?
    # 2. Is schema_version the int 1?
    # 3. Are the four IDs well formed, and the two assets different?
    # 4. Are prompt and reason acceptable text?
    # 5. Is verdict one of the two words?
    # 6. Does created_at have the right shape, and does it exist?
    # 7. Return a new dict, with the values as they came.
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    sample = {
        "schema_version": 1,
        "record_id": "rec_002",
        "prompt": "Name a tree that keeps its leaves.",
        "chosen_id": "holly",
        "rejected_id": "birch",
        "verdict": "prefer_chosen",
        "reason": "A birch is bare in winter.",
        "evaluator": "me",
        "created_at": "2025-11-02T16:40:00Z",
    }
    print(preference_record(sample))
