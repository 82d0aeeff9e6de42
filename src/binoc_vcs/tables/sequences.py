"""Align two sequences of hashes in order, in near-linear time. Serves rows, lines and lists."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Hashes, Indexes, Mask

_WINDOW = 8192
"""Up to this length, the alignment is a longest common subsequence."""


def align(left: Hashes, right: Hashes) -> Indexes:
    """For each left element, the place of its equal on the right. Places only ever rise."""
    partner = np.full(len(left), joins.UNPAIRED, np.int32)
    ours, theirs = np.flatnonzero(_shared(left, right)), np.flatnonzero(_shared(right, left))
    a, b = left[ours], right[theirs]
    if np.array_equal(a, b):
        partner[ours] = theirs
        return partner
    anchors = _anchors(a, b) if max(len(a), len(b)) > _WINDOW else (ours[:0], theirs[:0])
    partner[ours[anchors[0]]] = theirs[anchors[1]]
    for i, i_end, j, j_end in gaps(anchors[0], anchors[1], len(a), len(b), two_sided=True):
        for x, y, length in _common_runs(a[i:i_end], b[j:j_end]):
            partner[ours[i + x : i + x + length]] = theirs[j + y : j + y + length]
    return partner


def cancel(left: Hashes, right: Hashes, *, twins: bool, backwards: bool = False) -> Indexes:
    """Pair equal rows. Where twins leave a choice, take one that keeps the order.

    Several may do so. `backwards` takes the one that swapping the two sides would give.
    """
    if twins and backwards:
        return joins.inverse(cancel(right, left, twins=True), len(left))
    partner = joins.pair_equal(left, right)
    ordered = (
        in_order(partner, left, right) if twins and (partner != joins.UNPAIRED).any() else None
    )
    return partner if ordered is None else ordered


def in_order(partner: Indexes, left: Hashes, right: Hashes) -> Indexes | None:
    """As many pairs of equal rows as `partner` has, but in order, if that is possible."""
    twins = np.concatenate([joins.repeated(left), joins.repeated(right)])
    paired = partner != joins.UNPAIRED
    if not rising(partner[paired & ~joins.among(left, twins)]):
        return None
    if len(left) == len(right) and np.count_nonzero(left == right) == paired.sum():
        return np.where(left == right, np.arange(len(left), dtype=np.int32), joins.UNPAIRED)
    aligned = align(left, right)
    return aligned if np.count_nonzero(aligned != joins.UNPAIRED) == paired.sum() else None


def gaps(
    left: Indexes, right: Indexes, left_count: int, right_count: int, *, two_sided: bool = False
) -> Iterator[tuple[int, int, int, int]]:
    """The stretches between aligned places, as left start and end, then right start and end."""
    i, j = np.append(0, left + 1), np.append(0, right + 1)
    i_end, j_end = np.append(left, left_count), np.append(right, right_count)
    found = (i < i_end) & (j < j_end) if two_sided else (i < i_end) | (j < j_end)
    return zip(*(edge[found].tolist() for edge in (i, i_end, j, j_end)), strict=True)


def rising(places: Indexes) -> bool:
    return bool((places[1:] > places[:-1]).all())


def longest_rising(places: Indexes) -> Indexes:
    """The positions of a longest rising subsequence."""
    if rising(places):
        return np.arange(len(places))
    tails: list[int] = []
    lengths = []
    for place in places.tolist():
        length = bisect_left(tails, place)
        tails[length : length + 1] = [place]
        lengths.append(length)
    kept: list[int] = []
    for position in reversed(range(len(lengths))):
        if lengths[position] == len(tails) - len(kept) - 1:
            kept.append(position)
    return np.array(kept[::-1], np.int64)


def _shared(ours: Hashes, theirs: Hashes) -> Mask:
    shared: Mask = joins.pair_equal(ours, theirs) != joins.UNPAIRED
    rest = np.flatnonzero(~shared)
    shared[rest] = joins.among(ours[rest], theirs)
    return shared


def _anchors(a: Hashes, b: Hashes) -> tuple[Indexes, Indexes]:
    ours, theirs = joins.pair_unique(a, b)
    kept = longest_rising(theirs)
    return ours[kept], theirs[kept]


def _common_runs(a: Hashes, b: Hashes) -> Iterator[tuple[int, int, int]]:
    """Slide a window along both, trusting the first half of each window's alignment."""
    from rapidfuzz.distance import Indel

    i = j = 0
    while i < len(a) and j < len(b):
        ours, theirs = a[i : i + _WINDOW], b[j : j + _WINDOW]
        last = i + _WINDOW >= len(a) and j + _WINDOW >= len(b)
        reach = _WINDOW if last else _WINDOW // 2
        x, y = len(ours), len(theirs)
        runs = Indel.opcodes(*((side >> np.uint64(4)).tolist() for side in (ours, theirs)))
        for number, run in enumerate(run for run in runs if run.tag == "equal"):
            if number and max(run.src_start, run.dest_start) >= reach:
                break
            x, y = run.src_end, run.dest_end
            yield i + run.src_start, j + run.dest_start, x - run.src_start
        if last:
            return
        i, j = i + x, j + y
