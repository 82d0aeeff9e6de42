"""The changed data of a table, from the same comparison that gave the counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from binoc_vcs.rules.table.story import compared
from binoc_vcs.sdk import Context, Pair
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.artifacts import Cell, text
from binoc_vcs.tables.compare import Comparison
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.rows import Rows, aligned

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
    comparison = compared(pair, old, new, context)
    exact = replace(comparison, sides=(comparison.sides[0].exact(), comparison.sides[1].exact()))
    matching, side = comparison.matching, int(aspect.endswith("added"))
    if aspect in ("rows_added", "rows_removed"):
        rows = exact.sides[side]
        yield from _rows(rows, matching.added if side else matching.removed, range(rows.width))
    elif aspect in ("columns_added", "columns_removed"):
        rows = exact.sides[side]
        alone = (old, new)[side] and not (old and new)
        spare = list(range(rows.width)) if alone else comparison.spare[side]
        key = [comparison.places(side)[n] for n in matching.key if not alone]
        yield from _rows(rows, np.arange(rows.count if spare else 0), [*key, *spare])
    elif aspect == "column_order":
        yield "column", "old_position", "new_position"
        names = comparison.names
        yield from (
            (n, str(i + 1), str(j + 1))
            for n, (i, j) in zip(names, comparison.links.items(), strict=True)
        )
    elif aspect == "rows_modified":
        changed = [
            rows[np.unique(np.concatenate(list(found.values())))]
            for rows, _, _, found in comparison.differing()
            if found
        ]
        numbers = matching.partner[np.concatenate([matching.edited[:0], *changed])]
        yield from _rows(exact.sides[1], numbers, range(exact.sides[1].width))
    else:
        yield from _cells(comparison, exact.sides)


def _rows(side: Rows, numbers: Indexes, columns: Sequence[int]) -> Iterator[Row]:
    names = side.names
    yield [names[n] for n in columns]
    for cells in side.fetch(numbers):
        yield from cells.select(columns).rows()


def _cells(comparison: Comparison, exact: Sequence[Rows]) -> Iterator[Row]:
    """One line per cell, under the row's key or else its number in the new table."""
    matching, names = comparison.matching, comparison.names
    own = ["column", "old_value", "new_value"]
    yield [*([f"key_{name}" if name in own else name for name in comparison.key] or ["row"]), *own]
    edited = matching.edited
    spelled = aligned(exact, (edited, matching.partner[edited]))
    for rows, old, new, differences in comparison.differing():
        if exact[0] is not comparison.sides[0]:
            _, old, new = next(spelled)
            old, new = old.select(comparison.places(0)), new.select(comparison.places(1))
        before, after = old.rows(), new.rows()
        for n, column in sorted((n, c) for c, where in differences.items() for n in where.tolist()):
            key = [after[n][k] for k in matching.key] or [str(matching.partner[rows[n]] + 1)]
            yield [*key, names[column], before[n][column], after[n][column]]
