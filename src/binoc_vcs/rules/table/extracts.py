"""The changed data of a table, from the same alignment that gave the counts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from binoc_vcs.rules.table import field_extracts
from binoc_vcs.rules.table.aligning import aligned
from binoc_vcs.sdk import Context, Pair
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.artifacts import Cell, text
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.changes import EditedRows, edited_rows
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides

Row = Sequence[Cell]


def extract(
    pair: Pair, old: Table | None, new: Table | None, aspect: str, context: Context
) -> Iterator[Row] | None:
    if aspect.startswith("content"):
        table = {"content": new or old, "content_left": old, "content_right": new}[aspect]
        return _content(table) if table else None
    if pair.link and (pair.link.merged or pair.link.shared):
        return None
    return (list(map(text, row)) for row in _aspect(pair, old, new, aspect, context))


def _content(table: Table) -> Iterator[Row]:
    side = Rows(table, bulk=table.large)
    yield side.names
    for cells in side.batches():
        yield from (list(map(text, row)) for row in cells.rows())


def _aspect(
    pair: Pair, old: Table | None, new: Table | None, aspect: str, context: Context
) -> Iterator[Row]:
    sides, alignment = aligned(pair, old, new, context)
    exact, side = (sides[0].exact(), sides[1].exact()), int(aspect.endswith("added"))
    rows, tolerance = exact[side], settings_in(context.dataset(), pair.node).tolerance
    if aspect in ("rows_added", "rows_removed"):
        yield from _rows(rows, alignment.unpaired[side])
    elif aspect in ("columns_added", "columns_removed"):
        if (old, new)[side] and not (old and new):
            yield from _rows(rows, np.arange(rows.count))
        else:
            yield from _columns(rows, side, alignment)
    elif aspect == "column_order":
        yield "column", "old_position", "new_position"
        for name, (i, j) in zip(alignment.shared_names, alignment.columns.items(), strict=True):
            yield name, str(i + 1), str(j + 1)
    elif aspect == "rows_modified":
        batches = edited_rows(*sides, alignment, tolerance)
        numbers = [batch.numbers[1][batch.touched] for batch in batches]
        yield from _rows(exact[1], np.concatenate([alignment.edited[:0], *numbers]))
    elif aspect == "fields_changed":
        yield from field_extracts.of_table(sides, alignment, tolerance)
    else:
        yield from _cells(edited_rows(*sides, alignment, tolerance), exact, sides, alignment)


def _rows(rows: Rows, numbers: Indexes) -> Iterator[Row]:
    yield rows.names
    for cells in rows.fetch(numbers):
        yield from cells.select(range(rows.width)).rows()


def _columns(rows: Rows, side: int, alignment: Alignment) -> Iterator[Row]:
    """The key and the columns that only this side has, for all rows."""
    spare, key = alignment.spare[side], alignment.key
    yield [*(field.names[side] for field in key), *(rows.names[n] for n in spare)]
    for cells in rows.batches() if spare else ():
        parts = zip(fields.read(key, side, cells).rows(), cells.select(spare).rows(), strict=True)
        yield from ([*keys, *others] for keys, others in parts)


def _cells(
    batches: Iterable[EditedRows], exact: Sides, sides: Sides, alignment: Alignment
) -> Iterator[Row]:
    """One line per cell, under the row's key or else its number in the new table.

    The `batches` say which cells differ, and `exact` how the files spell them.
    """
    names, own = alignment.shared_names, ["column", "old_value", "new_value"]
    yield field_extracts.header(alignment, own)
    spelled = edited_rows(*exact, alignment)
    for batch in batches:
        written = batch if exact == sides else next(spelled)
        places = np.searchsorted(written.numbers[0], batch.numbers[0])
        before, after = (cells.take(places).rows() for cells in written.shared)
        keys = fields.read(alignment.key, 1, written.cells[1].take(places)).rows()
        changed = ((n, c) for c, where in batch.differences.items() for n in where.tolist())
        for n, column in sorted(changed):
            key = keys[n] or [str(batch.numbers[1][n] + 1)]
            yield [*key, names[column], before[n][column], after[n][column]]
