"""An exact search for sets that nearly match: Jaccard similarity of 0.7 or more.

Two such sets must share one of their rarest few members (prefix filtering: Bayardo, Ma and Srikant 2007), so only sets
that do are compared. Each set stops at its first match, which keeps thousands of copies of one text from costing
millions of comparisons. Nothing is sampled, so no match is missed.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from preflab.audit.arrays import Flags, Floats, Ints, batches, offsets, ranges, run_starts

BITS = 30
"""The members of a set are numbers of this many bits."""

_SHARED, _OF = 7, 10  # the threshold, as a fraction so that no rounding decides a match
THRESHOLD = _SHARED / _OF
_BATCH = 1 << 18
_SKETCH_WORDS = 4
NONE = -1


class Sets:
    """Sets that are not empty, given as their sorted members end to end, and their sizes."""

    def __init__(self, members: Ints, sizes: Ints) -> None:
        self._sizes = sizes.astype(np.int32)
        self._bounds = offsets(sizes)
        self._members = members
        layout = (np.ones(len(members), bool), members, self._bounds.astype(members.dtype))
        self._matrix = sparse.csr_array(layout, shape=(len(sizes), 1 << BITS))

    def __len__(self) -> int:
        return len(self._sizes)

    def similarity(self, these: Ints, those: Ints) -> Floats:
        shared = self._shared(these, those)
        return np.asarray(shared / (self._sizes[these] + self._sizes[those] - shared))

    def clusters(self, chosen: Ints) -> Ints:
        """A label for each chosen set, the same for sets that a chain of near matches among the chosen joins."""
        labels = open_ = np.arange(len(chosen))
        while len(open_):  # Boruvka's method: every round joins each cluster to a neighbour, if it has one
            partners = self.partners(chosen[open_], labels[open_])
            open_, others = open_[partners != NONE], open_[partners[partners != NONE]]
            links = sparse.coo_array((np.ones(len(open_)), (labels[open_], labels[others])), shape=(len(chosen),) * 2)
            labels = connected_components(links, directed=False)[1][labels]
        return labels

    def partners(self, chosen: Ints, labels: Ints) -> Ints:
        """For each chosen set, the position of a near match with another label, or `NONE`. `chosen` may repeat."""
        found = np.full(len(chosen), NONE)
        holder, rest, start, size, own_start, own_size = self._postings(chosen, labels)
        sets = chosen[holder]
        sizes = self._sizes[sets]
        seeking, tried, step = np.flatnonzero(size > own_size), 0, 1
        while len(seeking):
            counts = np.minimum(size[seeking] - own_size[seeking] - tried, step)
            for batch in batches(counts, _BATCH):
                active = found[holder[seeking[batch]]] == NONE
                mine, count = seeking[batch][active], counts[batch][active]
                # The others in its list, starting after those with its own label and wrapping round.
                theirs = ranges(own_start[mine] + own_size[mine] + tried, count)
                wraps = theirs >= np.repeat(start[mine] + size[mine], count)
                mine = np.repeat(mine, count)
                theirs -= wraps * size[mine]
                # If this is the rarest member that they share, they can share no more than what follows it.
                possible = _enough(np.minimum(rest[mine], rest[theirs]), sizes[mine] + sizes[theirs])
                self._record_matches(chosen, holder[mine[possible]], holder[theirs[possible]], found)
            tried, step = tried + step, step * 4
            seeking = seeking[(found[holder[seeking]] == NONE) & (size[seeking] - own_size[seeking] > tried)]
        return found

    def _record_matches(self, chosen: Ints, these: Ints, those: Ints, found: Ints) -> None:
        possible = self._may_match(chosen[these], chosen[those])
        these, those = divmod(np.unique(these[possible].astype(np.int64) * len(chosen) + those[possible]), len(chosen))
        one, other = chosen[these], chosen[those]
        match = _enough(self._shared(one, other), self._sizes[one] + self._sizes[other])
        found[those[match]] = these[match]
        found[these[match]] = those[match]

    def _postings(self, chosen: Ints, labels: Ints) -> tuple[Ints, ...]:
        """An entry for each rare member of each chosen set, in one list for each member, and by label within a list.

        Of each entry: the position in `chosen` that holds it; how many members follow it in its set, itself included;
        the start and size of its list; and the start and size of its label's part of that list.
        """
        members, rests, bounds = self._prefixes
        by_label = np.argsort(labels, kind="stable").astype(np.int32)
        counts = np.diff(bounds)[chosen[by_label]]
        entries = ranges(bounds[chosen[by_label]], counts)
        keys = np.sort(members[entries].astype(np.int64) << 32 | np.arange(len(entries)))
        order = keys & 0xFFFFFFFF
        holder, new_list = np.repeat(by_label, counts)[order], run_starts(keys >> 32)
        return holder, rests[entries[order]], *_runs(new_list), *_runs(new_list | run_starts(labels[holder]))

    @cached_property
    def _prefixes(self) -> tuple[Ints, Ints, Ints]:
        """The rarest members of each set: as many as a near match could lack, and one more."""
        # Any fixed order of the members is correct, so their counts can come from a table in which some collide.
        slots = 1 << min(24, (4 * len(self._members)).bit_length())
        frequency = np.zeros(slots, np.int32)
        np.add.at(frequency, self._members & (slots - 1), np.int32(1))
        members, rests, kept = [], [], []
        for batch in batches(self._sizes, _BATCH):
            sizes = self._sizes[batch]
            owners = np.repeat(np.arange(len(sizes)), sizes)
            own = self._members[self._bounds[batch.start] : self._bounds[batch.stop]]
            rarity = frequency[own & (slots - 1)].clip(max=(1 << 14) - 1).astype(np.int64)
            keys = np.sort((owners << 14 | rarity) << BITS | own)
            rest = np.repeat(np.cumsum(sizes), sizes) - np.arange(len(keys))
            useful = rest * _OF >= sizes[owners] * _SHARED
            members.append((keys[useful] & ((1 << BITS) - 1)).astype(np.int32))
            rests.append(rest[useful].astype(np.int32))
            kept.append(np.bincount(owners[useful], minlength=len(sizes)))
        empty = np.empty(0, np.int32)
        return (
            np.concatenate([empty, *members]),
            np.concatenate([empty, *rests]),
            offsets(np.concatenate([empty, *kept])),
        )

    @cached_property
    def _sketches(self) -> Ints:
        """256 bits for each set, each the parity of some of its members."""
        sketches = np.zeros((len(self), _SKETCH_WORDS), np.uint64)
        for batch in batches(self._sizes, _BATCH):
            own = self._members[self._bounds[batch.start] : self._bounds[batch.stop]]
            owners = np.repeat(np.arange(batch.start, batch.stop), self._sizes[batch])
            bits = np.uint64(1) << (own & 63).astype(np.uint64)
            np.bitwise_xor.at(sketches.reshape(-1), owners * _SKETCH_WORDS + (own >> 6) % _SKETCH_WORDS, bits)
        return sketches

    def _may_match(self, these: Ints, those: Ints) -> Flags:
        """Each bit in which two sketches differ stands for a member that only one of the sets has."""
        differing = np.bitwise_count(self._sketches.take(these, axis=0) ^ self._sketches.take(those, axis=0))
        total = self._sizes[these] + self._sizes[those]
        return _enough((total - differing @ np.ones(_SKETCH_WORDS, np.int32)) // 2, total)

    def _shared(self, these: Ints, those: Ints) -> Ints:
        shared = np.empty(len(these), np.int64)
        for batch in batches(self._sizes[these] + self._sizes[those], 8 * _BATCH):
            shared[batch] = np.diff(self._matrix[these[batch]].multiply(self._matrix[those[batch]]).indptr)
        return shared


def _enough(shared: Ints, total: Ints) -> Flags:
    """Whether two sets whose sizes add up to `total` match, if they share this many members."""
    return np.asarray(shared * (_SHARED + _OF) >= total * _SHARED)


def _runs(starts: Flags) -> tuple[Ints, Ints]:
    """For each position, the start and the size of the run that it is in."""
    first = np.flatnonzero(starts).astype(np.int32)
    sizes = np.diff(first, append=np.int32(len(starts)))
    return np.repeat(first, sizes), np.repeat(sizes, sizes)
