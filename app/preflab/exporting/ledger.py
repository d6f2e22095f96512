"""Every pair is accounted for on the way out: it is written, or withheld for one of these reasons."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, MutableSequence
from dataclasses import dataclass, field

REASONS = {
    "restricted": "Marked restricted, so it leaves in no export.",
    "restricted_twin": "The same content is marked restricted under another ID, perhaps in a withdrawn import.",
    "personal_data": "Flagged for personal data, and not cleared.",
    "other_split": "In another split.",
    "no_split": "In no split, although others are. Splitting again assigns it, unless it would bridge two.",
    "excluded": "An owner excluded it from training, or another pair with the same content.",
    "leakage": "The same or nearly the same prompt is in a held-out split.",
    "unlabelled": "No verdict yet, or only abstentions.",
    "pending": "Fewer reviewers have judged it than the dataset asks for.",
    "needs_review": "Marked as needing review.",
    "disputed": "No verdict has a majority.",
    "tie": "A tie has no winner.",
    "identical_text": "The two candidates read the same.",
    "blank_winner": "The winner is blank.",
    "no_content": "A candidate has no text: it is an image, audio or video, or its file was not supplied.",
    "missing_image": "An image of the prompt was not supplied.",
    "missing_media": "A video or audio file of the prompt was not imported with it.",
    "twin": "The same content is written once, under another ID.",
    "twin_conflict": "The same content has another outcome under another ID.",
    "no_prompt": "A conversation needs a prompt, and this pair has none.",
    "several_turns": "A candidate is not one assistant turn, which is all that this format holds.",
    "unjudged_turns": "A candidate has earlier turns of its own, which the verdict was not about.",
    "turn_order": "The prompt's speakers are not those, or not in the order, that this format needs.",
    "not_text": "It has images, tools or other parts that this format cannot hold.",
    "has_reasoning": "A turn has reasoning, which this format cannot hold.",
    "bad_tool_call": "Its tools or tool calls cannot be put in this format's terms.",
    "image_marks": "Its <image>, <video> or <audio> marks do not match its files.",
    "also_lost": "Its winner lost another comparison of the same prompt.",
    "repeated_answer": "What it has to add is written once, for another pair.",
    "abstain": "An abstention is not a record.",
    "advice": "A model judge's advice, which a record would pass off as a label.",
    "undone": "The judgment was undone.",
    "set_aside": "Its annotator is set aside, which a record cannot say.",
    "no_candidate_id": "A record names its candidates by ID, and these have none.",
    "no_reason": "A record needs a reason.",
    "breaks_contract": "Its ID, evaluator, time, prompt or reason is missing or breaks the record contract.",
    "asset_id_clash": "Another pair uses the same asset ID for a different file.",
    "too_long_for_cell": "A text is longer than a spreadsheet cell. JSONL and Parquet hold it.",
    "unfit_for_cell": "A spreadsheet would run or alter one of its texts. JSONL and Parquet hold it.",
}


def explained(title: str, counts: Mapping[str, int]) -> list[str]:
    """The total, and a line for each reason."""
    return [f"{title}: {sum(counts.values()):,}", *(f"  {n:,} {why}: {REASONS[why]}" for why, n in counts.items())]


class Withheld(Exception):
    """Raised by whatever step cannot pass a pair on. It never reaches the user as an error."""

    def __init__(self, reason: str) -> None:
        super().__init__(REASONS[reason])
        self.reason = reason


@dataclass
class Ledger:
    written: int = 0  # pairs
    rows: int = 0  # more than the pairs, where each judgment has a row
    model_labelled: int = 0  # written pairs whose outcome comes from a model
    corrections: int = 0  # written pairs in which one candidate is a reviewer's correction of the other
    # Pair IDs by reason, packed, since there can be millions.
    withheld: dict[str, MutableSequence[int]] = field(default_factory=lambda: defaultdict(lambda: array("i")))
    judgments_withheld: Counter[str] = field(default_factory=Counter)

    def withhold(self, pair_id: int, reason: str) -> None:
        self.withheld[reason].append(pair_id)

    def counts(self) -> dict[str, int]:
        return {reason: len(self.withheld[reason]) for reason in REASONS if reason in self.withheld}
