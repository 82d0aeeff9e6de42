"""Decide which old row became which new row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from math import isqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.identity import Census, IdentityPolicy
from binoc_vcs.tables import joins, keys, sequences, similarity
from binoc_vcs.tables.cells import Cells, Hashes, Indexes, Mask
from binoc_vcs.tables.rows import Rows, both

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
        self.census: Census | None = None
        self.repeated_row: tuple[int, int] | None = None
        self.similar, self.uncertain, self.lost_uniqueness = 0, False, 0

    def run(self, whole: Sequence[Sequence[int]]) -> Matching:
        self.likely_key = self.key or self._likely_key()
        scans = both(self.sides, lambda n: self._scan(n, whole[n]))
        self.counts = self.sides[0].count, self.sides[1].count
        self.hashes = [scan.pop(0) for scan in scans]
        duplicates = both(self.sides, lambda n: _duplicates(scans[n].pop(0), self.hashes[n]))
        self.distinct = [
            count - extra for count, extra in zip(self.counts, duplicates, strict=True)
        ]
        self.has_twins = any(duplicates) or any(len(w) > len(self.columns[0]) for w in whole)
        if self.by == "position":
            self.partner: Indexes = np.arange(self.counts[0])
            self.partner[self.counts[1] :] = joins.UNPAIRED
            shorter = min(self.counts)
            edited = np.flatnonzero(self.hashes[0][:shorter] != self.hashes[1][:shorter])
        else:
            self.partner = self._cancel()
            self.leftovers = self._unpaired()
            self._pair_leftovers(scans)
            edited = self.leftovers[0][self.partner[self.leftovers[0]] != joins.UNPAIRED]
        return Matching(
            self.by,
            self.key,
            self.partner,
            edited,
            *self._unpaired(),
            self._reordered(edited),
            self.similar,
            self.uncertain,
            duplicates,
            self.census,
            self.repeated_row,
            self.lost_uniqueness,
        )

    def _likely_key(self) -> keys.Key:
        """What the first rows suggest. Hashing it in the first pass may save a second one."""
        if self.by != "inferred-key" or not self.sides[0].bulk:
            return ()
        old, new = both(self.sides, lambda n: self.sides[n].head().select(self.columns[n]))
        none = old.take(np.arange(0))
        evidence = keys.Evidence(self._names(), (len(old), len(new)), (old, new), (none, none), 0)
        return next(keys.candidates(evidence), ())

    def _names(self) -> list[str]:
        names = self.sides[1].names
        return [names[n] for n in self.columns[1]]

    def _scan(self, side: int, whole: Sequence[int]) -> list[NDArray[Any]]:
        shared = self.columns[side]

        def measure(cells: Cells) -> list[NDArray[Any]]:
            wider = (
                cells.select(whole).hashes() if len(whole) > len(shared) else np.empty(0, np.uint64)
            )
            keyed = self._key_arrays(side, cells, self.likely_key) if self.likely_key else []
            return [cells.select(shared).hashes(), wider, *keyed]

        return self.sides[side].scan(measure)

    def _key_arrays(self, side: int, cells: Cells, key: keys.Key) -> list[NDArray[Any]]:
        """Each row's key hash, and whether the key is blank. A guessed key may have blank parts."""
        parts = cells.select([self.columns[side][n] for n in key])
        blanks = parts.blanks()
        return [
            parts.hashes(),
            np.asarray((np.all if self.by == "inferred-key" else np.any)(blanks, axis=1)),
        ]

    def _cancel(self) -> Indexes:
        if not self.columns[0]:
            return np.full(self.counts[0], joins.UNPAIRED)
        return _cancelled(self.hashes[0], self.hashes[1], twins=self.has_twins)

    def _unpaired(self) -> tuple[Indexes, Indexes]:
        return joins.unpaired(self.partner, self.counts[1])

    def _pair_leftovers(self, keyed: Sequence[list[NDArray[Any]]]) -> None:
        if self.key:
            self._hold()
            undecided = self._pair_by_declared_key(keyed)
        else:
            if self.by == "inferred-key":
                self._infer_key(keyed)
            undecided = self._unpaired()
        if self.columns[0] and all(map(len, undecided)):
            self._pair_by_similarity(*undecided)
        matched = self.counts[0] - len(self._unpaired()[0])
        hopeless = not self.columns[0] or min(self.counts) >= 3
        self.uncertain |= not self.key and hopeless and 4 * matched < min(self.counts)
        if self.uncertain:
            self.partner[undecided[0]] = joins.UNPAIRED
            self.similar = 0

    def _pair_by_declared_key(self, keyed: Sequence[list[NDArray[Any]]]) -> tuple[Indexes, Indexes]:
        """Returns the rows that an `ignore` policy hands on to similarity."""
        hashes, blank = [scan[0] for scan in keyed], [scan[1] for scan in keyed]
        usable = [h[~b] if b.any() else h for h, b in zip(hashes, blank, strict=True)]
        repeated = both(self.sides, lambda n: joins.repeated(usable[n]))
        self.census = Census(
            (int(blank[0].sum()), int(blank[1].sum())),
            (len(repeated[0]), len(repeated[1])),
            any(joins.among(repeated[n], usable[1 - n]).any() for n in (0, 1) if len(repeated[n])),
        )
        twins = np.concatenate(repeated)
        if len(twins):
            side = int(len(repeated[1]) > 0)
            self.repeated_row = side, int(np.argmax(joins.among(hashes[side], repeated[side])))
        self._pair_on(hashes, [~blank[n][self.leftovers[n]] for n in (0, 1)])
        policy = self.method.policy

        def ignored(side: int) -> Indexes:
            rows: Indexes = self._unpaired()[side]
            null: Mask = blank[side][rows]
            twin = ~null & joins.among(hashes[side][rows], twins)
            return rows[
                (null & (policy.on_null_key == "ignore"))
                | (twin & (policy.on_duplicate_key == "ignore"))
            ]

        return ignored(0), ignored(1)

    def _infer_key(self, keyed: Sequence[list[NDArray[Any]]]) -> None:
        for key in islice(keys.candidates(self._evidence), _KEY_TRIALS):
            if self._try_key(key, keyed if key == self.likely_key else None):
                self.key = key
                return
        self.by = "content"

    def _try_key(self, key: keys.Key, keyed: Sequence[list[NDArray[Any]]] | None) -> bool:
        def scan(side: int) -> tuple[Hashes, Mask, Hashes, float]:
            measure = partial(self._key_arrays, side, key=key)
            hashes, blank = keyed[side] if keyed else self.sides[side].scan(measure)
            twins = joins.repeated(hashes)
            distinct = joins.count_distinct(hashes) if len(twins) else len(hashes)
            return hashes, blank, twins, distinct / self.distinct[side]

        scans: Sequence[Sequence[Any]] = both(self.sides, scan)
        hashes, blank, repeated, shares = zip(*scans, strict=True)
        full_of_twins = all(d < 0.9 * n for d, n in zip(self.distinct, self.counts, strict=True))
        if full_of_twins or not keys.nearly_unique(shares):
            return False
        if not len(repeated[0]) and self.distinct[1] == self.counts[1] and not blank[1].any():
            self.lost_uniqueness = len(repeated[1])
        twins = np.concatenate(repeated)
        rows = self.leftovers
        self._pair_on(
            hashes, [~blank[n][rows[n]] & ~joins.among(hashes[n][rows[n]], twins) for n in (0, 1)]
        )
        return True

    def _pair_on(self, hashes: Sequence[Hashes], eligible: Sequence[Mask]) -> None:
        ours, theirs = (self.leftovers[n][eligible[n]] for n in (0, 1))
        i, j = joins.pair_unique(hashes[0][ours], hashes[1][theirs])
        self.partner[ours[i]] = theirs[j]

    def _pair_by_similarity(self, ours: Indexes, theirs: Indexes) -> None:
        def loose(side: int) -> NDArray[np.uint32]:
            chunks = self.sides[side].fetch((ours, theirs)[side])
            return np.concatenate([c.select(self.columns[side]).loose_hashes() for c in chunks])

        key = self.key if self.by == "inferred-key" else ()
        # A column that was found to only number the rows would pair each with its neighbour.
        inferring = self.method.by == "inferred-key"
        counters = [n for n in self._evidence.counters if inferring and n not in key]
        kept = [n for n in range(len(self.columns[0])) if n not in counters] or counters
        left, right = (np.ascontiguousarray(side[:, kept]) for side in both(self.sides, loose))
        # Rows that differ only in spelling cancel like identical ones.
        i, j = ours[:0], theirs[:0]
        if not key:
            i, j = joins.pairs(_cancelled(joins.combine(left), joins.combine(right), twins=True))
        self.partner[ours[i]] = theirs[j]
        self.similar = len(i)
        ours, theirs = np.delete(ours, i), np.delete(theirs, j)
        if not (len(ours) and len(theirs)):
            return
        rows = similarity.Leftovers(
            np.delete(left, i, axis=0),
            np.delete(right, j, axis=0),
            self._expected(ours),
            theirs,
            self._evidence.bits[kept],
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
            old, new = (self.sides[n].take(rows[n]).select(self.columns[n]) for n in (0, 1))
            return old, new

        identical = self.counts[0] - len(self.leftovers[0])
        return keys.Evidence(
            self._names(),
            self.counts,
            taken(spread),
            taken(leftovers),
            identical,
        )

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

    def _reordered(self, edited: Indexes) -> bool:
        """False if some choice among twins keeps every pair in order."""
        if sequences.rising(self.partner[self.partner != joins.UNPAIRED]):
            return False
        if not self.has_twins:
            return True
        labels = self.hashes[1].copy()
        labels[self.partner[edited]] = self.hashes[0][edited]
        return _ordered(joins.pair_equal(self.hashes[0], labels), self.hashes[0], labels) is None


def _duplicates(whole: Hashes, shared: Hashes) -> int:
    return len(shared) - joins.count_distinct(whole if len(whole) else shared)


def _cancelled(left: Hashes, right: Hashes, *, twins: bool) -> Indexes:
    """Pair equal rows. Where twins leave a choice, take the one that keeps the order."""
    partner = joins.pair_equal(left, right)
    in_order = _ordered(partner, left, right) if twins else None
    return partner if in_order is None else in_order


def _ordered(partner: Indexes, left: Hashes, right: Hashes) -> Indexes | None:
    """As many pairs of equal rows as `partner` has, but in order, if that is possible."""
    twins = np.concatenate([joins.repeated(left), joins.repeated(right)])
    paired = partner != joins.UNPAIRED
    if not sequences.rising(partner[paired & ~joins.among(left, twins)]):
        return None
    aligned = sequences.align(left, right)
    return aligned if np.count_nonzero(aligned != joins.UNPAIRED) == paired.sum() else None
