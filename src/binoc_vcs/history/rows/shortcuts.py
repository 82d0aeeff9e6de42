"""Ways to match two versions that differ little, without the search that a report makes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from operator import eq

import numpy as np

from binoc_vcs.history.rows.versions import TableVersion
from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.align.keyed import KeyMeasure
from binoc_vcs.tables.align.matching import ignored_columns
from binoc_vcs.tables.changes import edited_rows
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.sides import Sides

_FEW_ROWS = 8
"""Looking at up to this many rows one by one is quicker than aligning the tables."""
_MANY_ROWS = 1000
"""From this size on, inferring the key again at each step would take most of the time."""
_SMALL_CHANGE = 0.05
"""If a key leaves more than this share of the rows changed, it may no longer be the key."""
_SHARED = 1 / 3
"""A row that kept less than this share of its other cells is not sought under a new key."""


def identical(old: TableVersion, new: TableVersion, rows: Indexes) -> list[int] | None:
    """The old numbers of a few rows, if each stands unchanged in its place or has no twin."""
    before, after = old.records, new.records
    if before is None or after is None or len(rows) > _FEW_ROWS:
        return None
    if (old.table.columns, old.table.format) != (new.table.columns, new.table.format):
        return None
    if all(row < len(before) and before[row] == after[row] for row in rows):
        return [int(row) for row in rows]
    wanted = [after[row] for row in rows]
    twinned = any(before.count(record) != 1 or after.count(record) != 1 for record in wanted)
    if twinned or new.settings.row_identity.fallback == "position":
        return None
    return [before.index(record) for record in wanted]


def by_known_key(sides: Sides, old: TableVersion, new: TableVersion) -> Alignment | None:
    """Keep to the newer version's key, and read it only in the rows that changed.

    None unless the columns stayed and the key settles every row. An inferred key must also leave
    a small change, in which paired rows agree in most cells.
    """
    if new.count < _MANY_ROWS or new.table.large or sides[0].names != sides[1].names:
        return None
    ignored = ignored_columns(new.settings)
    links = {n: n for n, name in enumerate(sides[1].names) if name not in ignored}
    key = tuple(filter(None, (fields.named(sides, links, name) for name in new.key.names)))
    if not key or len(key) < len(new.key.names):
        return None
    partner = _in_place(old, new)
    if partner is None:
        if any(side.distinct(list(links)) < side.count for side in sides):
            return None
        partner = sequences.cancel(*(side.hashes(list(links)) for side in sides), twins=False)
    basis = (partner != joins.UNPAIRED).view(np.uint8) * np.uint8(Basis.IDENTICAL)
    names = sides[0].names, sides[1].names
    found = Alignment(names, links, ([], []), partner, basis, new.count)
    found = replace(found, matched_by="declared-key", key=key)
    before, after = found.unpaired
    keys = [KeyMeasure(key, n, True)(sides[n].take(rows)) for n, rows in enumerate(found.unpaired)]
    if any(blank.any() or len(joins.repeated(values)) for values, blank in keys):
        return None
    i, j = joins.pair_unique(keys[0][0], keys[1][0])
    found = found.with_pairs((before[i], after[j]), Basis.DECLARED)
    return found if new.key.declared or _is_plausible(sides, found) else None


def may_be_rekeyed(sides: Sides, alignment: Alignment) -> bool:
    """False if no row that went has much in common with one that came."""
    if not all(map(len, alignment.unpaired)):
        return False
    if sides[1].count < _MANY_ROWS or max(map(len, alignment.unpaired)) > _FEW_ROWS:
        return True
    old, new = (
        side.take(alignment.unpaired[n]).select(alignment.places(n)).rows()
        for n, side in enumerate(sides)
    )
    others = len(alignment.columns) - len(alignment.key)
    return any(_agreeing(a, b) >= _SHARED * others for a in old for b in new)


def _in_place(old: TableVersion, new: TableVersion) -> Indexes | None:
    """For each old row its own number if it stayed as and where it was, provided nearly all did."""
    if old.records is None or new.records is None:
        return None
    stayed = np.flatnonzero(np.frombuffer(bytes(map(eq, old.records, new.records)), np.bool_))
    if len(stayed) < (1 - _SMALL_CHANGE) * min(old.count, new.count):
        return None
    partner = np.full(old.count, joins.UNPAIRED, np.int32)
    partner[stayed] = stayed
    return partner


def _agreeing(old: Sequence[object], new: Sequence[object]) -> int:
    return sum(map(eq, old, new))


def _is_plausible(sides: Sides, found: Alignment) -> bool:
    if len(found.edited) + min(map(len, found.unpaired)) > _SMALL_CHANGE * found.new_count:
        return False
    others = len(found.columns) - len(found.key)
    for batch in edited_rows(*sides, found):
        changed = np.bincount(np.concatenate([np.empty(0, np.int64), *batch.differences.values()]))
        if changed.max(initial=0) > max(1, others / 2):
            return False
    return True
