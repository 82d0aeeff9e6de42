"""Check a table that was written, and read back, against the merge that was meant."""

from __future__ import annotations

import numpy as np

from binoc_vcs.sdk.data.artifacts import Table
from binoc_vcs.tables.merge.plan import MergePlan, Selection
from binoc_vcs.tables.merge.versions import ABSENT, BLANK, EITHER, OURS, SIDES, all_from, differing
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.rows import Rows


def holds(plan: MergePlan, meant: Selection, written: Table) -> bool:
    """Whether a table has the plan's columns and exactly these rows, in this order."""
    result = Rows(written, bulk=plan.tables[OURS].bulk)
    places = _places(plan, result)
    if places is None or result.count != len(meant.rows):
        return False
    unchecked = np.ones(result.count, np.bool_)
    for side in SIDES:  # most rows are wholly one side's, and their hashes are known
        own = unchecked & all_from(meant.sources, side)
        if own.any():
            hashes = plan.tables[side].hashes(plan.columns.of(side))[meant.rows[own, side]]
            unchecked[own] = hashes != result.hashes(places)[own]
    return all(
        _cells_agree(plan, meant, result, places, s, np.flatnonzero(unchecked)) for s in SIDES
    )


def same_rows(plan: MergePlan, first: Table, second: Table) -> bool:
    """Whether two tables have the plan's columns and the same rows, in any order."""
    found = []
    for table in (first, second):
        rows = Rows(table, bulk=plan.tables[OURS].bulk)
        if (places := _places(plan, rows)) is None:
            return False
        found.append(np.sort(rows.hashes(places)))
    return np.array_equal(found[0], found[1])


def _places(plan: MergePlan, result: Rows) -> list[int] | None:
    """Read a result through. Returns where the plan's columns stand, or None if it has others."""
    names, columns = list(plan.columns.names), list(result.table.columns)
    if result.table.ordered_columns:
        places = list(range(len(names)))
        result.hashes(places)
        fits = columns == names[: len(columns)] and result.width <= len(names)
        result.width = len(names)
        return places if fits and (list(result.names) == names or not columns) else None
    places = [columns.index(name) if name in columns else len(columns) for name in names]
    result.hashes(places)
    return places if set(columns) <= set(names) else None


def _cells_agree(
    plan: MergePlan, meant: Selection, result: Rows, places: list[int], side: int, lines: Indexes
) -> bool:
    """Whether some rows have the cells that they should have from one side, and their blanks."""
    table, lines = plan.tables[side], lines[meant.rows[lines, side] != ABSENT]
    own = [table.width if place == ABSENT else place for place in plan.columns.of(side)]
    rows, sources = meant.rows[lines, side], meant.sources[lines]
    wrong = differing((result, table), (lines, rows), (places, own))
    wrong &= (sources == side) | (sources == EITHER) | (sources == BLANK)
    # Where the format cannot leave a cell out, an empty one stands for a missing one.
    suspects = np.flatnonzero(wrong.any(axis=1))
    if not result.table.ordered_columns:
        return not len(suspects)
    written = (
        row for cells in result.fetch(lines[suspects]) for row in cells.select(places).rows()
    )
    given = (row for cells in table.fetch(rows[suspects]) for row in cells.select(own).rows())
    return all(
        ours[column] == "" and theirs[column] is None
        for line, ours, theirs in zip(suspects.tolist(), written, given, strict=True)
        for column in np.flatnonzero(wrong[line]).tolist()
    )
