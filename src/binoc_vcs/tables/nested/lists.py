"""Match the items of two lists in a document by content, and never by index alone."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from binoc_vcs.sdk.data import documents

Matches = dict[int, int]
"""The new place of some old items."""
_PAIR = 2
"""Both numbers of a pair of coordinates may be revised."""
_REVISED_SHARE = 0.2
"""A series of numbers that differs in no more of its places was revised, and has not shifted."""


def match(
    old: Sequence[Any], new: Sequence[Any], *, hasty: bool = False
) -> tuple[Matches, Matches]:
    """The items that are equal; then those that are versions of each other.

    Records are matched as the rows of a table are, and other values by their order. With `hasty`,
    the records of a short list are matched by a simpler rule.
    """
    contents = [list(map(_content, side)) for side in (old, new)]
    if (kept := _only_inserted(*contents)) is not None:
        return kept, {}
    partner: Matches = {}
    for is_record, pair in ((True, partial(_match_records, hasty=hasty)), (False, _match_values)):
        places = [
            [n for n, item in enumerate(s) if _is_record(item) == is_record] for s in (old, new)
        ]
        if all(places):
            found = pair([old[n] for n in places[0]], [new[n] for n in places[1]])
            partner |= {places[0][i]: places[1][j] for i, j in found.items()}
    if len(old) == len(new) == 1 and _is_record(old[0]) != _is_record(new[0]):
        partner = {0: 0}
    same = {i: j for i, j in partner.items() if contents[0][i] == contents[1][j]}
    return same, {i: j for i, j in partner.items() if i not in same}


def _only_inserted(old: Sequence[str], new: Sequence[str]) -> Matches | None:
    """The matches, if one list is the other with more items. Most changes are like this."""
    if len(old) > len(new):
        backwards = _only_inserted(new, old)
        return backwards and {i: j for j, i in backwards.items()}
    rest = enumerate(new)
    places = [next((j for j, other in rest if other == item), -1) for item in old]
    return None if -1 in places else dict(enumerate(places))


def _is_record(item: Any) -> bool:
    """An object with one field is only a wrapper, as an XML element around a text is."""
    return isinstance(item, dict) and len(item) > 1


def _content(item: Any) -> str:
    return documents.canonical(item, by_value=True)


def _match_records(old: Sequence[Any], new: Sequence[Any], *, hasty: bool) -> Matches:
    from binoc_vcs.tables.nested import records  # numpy is slow to import

    return records.match(old, new, hasty=hasty)


def _match_values(old: Sequence[Any], new: Sequence[Any]) -> Matches:
    """Equal values, wherever they stand; then runs of others that stand in step between them."""
    if _revised_in_place(old, new):
        return {n: n for n in range(len(old))}
    import numpy as np

    from binoc_vcs.tables import joins, sequences

    a, b = (
        np.array([hash(_content(item)) for item in side]).view(np.uint64) for side in (old, new)
    )
    partner = sequences.align(a, b)
    gaps = list(sequences.gaps(*joins.pairs(partner), len(a), len(b), two_sided=True))
    ours, theirs = joins.unpaired(partner, len(b))
    i, j = joins.pairs(joins.pair_equal(a[ours], b[theirs]))
    partner[ours[i]] = theirs[j]
    found = {i: j for i, j in enumerate(partner.tolist()) if j != joins.UNPAIRED}
    taken = set(found.values())
    for start, end, new_start, new_end in gaps:
        gone = [i for i in range(start, end) if i not in found]
        came = [j for j in range(new_start, new_end) if j not in taken]
        if len(gone) == len(came):
            found.update(zip(gone, came, strict=True))
    return found


def _revised_in_place(old: Sequence[Any], new: Sequence[Any]) -> bool:
    """Whether the place is the meaning, as for a lone item or in a pair of coordinates."""
    if len(old) != len(new):
        return False
    if not all(isinstance(item, documents.Number) for item in (*old, *new)):
        return len(old) == 1
    return sum(a != b for a, b in zip(old, new, strict=True)) <= max(
        _PAIR, _REVISED_SHARE * len(old)
    )
