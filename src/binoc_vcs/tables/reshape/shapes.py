"""Align two tables in a shape that they have in common, if their rows bear that out."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

from binoc_vcs.sdk.data.semantics import RowIdentity, TableSettings
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.read.sides import Sides, open_sides
from binoc_vcs.tables.reshape import nesting, pivot
from binoc_vcs.tables.reshape.reshaped import Reshape, ReshapedTable

_MANY_ROWS = 3
"""Fewer rows than this may agree in two shapes by chance."""


def align_in_any_shape(sides: Sides, settings: TableSettings) -> tuple[Sides, Alignment]:
    """As `align`. If the table was reshaped, other sides are returned, which `reshape_of` tells."""
    old, new = (set(side.table.columns) for side in sides)
    proposers = (
        (pivot.candidates, nesting.regrouped, nesting.nested) if old - new and new - old else ()
    )
    for tables in chain.from_iterable(propose(sides) for propose in proposers):
        # A key that was declared for the rows of one shape says nothing of those of another.
        assert isinstance(tables[1], ReshapedTable)
        own = (
            settings
            if tables[1].reshape.keeps_rows
            else replace(settings, row_identity=RowIdentity())
        )
        shaped = open_sides(*tables, replace(own, parse=replace(own.parse, header=True)))
        alignment = align(*shaped, own)
        if _bears_out(alignment, tables[1].reshape):
            return shaped, alignment
    return sides, align(*sides, settings)


def reshape_of(sides: Sides) -> Reshape | None:
    table = sides[1].table
    return table.reshape if isinstance(table, ReshapedTable) else None


def _bears_out(alignment: Alignment, reshape: Reshape) -> bool:
    """Whether most rows of the smaller table are in the other, with the values that they had."""
    paired = len(alignment.partner) - len(alignment.unpaired[0])
    fewer = min(len(alignment.partner), alignment.new_count)
    same = paired if reshape.keeps_rows else paired - len(alignment.edited) // 2
    return 2 * same >= fewer and paired >= (1 if reshape.keeps_rows else _MANY_ROWS)
