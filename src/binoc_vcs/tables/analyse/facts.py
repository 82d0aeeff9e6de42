"""Summarise the changes of a table as counts, patterns and alarms. Words come later."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse import faulty_rows, health, order, patterns, rekeyed
from binoc_vcs.tables.analyse.categories import Categories, NewCategories
from binoc_vcs.tables.analyse.edited import Edits, Modified
from binoc_vcs.tables.analyse.health import Survey
from binoc_vcs.tables.analyse.key_health import KeyHealth, key_health
from binoc_vcs.tables.analyse.patterns import Pattern, Remainder
from binoc_vcs.tables.analyse.rekeyed import MergedRows
from binoc_vcs.tables.analyse.shared_values import telling
from binoc_vcs.tables.changes import EditedRows, Watcher, changes
from binoc_vcs.tables.read.cells import Mask, Pairs
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides


@frozen
class TableFacts:
    sides: Sides
    alignment: Alignment
    removed: Survey
    added: Survey
    copies: Sequence[Mask]
    """Which of the removed rows, and which of the added ones, equal a row that is paired."""
    modified: Modified
    patterns: list[Pattern]
    remainders: list[Remainder]
    key: KeyHealth
    alarms: dict[str, int]
    """The faults that this change introduced, with the number of rows that have each."""
    faulty_rows: dict[str, list[int]]
    """For the alarms and for "key-repeats", the first new rows that have the fault."""
    new_categories: list[NewCategories]
    rekeyed: Pairs
    """The removed rows that probably live on under another declared key, and what they became."""
    renumbered: int
    """The edited rows that are unchanged but for a declared key that was dealt out anew."""
    merged: MergedRows
    rows_reordered: bool
    columns_reordered: bool


def summarise(
    old: Rows,
    new: Rows,
    alignment: Alignment,
    tolerance: Tolerance | None = None,
    *,
    private: bool = False,
    watcher: Watcher | None = None,
) -> TableFacts:
    """Read the changes once, and show each batch to the `watcher` too.

    With `private`, no nested name that may be a value is kept.
    """
    sides = old, new
    surveys = [Survey(table=side.table) for side in sides]
    edits = Edits(sides, alignment, tolerance, private=private)
    categories = Categories(sides, alignment)
    for batch in changes(old, new, alignment, tolerance):
        categories.add(batch)
        if watcher:
            watcher(batch)
        if isinstance(batch, EditedRows):
            edits.add(batch)
        else:
            surveys[batch.side].add(batch.cells)
    for side, survey in enumerate(surveys):
        survey.cells = telling(sides, alignment, side, survey)
    modified, key = edits.modified(), key_health(sides, alignment)
    copies = [_copies(side, n, alignment) for n, side in enumerate(sides)]
    alarms = health.alarms(sides, alignment, surveys, int(copies[1].sum()))
    renumbered = rekeyed.renumbered(sides, alignment)
    in_order = sequences.rising(np.array(alignment.places(0)))
    return TableFacts(
        sides,
        alignment,
        surveys[0],
        surveys[1],
        copies,
        modified,
        *patterns.find(modified.tallies, strangers=bool(renumbered)),
        key,
        alarms | ({"keys-lost-zeros": key.lost_zeros} if key.lost_zeros else {}),
        faulty_rows.find(sides, alignment, [*alarms, *["key-repeats"] * bool(key.lost_uniqueness)]),
        categories.found(),
        rekeyed.find(sides, alignment),
        renumbered,
        rekeyed.merged(sides, alignment),
        order.rows_reordered(sides, alignment, keys_in_place=key.in_place),
        old.table.ordered_columns and new.table.ordered_columns and not in_order,
    )


def _copies(rows: Rows, side: int, alignment: Alignment) -> Mask:
    unpaired, hashes = alignment.unpaired[side], rows.hashes(alignment.places(side))
    has_twins = rows.distinct(alignment.compared(side)) < rows.count
    return joins.among(hashes[unpaired], np.delete(hashes, unpaired) if has_twins else hashes[:0])
