"""Joins and counts on arrays of hashes."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.threads import at_once
from binoc_vcs.tables.read.cells import Hashes, Indexes, Mask, Pairs

UNPAIRED = -1
_PARTITION = 1 << 19
"""Joining this many hashes at a time keeps temporary arrays small."""
_MAX_PARTITIONS = 64
"""Finding the members of each takes a pass over all, so beyond so many they grow instead."""
_FEW = 128
"""Up to this length, a dict or a set has the answer before numpy has set up its calls."""
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_SHIFTS = np.uint64(29), np.uint64(32)


def pair_equal(left: Hashes, right: Hashes) -> Indexes:
    """For each left hash, the place of an equal right one: the k-th goes with the k-th."""
    if max(len(left), len(right)) <= _FEW:
        return _pair_few(left.tolist(), right.tolist())
    partner = np.full(len(left), UNPAIRED, np.int32)
    count = min(_MAX_PARTITIONS, 1 << (max(len(left), len(right)) // _PARTITION).bit_length())
    groups = [side.astype(np.uint8) & np.uint8(count - 1) for side in (left, right)]

    def join(number: int) -> None:
        ours, theirs = (np.flatnonzero(side == number) for side in groups)
        (a, a_order), (b, b_order) = in_order(left[ours]), in_order(right[theirs])
        if len(a) and len(b):
            place = np.searchsorted(b, a) + (0 if run_starts(a).all() else ranks(a))
            found = (place < len(b)) & (b.take(place, mode="clip") == a)
            partner[ours[a_order[found]]] = theirs[b_order[place[found]]]

    if count == 1:
        join(0)
    for first in range(0, count - 1, 2):
        at_once(partial(join, first), partial(join, first + 1))
    return partner


def pair_unique(left: Hashes, right: Hashes) -> Pairs:
    """The places of the hashes that each side has exactly once."""
    partner = pair_equal(left, right)
    for twins in filter(len, (repeated(left), repeated(right))):
        partner[among(left, twins)] = UNPAIRED
    return pairs(partner)


def pairs(partner: Indexes) -> Pairs:
    paired = np.flatnonzero(partner != UNPAIRED)
    return paired, partner[paired]


def inverse(partner: Indexes, right_count: int) -> Indexes:
    """For each place on the right, the place on the left that `partner` pairs with it."""
    owner = np.full(right_count + 1, UNPAIRED, np.int32)  # UNPAIRED lands in the extra place
    owner[partner] = np.arange(len(partner), dtype=np.int32)
    return owner[:-1]


def joined(parts: Sequence[Pairs]) -> Pairs:
    old, new = zip(*parts, strict=True)
    return np.concatenate(old), np.concatenate(new)


def unpaired(partner: Indexes, right_count: int) -> Pairs:
    taken = np.zeros(right_count + 1, np.bool_)  # UNPAIRED lands in the extra place
    taken[partner] = True
    return np.flatnonzero(partner == UNPAIRED), np.flatnonzero(~taken[:-1])


def shortlist(pairs: Pairs, worth: NDArray[Any], count: int) -> Pairs:
    """The pairs that are among the `count` best of either member. Nearer places break a tie."""
    old, new = pairs
    order = np.lexsort((old + new, np.abs(old - new), -worth))
    old, new = old[order], new[order]
    best = np.minimum(_turns(old), _turns(new)) < count
    return old[best], new[best]


def in_order(values: NDArray[Any]) -> tuple[NDArray[Any], Indexes]:
    """Sorted values and where each came from. Equal values keep their order."""
    if values.dtype != np.uint64:
        order = np.argsort(values, kind="stable")
        return values[order], order
    # Sorting is four times as fast as argsort, so each place rides in the low bits of its hash.
    low = np.uint64((1 << len(values).bit_length()) - 1)
    tagged = values & ~low | np.arange(len(values), dtype=np.uint64)
    tagged.sort()
    order = (tagged & low).view(np.int64)
    ordered = values[order]
    if np.any(ordered[1:] < ordered[:-1]):  # some differ only in their low bits
        settled = np.argsort(ordered, kind="stable")
        return ordered[settled], order[settled]
    return ordered, order


def ranks(ordered: NDArray[Any]) -> Indexes:
    """For each sorted value, how many equal ones come before it. A matrix goes by columns."""
    places = np.arange(len(ordered)).reshape(-1, *[1] * (ordered.ndim - 1))
    return places - np.maximum.accumulate(np.where(run_starts(ordered), places, 0))


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def count_distinct(values: NDArray[Any]) -> int:
    if len(values) <= _FEW:
        return len(set(values.tolist()))
    return int(np.count_nonzero(run_starts(np.sort(values))))


def count_equal_pairs(values: NDArray[Any]) -> int:
    return int(ranks(np.sort(values)).sum())


def first_of_each(values: NDArray[Any]) -> Indexes:
    """The places at which each distinct value first stands, in ascending order."""
    if _few_and_distinct(values):
        return np.arange(len(values))
    ordered, order = in_order(values)
    return np.sort(order[run_starts(ordered)])


class Counts:
    """How often each of some hashes occurs."""

    def __init__(self, values: Hashes) -> None:
        ordered = np.sort(values)
        starts = np.flatnonzero(run_starts(ordered))
        self.values = ordered[starts]
        self.counts = np.diff(starts, append=len(ordered)).astype(np.float32)

    def of(self, values: Hashes) -> NDArray[np.float32]:
        places = np.searchsorted(self.values[:-1], values)
        counts: NDArray[np.float32] = self.counts[places] * (self.values[places] == values)
        return counts


class Holders:
    """Which of several arrays hold each hash."""

    def __init__(self, arrays: Sequence[Hashes]) -> None:
        self._values, order = in_order(np.concatenate(arrays))
        sizes = list(map(len, arrays))
        self.numbers = np.repeat(np.arange(len(arrays), dtype=np.int32), sizes)[order]
        """The numbers of the arrays, in a run for each hash."""

    def runs(self, values: Hashes) -> tuple[Indexes, Indexes]:
        """Where the run of each value starts in `numbers`, and its length."""
        starts = self._values.searchsorted(values)
        return starts, self._values.searchsorted(values, "right") - starts


def repeated(values: Hashes) -> Hashes:
    return values[:0] if _few_and_distinct(values) else repeated_in(np.sort(values))


def repeated_in(ordered: Hashes) -> Hashes:
    again = ordered[1:][ordered[1:] == ordered[:-1]]
    return distinct(again) if len(again) else again


def among(values: NDArray[Any], others: NDArray[Any]) -> Mask:
    return among_sorted(values, np.sort(others))


def among_sorted(values: NDArray[Any], ordered: NDArray[Any]) -> Mask:
    if not len(ordered):
        return np.zeros(len(values), np.bool_)
    found: Mask = ordered[np.searchsorted(ordered[:-1], values)] == values
    return found


def combine(matrix: NDArray[Any]) -> Hashes:
    """One hash for each row of a matrix of hashes."""
    return scramble(matrix.astype(np.uint64) @ _weights(matrix.shape[1]))


def scramble(numbers: NDArray[Any]) -> Hashes:
    """A fixed mixing of bits, the same on every machine."""
    mixed = numbers.astype(np.uint64)
    for shift in _SHIFTS:
        mixed *= _GOLDEN
        mixed ^= mixed >> shift
    return mixed


def sample(rows: Indexes, size: int) -> Indexes:
    """About `size` of the row numbers, scattered. Two calls agree wherever their rows do."""
    return rows if len(rows) <= size else rows[drawn(rows, size)]


def drawn(numbers: Indexes, size: int) -> Mask:
    """Which of the numbers `sample` would keep."""
    if len(numbers) <= size:
        return np.ones(len(numbers), np.bool_)
    limit = np.uint64((size << 64) // len(numbers))
    parts = (numbers[start : start + _PARTITION] for start in range(0, len(numbers), _PARTITION))
    return np.concatenate([scramble(part + 1) < limit for part in parts])


def _turns(places: Indexes) -> Indexes:
    """For each entry, how many equal ones come before it."""
    ordered, order = in_order(places)
    turns = np.empty(len(places), np.int64)
    turns[order] = ranks(ordered)
    return turns


def _few_and_distinct(values: NDArray[Any]) -> bool:
    return len(values) <= _FEW and count_distinct(values) == len(values)


def _pair_few(left: Sequence[int], right: Sequence[int]) -> Indexes:
    places: dict[int, list[int]] = {}
    for place, value in enumerate(right):
        places.setdefault(value, []).append(place)
    return np.array(
        [p.pop(0) if (p := places.get(value)) else UNPAIRED for value in left], np.int32
    )


@lru_cache
def _weights(count: int) -> Hashes:
    return scramble(np.arange(1, count + 1)) | np.uint64(1)


def run_starts(ordered: NDArray[Any]) -> Mask:
    """Which of some sorted values differ from the one before."""
    starts = np.ones(ordered.shape, np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts
