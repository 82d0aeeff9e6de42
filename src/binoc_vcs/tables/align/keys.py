"""Infer a key: up to three columns that are nearly unique, stable, and no measurement."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import combinations
from math import prod

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.artifacts import placeholder
from binoc_vcs.tables import joins
from binoc_vcs.tables.read import kinds, roles, values
from binoc_vcs.tables.read.cells import Cells, Hashes
from binoc_vcs.tables.read.roles import Role

Key = tuple[int, ...]
_MAX_COLUMNS = 3
_MAX_CANDIDATES = 12
"""Columns that are tried in combination."""
_GLANCE = 40
"""Cells that are read to tell a column's role."""


@dataclass(frozen=True)
class Evidence:
    """Samples of both sides, over the columns that they share."""

    names: Sequence[str]
    counts: tuple[int, int]
    spread: tuple[Cells, Cells]
    """From all rows."""
    leftovers: tuple[Cells, Cells]
    """From the rows that have no identical partner."""
    identical: int

    @property
    def sample(self) -> Cells:
        """Of the larger side."""
        return max(self.spread, key=len)

    @cached_property
    def bits(self) -> NDArray[np.float64]:
        """Per column, how surprising it is that two different rows agree there."""
        ordered = np.sort(_some(self.sample, 500).loose_hashes(), axis=0)
        rows = len(ordered)
        equal_pairs = np.array([joins.ranks(column).sum() for column in ordered.T])
        chance = equal_pairs / max(1, rows * (rows - 1) / 2)
        bits: NDArray[np.float64] = -np.log2(np.maximum(chance, 1 / (2 * max(1, *self.counts))))
        return bits

    @cached_property
    def loose(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        return self.leftovers[0].loose_hashes(), self.leftovers[1].loose_hashes()

    @cached_property
    def counters(self) -> list[int]:
        """The leading columns that may just number the rows, and so shift when one is inserted."""
        glances = [_some(cells, _GLANCE) for cells in self.spread]

        def numbers_rows(column: int, side: int) -> bool:
            texts = values.filled(glances[side].column(column))
            small = (t.isdecimal() and len(t) < 12 and int(t) <= self.counts[side] for t in texts)
            return len(set(texts)) == len(glances[side]) and all(small)

        leading = range(min(len(self.names), 3))
        return [n for n in leading if numbers_rows(n, 0) and numbers_rows(n, 1)]

    @cached_property
    def roles(self) -> list[Role]:
        glance = _some(self.sample, _GLANCE)
        return [roles.role(name, n, glance.column(n)) for n, name in enumerate(self.names)]


def nearly_unique(shares: Sequence[float]) -> bool:
    """Per side, distinct keys over distinct rows. One side may have been spoilt by the change."""
    return max(shares) >= 0.95 and min(shares) >= 0.8


def candidates(evidence: Evidence) -> Iterator[Key]:
    """Keys that the samples support, best first. The caller verifies them on all rows."""
    if not min(evidence.counts):
        return
    tiny = max(evidence.counts) < 2
    limit = Role.IDENTIFIER if tiny else Role.PROSE
    row_numbers = [n for n in evidence.counters if evidence.names[n] == placeholder(n)]
    columns = [n for n, role in enumerate(evidence.roles) if role <= limit and n not in row_numbers]
    columns.sort(key=lambda n: evidence.roles[n])
    uniqueness = _Uniqueness(evidence)
    tried: list[Key] = []
    for size in range(1, _MAX_COLUMNS + 1):
        if size == 2:
            columns = [n for n in columns if uniqueness.variety(n) > 1][:_MAX_CANDIDATES]
        keys = (tuple(sorted(key)) for key in combinations(columns, size))
        fresh = (key for key in keys if not any(set(smaller) < set(key) for smaller in tried))
        shares = {key: share for key in fresh if (share := uniqueness.share(key))}
        tried += shares
        # Among equals, the order of `columns` stands.
        ranked = sorted(shares, key=lambda key: shares[key] < 1)[:_MAX_CANDIDATES]
        yield from _stable(evidence, ranked)


def pairs_by_chance(evidence: Evidence, key: Key, paired: int) -> bool:
    """Whether a key finds only a few rows in common, and those agree in little else.

    Any three columns are nearly unique in a large table, and meet now and then in an unrelated one.
    """
    few = min(evidence.counts) / (2 if len(key) > 1 else 10)
    if 20 * evidence.identical >= paired or paired >= few:
        return False
    rest = [n for n in range(len(evidence.names)) if n not in key]
    agreement = _Pairing(evidence, key).agreement[:, rest]
    bits = evidence.bits[rest]
    return len(agreement) > 0 and bool((agreement @ bits).mean() < bits.sum() / 4)


class _Uniqueness:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.rows = [joins.count_distinct(cells.hashes()) for cells in evidence.spread]
        self._hashes: dict[int, list[Hashes]] = {}
        self._variety: dict[int, int] = {}

    def variety(self, column: int) -> int:
        if column not in self._variety:
            hashes = [cells.select([column]).hashes() for cells in self.evidence.spread]
            self._hashes[column] = hashes
            self._variety[column] = max(map(joins.count_distinct, hashes))
        return self._variety[column]

    def share(self, key: Key) -> float:
        """The lower of the sides' estimated shares, or 0 if the key is not nearly unique."""
        if prod(map(self.variety, key)) < 0.8 * min(self.rows):
            return 0
        shares = []
        for side, cells in enumerate(self.evidence.spread):
            hashes = joins.combine(np.column_stack([self._hashes[n][side] for n in key]))
            repeats = 1 - joins.count_distinct(hashes) / self.rows[side]
            # A sample holds both rows of a repeat far less often than it holds one.
            shares.append(1 - repeats * self.evidence.counts[side] / len(cells))
        return min(shares) if nearly_unique(shares) else 0


class _Pairing:
    """How the sampled leftovers pair up on some columns, and how well those pairs agree."""

    def __init__(self, evidence: Evidence, columns: Sequence[int]) -> None:
        left, right = evidence.loose
        hashes = (joins.combine(side[:, list(columns)]) for side in (left, right))
        ours, theirs = joins.pair_unique(*hashes)
        self.agreement = (left[ours] == right[theirs]) & (left[ours] != 0)
        self.partner = np.full(len(left), joins.UNPAIRED)
        self.partner[ours] = theirs
        self.evidence = evidence

    @cached_property
    def bits(self) -> NDArray[np.float64]:
        bits = np.zeros(len(self.partner))
        bits[self.partner != joins.UNPAIRED] = self.agreement @ self.evidence.bits
        return bits

    def beats(self, other: _Pairing, *, other_counts_rows: bool) -> bool:
        both = (self.partner != joins.UNPAIRED) & (other.partner != joins.UNPAIRED)
        disputed = both & (self.partner != other.partner)
        # Among many pairs a stray one proves nothing, unless row numbers have shifted there.
        if disputed.sum() > (0 if other_counts_rows else len(other.agreement) // 20):
            margin = 0.95 if other_counts_rows and disputed.sum() >= 3 else 1.3
            return bool(self.bits[disputed].sum() > margin * other.bits[disputed].sum())
        # A row or two that only one of them pairs may be a coincidence.
        few = min(2, min(self.evidence.counts) // 2)
        coincidence = max(few, min(map(len, self.evidence.leftovers)) // 20)
        return len(self.agreement) - len(other.agreement) > coincidence


def _stable(evidence: Evidence, keys: list[Key]) -> Iterator[Key]:
    """Drop the keys that pair the changed rows worse than something else does."""
    if not all(map(len, evidence.leftovers)):
        yield from keys
        return
    paired = cache(partial(_Pairing, evidence))
    for key in keys:
        pairing = paired(key)
        if len(pairing.agreement) == max(map(len, evidence.leftovers)) == 1 and evidence.identical:
            yield key  # one row changed, and nothing can pair it otherwise
            continue
        counter = len(key) == 1 and key[0] in evidence.counters
        rest = [n for n in range(len(evidence.names)) if n not in key]
        rivals = [paired(other) for other in keys if other != key]
        # Rows that agree on everything else outvote a key, unless one measurement is all there is.
        if len(rest) > 1:
            rivals.append(_Pairing(evidence, rest))
        if any(rival.beats(pairing, other_counts_rows=counter) for rival in rivals):
            continue
        shared = evidence.identical or len(pairing.agreement)
        if shared and not (counter and _pairs_strangers(evidence, pairing, rest)):
            yield key


def _pairs_strangers(evidence: Evidence, pairing: _Pairing, rest: list[int]) -> bool:
    """Whether row numbers pair rows whose names have nothing in common."""
    varied = [n for n in rest if evidence.bits[n] >= np.log2(max(evidence.counts)) - 1]
    names = [n for n in varied if evidence.roles[n] < Role.MEASUREMENT]
    mostly_changed = 2 * evidence.identical < min(evidence.counts)
    # If one column is all that could agree, it may simply have been rewritten.
    if not (names and mostly_changed and len(varied) > 1 and len(pairing.agreement) >= 3):
        return False
    paired = zip(evidence.leftovers, joins.pairs(pairing.partner), strict=True)
    old, new = (cells.take(rows[:_GLANCE]) for cells, rows in paired)
    respelled = any(2 * kinds.count_same(old.column(n), new.column(n)) > len(old) for n in names)
    return not respelled and bool(pairing.agreement[:, varied].any(axis=1).mean() < 0.25)


def _some(cells: Cells, size: int) -> Cells:
    return cells.take(joins.sample(np.arange(len(cells)), size))
