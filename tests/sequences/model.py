"""What the manual says that a dataset holds. It imports nothing of preflab, caches nothing, and derives all anew."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

ADVICE, MODEL, IMPORTED, REVIEWER, ADJUDICATION = range(5)
JUDGE = "tiny"  # the model judge that is run, whose votes are advice


class Key(NamedTuple):
    prompt: str
    candidates: tuple[str, str]  # sorted
    id: str | None = None

    @property
    def content(self):
        """The same for twins."""
        return self.prompt, self.candidates


class Vote(NamedTuple):
    tier: int
    annotator: str | None
    criterion: str
    choice: str  # a candidate's text, "tie" or "abstain"
    undone: bool = False


@dataclass
class Statement:
    key: Key
    split: str | None
    restricted: bool
    topic: str | None
    lineup: int | None
    vote: Vote | None
    is_unnamed: bool  # so that an equal vote may be another person's


@dataclass
class Source:
    id: int
    file: object  # None for a judge's run or votes by ID, which say nothing else of their pairs
    statements: list[Statement]
    criteria: list[str]
    repeats: str | None
    refused: int
    live: bool = True


class Pair(NamedTuple):
    split: str | None
    restricted: bool
    topic: str | None
    ranked_with: frozenset[Key]
    votes: Counter[Vote]
    winners: dict[str, str]  # by criterion


@dataclass
class Model:
    sources: list[Source] = field(default_factory=list)
    verdicts: list[tuple[str | None, Key, Vote]] = field(default_factory=list)  # each with its outbox entry's ID
    originals: dict[Key, Key] = field(default_factory=dict)  # of each correction, oldest first
    standing: dict[Key, str] = field(default_factory=dict)  # the corrections not undone, each with its entry's ID
    marked: set[Key] = field(default_factory=set)
    gold: set[Key] = field(default_factory=set)
    assigned: dict[Key, tuple[str, int]] = field(default_factory=dict)  # a split, and how many sources came before it
    barred: set[tuple] = field(default_factory=set)  # erased content, with the topic that bars it, or None for any
    owners_criteria: tuple[tuple[str, ...], int] = ((), 0)  # and how many sources came before them
    blind: bool = False
    overlap: int = 1
    stop_early: bool = False
    judge_accepted: bool = False
    aside: set[str] = field(default_factory=set)
    excluded: set[Key] = field(default_factory=set)

    def live(self):
        return [source for source in self.sources if source.live]

    def live_files(self):
        return [source for source in self.live() if source.file]

    def said(self, key):
        return [(source, s) for source in self.live_files() for s in source.statements if s.key == key]

    def keys(self):
        keys = list(dict.fromkeys(s.key for source in self.live_files() for s in source.statements))
        for key in self.standing:
            keys += [key] * (self.originals[key] in keys)
        return keys

    def annotators(self):
        keys = self.keys()
        return {vote.annotator for key in keys for vote in self.votes(key)}

    def with_corrections(self, keys):
        keys = set(keys)
        for key, original in self.originals.items():
            keys |= {key} if original in keys else set()
        return keys

    def pairs(self):
        pairs = self._imported_pairs()
        for key in filter(self.originals.__contains__, self.keys()):
            original, votes = pairs[self.originals[key]], self.votes(key)
            restricted = key in self.marked or original.restricted
            pairs[key] = Pair(original.split, restricted, None, frozenset([key]), Counter(votes), self._winners(votes))
        return pairs

    def _imported_pairs(self):
        first = {key: self.said(key)[0] for key in self.keys() if key not in self.originals}
        lineups = {
            key: key if s.lineup is None or key in self.gold else (source.id, s.lineup)
            for key, (source, s) in first.items()
        }
        return {
            key: Pair(
                self._split(key),
                key in self.marked or any(s.restricted for _, s in self.said(key)),
                statement.topic,
                frozenset(other for other in first if lineups[other] == lineups[key]),
                Counter(self.votes(key)),
                self._winners(self.votes(key)),
            )
            for key, (_, statement) in first.items()
        }

    def _split(self, key):
        assigned, place = self.assigned.get(key, (None, len(self.sources)))
        return next((s.split for source, s in self.said(key) if s.split and source in self.sources[:place]), assigned)

    def votes(self, key):
        """A vote counts once, unless it is unnamed: then each copy in a file counts, and files say how they add up."""
        votes = []
        for source in self.live():
            own = Counter()
            for s in source.statements:
                if s.key == key and s.vote:
                    held = votes.count(s.vote)
                    if not held or (s.is_unnamed and (source.repeats == "new" or held <= own[s.vote])):
                        votes.append(s.vote)
                    own[s.vote] += 1
        return votes + [vote for _, judged, vote in self.verdicts if judged == key]

    def _winners(self, votes):
        """The last adjudication, or else the highest tier's majority, of each named annotator's last word."""
        last = {(v.tier, v.annotator or place, v.criterion): v for place, v in enumerate(votes) if not v.undone}
        ignored, winners = self.aside if self.judge_accepted else {*self.aside, JUDGE}, {}
        counted = [vote for vote in last.values() if vote.choice != "abstain" and vote.annotator not in ignored]
        counted = [vote._replace(tier=ADVICE) if vote.annotator == JUDGE else vote for vote in counted]
        for criterion in {vote.criterion for vote in counted}:
            tier = max(vote.tier for vote in counted if vote.criterion == criterion)
            deciding = [vote for vote in counted if (vote.tier, vote.criterion) == (tier, criterion)]
            if tier == ADJUDICATION:
                deciding = [next(vote for vote in reversed(votes) if any(vote is one for one in deciding))]
            choices = Counter(vote.choice for vote in deciding)
            ((choice, count),) = choices.most_common(1)
            asked = self.overlap if tier == REVIEWER else 1
            is_enough = choices.total() >= asked or (self.stop_early and 2 * count > asked)
            if 2 * count > choices.total() and is_enough and choice != "tie":
                winners[criterion] = choice
        return winners

    def criteria(self):
        criteria, place = self.owners_criteria
        for source in self.sources[place:]:
            if source.live and (source.file or source.criteria):
                criteria = tuple(dict.fromkeys((*criteria, *source.criteria))) or ("overall",)
        return criteria or ("overall",)

    def may_leave(self):
        pairs = self.pairs()
        restricted = {key.content for key, pair in pairs.items() if pair.restricted}
        restricted |= {key.content for key in self.marked}  # even if withdrawn
        for key, original in self.originals.items():
            restricted |= {key.content} if original.content in restricted else set()
        return {key: pair for key, pair in pairs.items() if key.content not in restricted}

    def may_train(self):
        excluded = {key.content for key in self.excluded}
        return {key: pair for key, pair in self.may_leave().items() if key.content not in excluded}

    def is_hidden(self, key):
        """Whether reviewers may know nothing of this pair but its text and their own verdicts."""
        said = self.said(key)
        return self.blind or not any(s.vote for source, s in said if source is said[0][0])

    def admitted(self, file):
        """The statements of the rows that hold nothing erased, and how many rows do."""
        rows = file.statements()
        kept = [row for row in rows if not any((s.key.content, t) in self.barred for s in row for t in (None, s.topic))]
        return [statement for row in kept for statement in row], len(rows) - len(kept)

    def has_read(self, file):
        return any(source.file == file for source in self.live())

    def has_same_bytes(self, file):
        return any(source.file.rows == file.rows for source in self.live_files())

    def must_ask(self, file):
        """Whether a file has unnamed votes that could be the dataset's own, or further people's."""
        return not self.has_same_bytes(file) and any(
            s.vote and s.is_unnamed and s.vote in self.votes(s.key) for s in self.admitted(file)[0]
        )

    def add(self, id, file, repeats):
        if not self.has_read(file):
            statements, refused = self.admitted(file)
            criteria = sorted({s.vote.criterion for s in statements if s.vote})
            repeats = "same" if self.has_same_bytes(file) else repeats
            self.sources.append(Source(id, file, statements, criteria, repeats, refused))

    def add_votes(self, id, votes, criteria):
        statements = [Statement(key, None, False, None, None, vote, False) for key, vote in votes]
        self.sources.append(Source(id, None, statements, criteria, None, 0))

    def restrict(self, key, on):
        """An owner's lifting also holds against what sources have said so far."""
        (self.marked.add if on else self.marked.discard)(key)
        for _, statement in self.said(key):
            statement.restricted &= on

    def undo(self, entry):
        self.standing = {key: id for key, id in self.standing.items() if id != entry}
        self.verdicts = [(id, key, v._replace(undone=v.undone or id == entry)) for id, key, v in self.verdicts]

    def erase_pairs(self, keys):
        for source in self.sources:
            source.statements = [s for s in source.statements if s.key not in keys]
        self.verdicts = [(entry, key, vote) for entry, key, vote in self.verdicts if key not in keys]
        self.assigned = {key: split for key, split in self.assigned.items() if key not in keys}
        self.originals = {key: original for key, original in self.originals.items() if key not in keys}
        self.standing = {key: entry for key, entry in self.standing.items() if key not in keys}
        self.marked -= keys
        self.gold -= keys
        self.excluded -= keys

    def erase_topic(self, topic):
        for statement in (s for source in self.sources for s in source.statements if s.topic == topic):
            self.barred.add((statement.key.content, topic))
            statement.topic = None
