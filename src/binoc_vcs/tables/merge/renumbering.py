"""Notice that a side dealt its keys out to other rows, as happens when rows are renumbered.

Joining by such a key would put the other side's edit into the wrong row.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import replace

import numpy as np

from binoc_vcs.tables import joins
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.merge.keys import MergeKey
from binoc_vcs.tables.merge.versions import ABSENT, differing, hashed
from binoc_vcs.tables.read import values
from binoc_vcs.tables.read.cells import Indexes, Mask, Pairs
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides


def followed(
    sides: Sides, alignment: Alignment, key: MergeKey, keyed: Indexes, at_stake: Mask
) -> Alignment:
    """Pair rows with those that have their content, in place of those that have their key.

    `keyed` are the edited rows of the base that the key joins. Nothing changes unless one of the
    rows concerned is `at_stake`.
    """
    changed = np.flatnonzero(alignment.basis != Basis.IDENTICAL)
    if not (len(keyed) and at_stake[changed].any()):
        return alignment
    own = {column for column, _ in key.parts}
    rest = [column for column in alignment.columns if column not in own]
    old, new = _with_same_content(sides, alignment, changed, _rivals(sides[0], own, rest))
    owners = joins.inverse(alignment.partner, alignment.new_count)[new]
    doubted = (owners != old) & (joins.among(old, keyed) | joins.among(owners, keyed))
    old, new, owners = old[doubted], new[doubted], owners[doubted]

    def distance(*rows: Indexes) -> Indexes:
        """In how many cells each pair differs outside the key, or 0 if a row is absent."""
        found, paired = np.zeros(len(old), np.int64), np.minimum(*rows) != ABSENT
        columns = rest, [alignment.columns[column] for column in rest]
        found[paired] = differing(sides, (rows[0][paired], rows[1][paired]), columns).sum(axis=1)
        return found

    by_key = np.maximum(distance(old, alignment.partner[old]), distance(owners, new))
    as_close = distance(old, new) <= by_key
    concerned = np.concatenate([old[as_close], owners[as_close & (owners != ABSENT)]])
    if not at_stake[concerned].any():
        return alignment
    freed = replace(alignment, partner=alignment.partner.copy(), basis=alignment.basis.copy())
    freed.partner[concerned], freed.basis[concerned] = ABSENT, Basis.UNPAIRED
    return freed.with_pairs((old[as_close], new[as_close]), Basis.SIMILAR)


def _rivals(base: Rows, own: Set[int], rest: list[int]) -> list[list[int]]:
    """What tells the rows of the base apart besides the key, which has its `own` columns.

    That may be the `rest` of them together, or one that holds words or whole numbers. Numbers are
    no rival to a key of words, since ranks and scores do pass from row to row.
    """

    def holds(test: Callable[[str], bool], column: int) -> bool:
        return all(map(test, values.filled(base.glance(column))))

    def is_unique(columns: list[int]) -> bool:
        distinct = joins.count_distinct(base.head.select(columns).hashes())
        return distinct >= parameters.UNIQUE * len(base.head)

    worded = [column for column in rest if not holds(values.looks_numeric, column)]
    rivals = [worded, *([column] for column in worded)]
    if all(holds(values.looks_numeric, column) for column in own):
        whole = ([column] for column in rest if holds(values.is_whole_number, column))
        rivals = [rest, *rivals, *whole]
    return [rival for rival in rivals if rival and is_unique(rival)]


def _with_same_content(
    sides: Sides, alignment: Alignment, old: Indexes, rivals: Sequence[list[int]]
) -> Pairs:
    """Pair the `old` rows with the changed rows of the side, by each rival in turn."""
    new = np.sort(np.append(alignment.partner[alignment.edited], alignment.unpaired[1]))
    linked = [[alignment.columns[column] for column in rival] for rival in rivals]
    partner, free = np.full(len(old), ABSENT), np.ones(len(new), np.bool_)
    hashes = hashed(sides[0], old, rivals), hashed(sides[1], new, linked)
    for before, after in zip(*hashes, strict=True):
        i, j = joins.pair_unique(before, after)
        fresh = (partner[i] == ABSENT) & free[j]
        partner[i[fresh]], free[j[fresh]] = j[fresh], False
    i, j = joins.pairs(partner)
    return old[i], new[j]
