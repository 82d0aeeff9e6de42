"""Decide which old row became which new row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from math import isqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.identity import Census, IdentityPolicy
from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.align import dates, keyed, keys, similarity
from binoc_vcs.tables.align.crowd import Crowd
from binoc_vcs.tables.align.keyed import Keyed
from binoc_vcs.tables.read.cells import Cells, Hashes, Indexes, Mask, Respelling
from binoc_vcs.tables.read.rows import Rows, both

MatchedBy = Literal["declared-key", "schema-key", "inferred-key", "content", "position"]
_KEY_TRIALS = 3
"""Candidates that are verified on all rows before giving up."""


@dataclass(frozen=True)
class Method:
    """How rows are to be matched. `key` holds places among the shared columns."""

    by: MatchedBy
    key: keys.Key = ()
    policy: IdentityPolicy = IdentityPolicy()


@dataclass(frozen=True)
class Matching:
    by: MatchedBy
    key: keys.Key
    partner: Indexes
    """For each old row, its new row."""
    edited: Indexes
    """The old rows whose partner may differ from them."""
    removed: Indexes
    added: Indexes
    reordered: bool
    similar: int
    """Pairs that rest on similarity alone."""
    uncertain: bool
    duplicates: tuple[int, int]
    """Per side, the rows that repeat an earlier one."""
    copies: tuple[Mask, Mask]
    """Which of the removed rows, and of the added ones, equal a row that is paired."""
    census: Census | None
    repeated_row: tuple[int, int] | None
    """The side and number of one row whose key repeats."""
    lost_uniqueness: int
    """Values of an inferred key that differing rows have come to share."""


def match(
    sides: Sequence[Rows],
    columns: Sequence[Sequence[int]],
    whole: Sequence[Sequence[int]],
    method: Method,
) -> Matching:
    """`columns` are each side's shared columns, in step; `whole` is all that it compares."""
    return _Matcher(sides, columns, method).run(whole)


class _Matcher:
    def __init__(
        self, sides: Sequence[Rows], columns: Sequence[Sequence[int]], method: Method
    ) -> None:
        self.sides = sides
        self.columns = columns
        self.method = method
        self.by, self.key = method.by, method.key
        self.likely_key = method.key
        self.dates: Sequence[Mapping[int, Respelling]] = {}, {}
        self.census: Census | None = None
        self.repeated_row: tuple[int, int] | None = None
        self.similar = self.respelled = self.lost_uniqueness = 0
        self.uncertain = self.keys_in_place = False

    def run(self, whole: Sequence[Sequence[int]]) -> Matching:
        if not self.key and self.by != "position":
            heads = both(self.sides, lambda n: self.sides[n].head())
            self.dates = dates.respellings(*(heads[n].select(self.columns[n]) for n in (0, 1)))
            self.likely_key = self._likely_key(heads)
        scans = both(self.sides, lambda n: self._scan(n, whole[n]))
        self.counts = self.sides[0].count, self.sides[1].count
        self.hashes = [scan.pop(0) for scan in scans]
        duplicates = both(self.sides, lambda n: _duplicates(scans[n].pop(0), self.hashes[n]))
        self.distinct = [self.counts[n] - duplicates[n] for n in (0, 1)]
        self.has_twins = any(duplicates) or any(len(w) > len(self.columns[0]) for w in whole)
        if self.by == "position":
            self.partner: Indexes = np.arange(self.counts[0])
            self.partner[self.counts[1] :] = joins.UNPAIRED
            shorter = min(self.counts)
            edited = np.flatnonzero(self.hashes[0][:shorter] != self.hashes[1][:shorter])
        else:
            self.partner = self._cancel()
            self.leftovers = self._unpaired()
            self._pair_leftovers([Keyed(*scan) for scan in scans if scan])
            edited = self.leftovers[0][self.partner[self.leftovers[0]] != joins.UNPAIRED]
        removed, added = self._unpaired()
        return Matching(
            by=self.by,
            key=self.key,
            partner=self.partner,
            edited=edited,
            removed=removed,
            added=added,
            reordered=self._reordered(edited),
            similar=self.similar,
            uncertain=self.uncertain,
            duplicates=duplicates,
            copies=(self._copies(0, removed, duplicates[0]), self._copies(1, added, duplicates[1])),
            census=self.census,
            repeated_row=self.repeated_row,
            lost_uniqueness=self.lost_uniqueness,
        )

    def _likely_key(self, heads: Sequence[Cells]) -> keys.Key:
        """What the first rows suggest. Hashing it in the first pass may save a second one."""
        if self.by != "inferred-key" or not self.sides[0].bulk:
            return ()
        old, new = (self._comparable(n, heads[n]) for n in (0, 1))
        none = old.first(0)
        evidence = keys.Evidence(self._names(), (len(old), len(new)), (old, new), (none, none), 0)
        return next(keys.candidates(evidence), ())

    def _comparable(self, side: int, cells: Cells) -> Cells:
        """The shared columns, as they are read wherever rows are paired by a guess."""
        shared = cells.select(self.columns[side])
        return shared.respelled(self.dates[side]) if self.dates[side] else shared

    def _names(self) -> list[str]:
        names = self.sides[1].names
        return [names[n] for n in self.columns[1]]

    def _scan(self, side: int, whole: Sequence[int]) -> list[NDArray[Any]]:
        """Row hashes over the shared columns and, if there are more, over all; then the key."""
        shared, nothing = self.columns[side], np.empty(0, np.uint64)

        def measure(cells: Cells) -> list[NDArray[Any]]:
            wider = cells.select(whole).hashes() if len(whole) > len(shared) else nothing
            keyed = self._key_arrays(side, cells, self.likely_key) if self.likely_key else []
            return [cells.select(shared).hashes(), wider, *keyed]

        return self.sides[side].scan(measure)

    def _key_arrays(self, side: int, cells: Cells, key: keys.Key) -> list[NDArray[Any]]:
        parts = self._comparable(side, cells).select(key)
        return Keyed.measure(parts, declared=bool(self.method.key))

    def _cancel(self) -> Indexes:
        if not self.columns[0]:
            return np.full(self.counts[0], joins.UNPAIRED)
        return sequences.cancel(self.hashes[0], self.hashes[1], twins=self.has_twins)

    def _unpaired(self) -> tuple[Indexes, Indexes]:
        return joins.unpaired(self.partner, self.counts[1])

    def _pair_leftovers(self, likely: Sequence[Keyed]) -> None:
        if self.key:
            self._hold()
            undecided = self._pair_by_declared_key(likely)
        else:
            if self.by == "inferred-key":
                self._infer_key(likely)
            undecided = self._unpaired()
        if self.columns[0] and all(map(len, undecided)):
            self._pair_by_similarity(*undecided)
        matched = self.counts[0] - len(self._unpaired()[0])
        hopeless = not self.columns[0] or min(self.counts) >= 3
        least = min(self.counts) / (4 if matched > self.similar - self.respelled else 2)
        self.uncertain |= not self.key and hopeless and matched < least
        if self.uncertain:
            self.partner[undecided[0]] = joins.UNPAIRED
            self.similar = 0

    def _pair_by_declared_key(self, sides: Sequence[Keyed]) -> tuple[Indexes, Indexes]:
        """Returns the rows that an `ignore` policy hands on to similarity."""
        both(self.sides, lambda n: sides[n].repeated)
        self.census, self.repeated_row = keyed.census(sides), keyed.repeated_row(sides)
        self._pair_on(sides, [~sides[n].blank[self.leftovers[n]] for n in (0, 1)])
        policy, rest = self.method.policy, self._unpaired()

        def ignored(side: int) -> Indexes:
            null = sides[side].blank[rest[side]] & (policy.on_null_key == "ignore")
            twin = keyed.repeats(sides, side, rest[side]) & (policy.on_duplicate_key == "ignore")
            return np.compress(null | twin, rest[side])

        return ignored(0), ignored(1)

    def _infer_key(self, likely: Sequence[Keyed]) -> None:
        full_of_twins = all(d < 0.9 * n for d, n in zip(self.distinct, self.counts, strict=True))
        for key in () if full_of_twins else islice(keys.candidates(self._evidence), _KEY_TRIALS):
            if self._try_key(key, likely if key == self.likely_key else self._scan_key(key)):
                self.key = key
                return
        self.by = "content"

    def _scan_key(self, key: keys.Key) -> Sequence[Keyed]:
        def scan(side: int) -> Keyed:
            return Keyed(*self.sides[side].scan(partial(self._key_arrays, side, key=key)))

        return both(self.sides, scan)

    def _try_key(self, key: keys.Key, sides: Sequence[Keyed]) -> bool:
        if not keys.nearly_unique(both(self.sides, lambda n: sides[n].distinct / self.distinct[n])):
            return False
        rows = self.leftovers
        clear = [~sides[n].blank[rows[n]] & ~keyed.repeats(sides, n, rows[n]) for n in (0, 1)]
        paired = self._pair_on(sides, clear)
        if keys.pairs_by_chance(self._evidence, key, paired):
            self.partner[rows[0]] = joins.UNPAIRED
            return False
        if not len(sides[0].repeated) and self.distinct[1] == self.counts[1]:
            self.lost_uniqueness = len(sides[1].repeated)
        self.keys_in_place = np.array_equal(sides[0].hashes, sides[1].hashes)
        return True

    def _pair_on(self, sides: Sequence[Keyed], eligible: Sequence[Mask]) -> int:
        ours, theirs = (self.leftovers[n][eligible[n]] for n in (0, 1))
        i, j = joins.pair_unique(sides[0].hashes[ours], sides[1].hashes[theirs])
        self.partner[ours[i]] = theirs[j]
        return len(i)

    def _pair_by_similarity(self, ours: Indexes, theirs: Indexes) -> None:
        def loose(side: int) -> NDArray[np.uint32]:
            chunks = self.sides[side].fetch((ours, theirs)[side])
            return np.concatenate([self._comparable(side, c).loose_hashes() for c in chunks])

        key = self.key if self.by == "inferred-key" else ()
        # A column that was found to only number the rows would pair each with its neighbour.
        inferring = self.method.by == "inferred-key"
        counters = [n for n in self._evidence.counters if inferring and n not in key]
        kept = [n for n in range(len(self.columns[0])) if n not in counters] or counters
        left, right = (np.ascontiguousarray(side[:, kept]) for side in both(self.sides, loose))
        # Rows that differ only in spelling cancel like identical ones.
        i, j = ours[:0], theirs[:0]
        if not key:
            alike = sequences.cancel(joins.combine(left), joins.combine(right), twins=True)
            i, j = joins.pairs(alike)
        self.partner[ours[i]] = theirs[j]
        self.similar = self.respelled = len(i)
        ours, theirs = np.delete(ours, i), np.delete(theirs, j)
        if not (len(ours) and len(theirs)):
            return
        rows = similarity.Leftovers(
            np.delete(left, i, axis=0),
            np.delete(right, j, axis=0),
            self._expected(ours),
            theirs,
            Crowd(self._evidence.sample.select(kept).loose_hashes(), self._evidence.bits[kept]),
            [kept.index(n) for n in key],
            max(self.counts),
        )
        i, j = similarity.pair(rows)
        self.uncertain = not self.key and similarity.by_chance(rows, (i, j))
        self.partner[ours[i]] = theirs[j]
        self.similar += len(i)

    def _expected(self, rows: Indexes) -> Indexes:
        """Where unpaired old rows would stand, going by the last paired row above each."""
        every = self._unpaired()[0]
        run = joins.ranks(every - np.arange(len(every)))
        above = every - run - 1
        expected = np.where(above < 0, -1, self.partner[above]) + run + 1
        return expected[np.searchsorted(every, rows)]

    @cached_property
    def _evidence(self) -> keys.Evidence:
        # Two samples of this size share about a hundred rows however the table was shuffled.
        size = max(2000, 10 * isqrt(max(self.counts)))
        spread = [joins.sample(np.arange(count, dtype=np.int32), size) for count in self.counts]
        leftovers = [joins.sample(rows, size) for rows in self.leftovers]
        self._hold(spread, leftovers)

        def taken(rows: Sequence[Indexes]) -> tuple[Cells, Cells]:
            old, new = (self._comparable(n, self.sides[n].take(rows[n])) for n in (0, 1))
            return old, new

        identical = self.counts[0] - len(self.leftovers[0])
        return keys.Evidence(self._names(), self.counts, taken(spread), taken(leftovers), identical)

    def _hold(self, *samples: Sequence[Indexes]) -> None:
        """Gather in one pass the samples and, if they fit, all leftovers."""

        def hold(side: int) -> None:
            rows, leftovers = self.sides[side], self.leftovers[side]
            wanted = [sample[side] for sample in samples]
            if rows.fits(len(leftovers)):
                rows.hold(np.concatenate([*wanted, leftovers]))
            elif wanted:
                rows.hold(np.concatenate(wanted))

        both(self.sides, hold)

    def _copies(self, side: int, unpaired: Indexes, duplicates: int) -> Mask:
        paired = np.delete(self.hashes[side], unpaired) if duplicates else self.hashes[side][:0]
        return joins.among(self.hashes[side][unpaired], paired)

    def _reordered(self, edited: Indexes) -> bool:
        """False if some choice among twins keeps every pair in order."""
        if sequences.rising(self.partner[self.partner != joins.UNPAIRED]):
            return False
        if not self.has_twins:
            return True
        # A row that was edited into another's twin may be paired crosswise, though none moved.
        if self.keys_in_place and np.count_nonzero(self.hashes[0] != self.hashes[1]) <= len(edited):
            return False
        labels = self.hashes[1].copy()
        labels[self.partner[edited]] = self.hashes[0][edited]
        partner = joins.pair_equal(self.hashes[0], labels)
        return sequences.in_order(partner, self.hashes[0], labels) is None


def _duplicates(whole: Hashes, shared: Hashes) -> int:
    return len(shared) - joins.count_distinct(whole if len(whole) else shared)
