"""Match the items of two lists by content or identity, never by index alone."""

from collections.abc import Iterator, Sequence
from typing import Any

from binoc_vcs.rules import documents

_IDENTITIES = ("id", "@id", "key", "@key", "name", "@name", "code", "@code", "path", "title")
_NEARBY = 20
"""Unmatched list items that each one is tried against."""


def match(old: Sequence[Any], new: Sequence[Any]) -> tuple[dict[int, int], dict[int, int]]:
    """List items that are equal; then those that are versions of each other."""
    if not (old and new):
        return {}, {}
    if (revised := _revised_in_place(old, new)) is not None:
        return {n: n for n in range(len(old)) if n not in revised}, revised
    import numpy as np

    from binoc_vcs.tables import joins, sequences

    a, b = (
        np.array([hash(documents.canonical(item, by_value=True)) for item in side]).view(np.uint64)
        for side in (old, new)
    )
    partner = sequences.align(a, b)
    gaps = list(sequences.gaps(*joins.pairs(partner), len(a), len(b), two_sided=True))
    ours, theirs = joins.unpaired(partner, len(b))
    i, j = joins.pairs(joins.pair_equal(a[ours], b[theirs]))
    partner[ours[i]] = theirs[j]
    same = {i: j for i, j in enumerate(partner.tolist()) if j != joins.UNPAIRED}
    left, right = (side.tolist() for side in joins.unpaired(partner, len(b)))
    for name in _IDENTITIES:
        ids = [
            [documents.canonical(i[name]) for i in side if isinstance(i, dict) and name in i]
            for side in (old, new)
        ]
        if all(len(set(found)) == len(side) for found, side in zip(ids, (old, new), strict=True)):
            places = {ids[1][j]: j for j in right}
            return same, {i: places[ids[0][i]] for i in left if ids[0][i] in places}
    free = set(left), set(right)
    edited: dict[int, int] = {}
    for i0, i1, j0, j1 in gaps:
        gone = [i for i in range(i0, i1) if i in free[0]]
        came = [j for j in range(j0, j1) if j in free[1]]
        edited.update(_pair_alike(old, new, gone, came))
    return same, edited


def _revised_in_place(old: Sequence[Any], new: Sequence[Any]) -> dict[int, int] | None:
    """A lone item, or a few of a series of numbers, for which the place is the meaning."""
    if len(old) != len(new):
        return None
    if len(old) == 1:
        return {0: 0}
    if not all(isinstance(item, documents.Number) for item in (*old, *new)):
        return None
    differing = {n: n for n, (a, b) in enumerate(zip(old, new, strict=True)) if a != b}
    return differing if len(differing) <= max(2, len(old) // 5) else None


def _pair_alike(
    old: Sequence[Any], new: Sequence[Any], gone: list[int], came: list[int]
) -> Iterator[tuple[int, int]]:
    """Within one stretch of a list: records that share half their fields, or values in step."""
    in_step, start = len(gone) == len(came), 0
    for turn, i in enumerate(gone):
        if not isinstance(old[i], dict) or len(old[i]) < 2:
            if in_step and turn >= start:
                start = turn + 1
                yield i, came[turn]
            continue
        nearby = range(start, min(start + _NEARBY, len(came)))
        shares = {n: _share(old[i], new[came[n]]) for n in nearby}
        if shares and shares[best := max(shares, key=shares.__getitem__)] >= 0.5:
            start = best + 1
            yield i, came[best]


def _share(record: dict[str, Any], other: Any) -> float:
    if not isinstance(other, dict):
        return 0
    equal = sum(key in other and other[key] == value for key, value in record.items())
    return equal / max(len(record), len(other))
