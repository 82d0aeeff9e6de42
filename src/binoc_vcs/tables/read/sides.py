"""Open two versions of a table so that their rows can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from binoc_vcs.sdk.data.artifacts import NO_HEADER, Batch, Table, column_names
from binoc_vcs.sdk.data.blanks import WithoutBlanks, with_blanks, without_blanks
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables.read import conversions
from binoc_vcs.tables.read.rows import Rows

Sides = tuple[Rows, Rows]
"""The old table's rows and the new table's."""


def open_sides(old: Table, new: Table, settings: TableSettings) -> Sides:
    # An empty file or list has no header, which does not mean that the columns were dropped.
    has_two = bool(old.columns and new.columns)
    old, new = (
        replace(old, columns=old.columns or new.columns),
        replace(new, columns=new.columns or old.columns),
    )
    if (old.format == new.format or not has_two) and WithoutBlanks in (type(old), type(new)):
        old, new = without_blanks(old), without_blanks(new)
    else:
        old, new = with_blanks(old), with_blanks(new)
    bulk = old.large or new.large
    sides = (
        Rows(old, bulk=bulk, respellings=conversions.respellings(old, new) if has_two else {}),
        Rows(new, bulk=bulk, respellings=conversions.respellings(new, old) if has_two else {}),
    )
    _suit_sparse_rows(sides)
    if settings.parse.header is None and header_is_data(sides):
        return open_sides(_headless(old), _headless(new), settings)
    return sides


def share_surplus(sides: Sequence[Rows]) -> list[int]:
    """Give both sides one width if they have one header, and return the widths.

    A cell beyond an unchanged header is then a changed cell, and not a new column.
    """
    _suit_sparse_rows(sides)
    if list(sides[0].table.columns) == list(sides[1].table.columns):
        sides[0].width = sides[1].width = max(side.width for side in sides)
    return [side.width for side in sides]


def _suit_sparse_rows(sides: Sequence[Rows]) -> None:
    """Hashes agree only among rows that are held alike, so the sides leave frames together."""
    if any(side.wastes_frames for side in sides):
        for side in sides:
            side.leave_frames()


def header_is_data(sides: Sequence[Rows]) -> bool:
    """A list of words has no sign of lacking a header, until its first row moves."""
    headers = [tuple(side.table.columns) for side in sides]
    typed = any(side.table.types for side in sides)
    if typed or headers[0] == headers[1] or len(headers[0]) != len(headers[1]):
        return False
    return any(headers[1 - n] in map(tuple, side.head.rows()) for n, side in enumerate(sides))


def _headless(table: Table) -> Table:
    unnamed = column_names([None] * len(table.columns))
    if list(table.columns) == unnamed:
        return table
    first: list[Batch] = [[table.columns]]
    return replace(
        table,
        columns=unnamed,
        read=lambda: chain(first, table.read()),
        guesses=[*table.guesses, NO_HEADER],
    )
