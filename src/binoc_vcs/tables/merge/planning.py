"""Decide the merge of three versions of a table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from binoc_vcs.sdk.data.artifacts import Table
from binoc_vcs.sdk.data.merging import Doubt
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables import joins
from binoc_vcs.tables.merge import branches, cells, columns, new_values, order
from binoc_vcs.tables.merge.conflicts import Conflict, ConflictKind
from binoc_vcs.tables.merge.plan import MergePlan
from binoc_vcs.tables.merge.rows import RowMerge
from binoc_vcs.tables.merge.sorting import Sorting
from binoc_vcs.tables.merge.uniqueness import Uniqueness
from binoc_vcs.tables.merge.versions import BASE, DISPUTED, SIDES
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.rows import Rows


def plan(versions: Sequence[Table], settings: TableSettings) -> MergePlan:
    """Raises `Doubt` where it cannot be told what a side did to a row that the other touched."""
    tables = _opened(versions)
    sides, keys = branches.compare(tables, settings)
    merged_columns = columns.merge(tables, sides)
    uniqueness = Uniqueness(tables, sides, keys, merged_columns)
    key = next(iter(uniqueness.known), None)
    if not (key or versions[BASE].columns):
        raise Doubt("the file has no common base, and no key to compare its two versions by")
    rows, conflicts = RowMerge(tables, sides, keys, merged_columns).result()
    sources = cells.merge(tables, sides, merged_columns, rows)
    sources[[conflict.row for conflict in conflicts]] = DISPUTED
    rows, sources, collisions = uniqueness.enforced(rows, sources)
    conflicts += collisions
    conflicts += cells.disputes(merged_columns, sources, [conflict.row for conflict in conflicts])
    dropped: list[Conflict] = []
    for loss in new_values.dropped(tables, sides, merged_columns, rows):
        certain = new_values.removal_is_certain(tables, sides, loss.side)
        (dropped if certain else conflicts).append(loss)
    movers = [side for side in SIDES if order.is_reordered(rows, side)]
    origins = {s: joins.inverse(sides[s].alignment.partner, tables[s].count) for s in SIDES}
    orders = _ordered(Sorting(tables, merged_columns, rows, sources, bool(movers)), origins, movers)
    place = joins.inverse(orders[0], len(rows))
    conflicts.sort(key=lambda conflict: int(place[conflict.row]))
    disorder = [] if np.array_equal(*orders) else [Conflict(ConflictKind.ORDER)]
    conflicts = [*merged_columns.conflicts, *disorder, *conflicts]
    return MergePlan(tables, sides, key, merged_columns, rows, sources, orders, conflicts, dropped)


def _opened(versions: Sequence[Table]) -> list[Rows]:
    """A base without columns is a file that both sides added. It borrows their columns."""
    base, ours, theirs = versions
    if not base.columns:
        if set(ours.columns) != set(theirs.columns):
            raise Doubt("the file has no common base, and its two versions have different columns")
        base = replace(base, columns=ours.columns)
    bulk = any(version.large for version in versions)
    return [Rows(version, bulk=bulk) for version in (base, ours, theirs)]


def _ordered(
    sorting: Sorting, origins: order.Origins, movers: Sequence[int]
) -> tuple[Indexes, Indexes]:
    """Sorted as both sides are, or else as the one side that moved rows is."""
    levels, sorter = sorting.levels(SIDES), None
    ours, theirs = order.arrange(sorting.anchored(levels), origins)
    if not levels and len(movers) == 1:
        levels, sorter = sorting.levels(movers), movers[0]
    return sorting.apply(ours, levels, sorter), sorting.apply(theirs, levels, sorter)
