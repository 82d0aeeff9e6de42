"""Find the sets of fields that could be a table's key, from a sample of its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, reduce
from itertools import combinations
from math import comb, log, prod
from typing import NamedTuple

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.align.samples import Sample
from binoc_vcs.tables.read.cells import Grid, Hashes, Pairs
from binoc_vcs.tables.read.roles import Role, is_called_id


class Rank(NamedTuple):
    """How fitting a key is, before the rows show whether it is stable. Less is better."""

    repeats: bool
    accidental: bool
    """Whether its fields would be unique together in any table of such values."""
    cost: float
    size: int
    not_called_id: int
    length: float


@frozen
class CandidateKey:
    fields: tuple[int, ...]
    rank: Rank
    bits: float
    """The evidence that agreeing on it adds, beyond the rarity of its values."""
    counter: bool = False

    def join(self, grids: Sequence[Grid]) -> Pairs:
        """The rows that have a value of this key which no other row of either grid has."""
        return joins.pair_unique(*(joins.combine(grid[:, list(self.fields)]) for grid in grids))


class Round(NamedTuple):
    """Candidate keys, the most fitting first. The best often suffices, and the rest take time."""

    best: CandidateKey | None = None
    every: Callable[[], list[CandidateKey]] = list


def nearly_unique(shares: Sequence[float]) -> bool:
    """`shares` has, for each side, the distinct keys over the distinct rows."""
    return max(shares) >= parameters.UNIQUE and min(shares) >= parameters.UNIQUE_IF_SPOILT


def rounds(sample: Sample) -> Iterator[Round]:
    """A later round is for when the first gave no key.

    Combining fields takes time, so an id or a name that is unique is tried alone first.
    """
    if not min(sample.counts) or (repeats := _Repeats(sample)).full_of_twins:
        yield Round()
        return

    def alone(fields: Iterable[int]) -> list[CandidateKey]:
        return _best([key for n in fields if (key := _candidate((n,), sample, repeats))])

    single = cache(lambda: alone(range(len(sample.fields))))
    ids = alone(n for n, field in enumerate(sample.fields) if any(map(is_called_id, field.names)))
    leaders = ids if ids and _beats_other_names(ids[0].rank) else single()
    best = leaders[0].rank if leaders else None
    fitting = best and not best.repeats and best.cost <= parameters.KEY_COST[Role.LABEL]
    if fitting:
        yield Round(leaders[0], single)
    every = _best(_with_combinations(single(), sample, repeats))
    if not fitting or every != single():
        yield Round(every[0], every.copy) if every else Round()


def _beats_other_names(rank: Rank) -> bool:
    """Whether a field that is called an id ranks so well that no field of another name can."""
    return not rank.repeats and rank.cost == min(parameters.KEY_COST.values())


def _with_combinations(
    single: Sequence[CandidateKey], sample: Sample, repeats: _Repeats
) -> list[CandidateKey]:
    traits = sample.traits
    varied = (
        n for n, field in enumerate(traits) if field.can_key and repeats.column(n).variety > 1
    )
    parts = [n for n in varied if min(repeats.unique_shares([n])) < 1]
    parts.sort(key=lambda n: (parameters.KEY_COST[traits[n].role], repeats.column(n).variety))
    found = list(single)
    for size in range(2, parameters.MAX_KEY_FIELDS + 1):
        whole = [set(key.fields) for key in found if not key.rank.repeats]
        for fields in combinations(sorted(parts[: parameters.KEY_FIELDS_TRIED]), size):
            minimal = not any(key.issubset(fields) for key in whole)
            if minimal and (key := _candidate(fields, sample, repeats)):
                found.append(key)
        if any(
            key.bits == parameters.KEY_BITS and not key.rank.repeats for key in found[len(single) :]
        ):
            break  # these fields are unique by design, and more of them would be no better
    return found


def _best(keys: Sequence[CandidateKey]) -> list[CandidateKey]:
    return sorted(keys, key=lambda key: key.rank)[: parameters.KEYS_TRIED]


def _candidate(fields: tuple[int, ...], sample: Sample, repeats: _Repeats) -> CandidateKey | None:
    """None if the fields are not unique, or are so by accident, as counts and amounts often are."""
    if any(sample.fields[n].others for n in fields):
        return None
    if not nearly_unique(shares := repeats.unique_shares(fields)):
        return None
    parts = [sample.traits_of(field) for field in fields]
    # A lone row is unique in every field, so only the field's role can speak for it.
    if max(sample.counts) == 1 and parts[0].role != Role.IDENTIFIER:
        return None
    numeric, counter = any(part.role == Role.MEASUREMENT for part in parts), parts[0].counter
    if len(parts) == 1:
        fit, bits = parts[0].coded, 0 if counter or numeric else parameters.KEY_BITS
    else:
        bits, counter = repeats.surprise(fields), False
        fit = bits >= parameters.DESIGNED
        # An id that repeats in a few rows is still an id once another field tells those apart.
        alone = filter(None, (_candidate((field,), sample, repeats) for field in fields))
        bits = max([bits, *(key.bits for key in alone)])
    if numeric and not fit:
        return None
    rank = Rank(
        repeats=max(shares) < 1,
        accidental=len(parts) > 1 and bits < parameters.THRESHOLD,
        cost=sum(parameters.KEY_COST[part.role] for part in parts),
        size=len(parts),
        not_called_id=sum(not part.called_id for part in parts),
        length=sum(part.length for part in parts),
    )
    return CandidateKey(fields, rank, min(bits, parameters.KEY_BITS), counter)


class _Repeats:
    """How often the distinct rows of a sample share the values of some fields."""

    def __init__(self, sample: Sample) -> None:
        self.sides = [cells.take(joins.first_of_each(cells.hashes())) for cells in sample.cells]
        sizes = list(zip(sample.counts, sample.cells, self.sides, strict=True))
        # A sample holds both rows of a repeat far less often than it holds one.
        self.scales = [count / len(cells) for count, cells, _ in sizes]
        twins = ((1 - len(rows) / len(cells)) * count / len(cells) for count, cells, rows in sizes)
        self.full_of_twins = min(twins) > parameters.MANY_TWINS
        self._columns: dict[int, _Column] = {}

    def column(self, field: int) -> _Column:
        if field not in self._columns:
            hashes = [cells.select([field]).hashes() for cells in self.sides]
            self._columns[field] = _Column([joins.scramble(h + np.uint64(field)) for h in hashes])
        return self._columns[field]

    def unique_shares(self, fields: Sequence[int]) -> list[float]:
        """For each side, the estimated share of its distinct rows that the fields tell apart."""
        rows = list(map(len, self.sides))
        if prod(self.column(n).variety for n in fields) < parameters.UNIQUE_IF_SPOILT * min(rows):
            return [0, 0]
        distinct = (joins.count_distinct(self._combined(side, fields)) for side in (0, 1))
        return [1 - s * (1 - d / n) for s, d, n in zip(self.scales, distinct, rows, strict=True)]

    def surprise(self, fields: Sequence[int]) -> float:
        """In bits, how unlikely it is that independent fields would repeat so seldom together."""

        def on_side(side: int) -> float:
            expected = comb(len(self.sides[side]), 2) * prod(
                self.column(n).chances[side] for n in fields
            )
            seen = joins.count_equal_pairs(self._combined(side, fields))
            if seen >= expected:
                return 0
            return (expected - seen + seen * log(max(seen, 1) / expected)) / log(2)  # by Poisson

        return max(on_side(0), on_side(1))

    def _combined(self, side: int, fields: Sequence[int]) -> Hashes:
        return reduce(np.add, (self.column(field).hashes[side] for field in fields))


@frozen
class _Column:
    hashes: Sequence[Hashes]
    """For each side, a hash of each cell. Those of several columns can be added up."""

    @cached_property
    def variety(self) -> int:
        return max(map(joins.count_distinct, self.hashes))

    @cached_property
    def chances(self) -> list[float]:
        """For each side, the chance that two rows agree in this column."""
        return [joins.count_equal_pairs(side) / max(1, comb(len(side), 2)) for side in self.hashes]
