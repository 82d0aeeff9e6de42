"""All that is said of one table, whether it is one file or many."""

from __future__ import annotations

from dataclasses import replace

from binoc_vcs.rules.table import cell_alarms, distributions, story
from binoc_vcs.rules.table.aligning import aligned
from binoc_vcs.rules.table.findings import ChangedRows
from binoc_vcs.sdk import Context, Explanation, Pair
from binoc_vcs.sdk.data import Table
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.cell_faults import Inspection
from binoc_vcs.tables.analyse.drift import drift
from binoc_vcs.tables.read.sides import Sides


def explain(
    pair: Pair, old: Table | None, new: Table | None, context: Context
) -> Explanation | None:
    """The table's story, alarms and profile, with the findings for later rules."""
    sides, alignment = aligned(pair, old, new, context)
    inspection = Inspection(sides, alignment, cell_alarms.schema_of(pair, context))
    told = story.explain(pair, old, new, context, inspection.add)
    if told is None:
        return None
    if new:
        told = cell_alarms.added_to(told, inspection.finish(), pair, sides, alignment, context)
    if old and new:
        told = _with_profile(told, sides, alignment, shown=context.shows_values(pair))
    # Where a header turned out to be data, the rows are not numbered as the table's own are.
    as_read = all(
        not t or t.columns in ((), s.table.columns) for t, s in zip((old, new), sides, strict=True)
    )
    return replace(told, findings=ChangedRows.of(sides, alignment)) if as_read else told


def _with_profile(
    told: Explanation, sides: Sides, alignment: Alignment, *, shown: bool
) -> Explanation:
    secret = not shown and any(side.table.header_in_doubt for side in sides)
    if secret or not (moved := drift(sides, alignment, told.details["table"]["cells_by_column"])):
        return told
    # A column's sentence about its profile names its new values too.
    profiled = {column.name for column, shifts in moved if any(s.what == "new" for s in shifts)}
    others = (
        e
        for e in told.edits
        if e.verb != "tabular.new_categories" or e.params["column"] not in profiled
    )
    return replace(
        told,
        edits=(*others, *distributions.edits(moved, shown=shown)),
        details={**told.details, "profile": distributions.details(moved, shown=shown)},
    )
