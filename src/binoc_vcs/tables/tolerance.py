"""Tell whether two cells are equal within the tolerance that the config declares."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.documents import Number
from binoc_vcs.sdk.data.semantics import Bound, Tolerance
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.geometry import differences, shapes
from binoc_vcs.tables.nested import arrays
from binoc_vcs.tables.nested.cells import NestedColumns, versions
from binoc_vcs.tables.nested.differences import Difference
from binoc_vcs.tables.read import codes, numbers, values
from binoc_vcs.tables.read.cells import Cells, Mask
from binoc_vcs.tables.read.numbers import Floats
from binoc_vcs.tables.read.rows import Rows

_FLOAT_ERROR = 1e-15
"""How far a difference of two floats may be from that of their decimals, as a share of either."""


def within(bound: Bound, old: Cell, new: Cell, marks: Sequence[str] = "..") -> bool:
    """Whether two cells are numbers that are no further apart than the bound, as exact decimals.

    `marks` has the decimal mark of each. Codes, such as digits with leading zeros, never are.
    """
    a, b = (values.number(cell or "", mark) for cell, mark in zip((old, new), marks, strict=True))
    if a is None or b is None or values.is_long_code(old or "") or values.is_long_code(new or ""):
        return False
    absolute, relative = Decimal(str(bound.absolute)), Decimal(str(bound.relative))
    return abs(a - b) <= max(absolute, relative * max(abs(a), abs(b)))


class Tolerated:
    """A tolerance, as it applies to the shared columns of two aligned tables."""

    def __init__(self, sides: Sequence[Rows], alignment: Alignment, tolerance: Tolerance) -> None:
        self.sides = sides
        self.alignment = alignment
        self.tolerance = tolerance
        self.nested = NestedColumns(sides, alignment)

    def cells(self, column: int, old: Cells, new: Cells) -> Mask:
        """Which of some changed cells are within it. `old` and `new` have just that one column."""
        if column in self.nested.names:
            pairs = zip(old.column(0), new.column(0), strict=True)
            found = (all(map(self.covers, self.nested.differences(column, *p))) for p in pairs)
            return np.fromiter(found, np.bool_, len(old))
        name, key = self.alignment.shared_names[column], self.alignment.key_names
        if self.sides[1].table.types.get(name, "").startswith("geometry"):
            pairs = zip(old.column(0), new.column(0), strict=True)
            found = (_shapes_within(self.tolerance, name, *pair) for pair in pairs)
            return np.fromiter(found, np.bool_, len(old))
        glances = [
            side.glance(self.alignment.places(n)[column]) for n, side in enumerate(self.sides)
        ]
        if not (bound := _bound(self.tolerance, name, glances[0], key)):
            return np.zeros(len(old), np.bool_)
        marks = [
            values.decimal_mark(values.filled(cells), side.decimal_mark)
            for cells, side in zip(glances, self.sides, strict=True)
        ]
        before = numbers.of_column(old, marks[0])
        close, doubtful = closeness(
            bound, before, numbers.of_column(new, marks[1], ~np.isnan(before))
        )
        rows = np.flatnonzero(doubtful)
        pairs = zip(old.take(rows).column(0), new.take(rows).column(0), strict=True)
        close[rows] = [within(bound, *pair, marks) for pair in pairs]
        return close

    def covers(self, difference: Difference) -> bool:
        return covers(self.tolerance, difference, self.alignment.key_names)


def covers(tolerance: Tolerance, difference: Difference, key: Sequence[str] = ()) -> bool:
    """Whether a difference in a nested value is within a tolerance. In an array, all must be."""
    if difference.action != "changed":
        return False
    old, new = versions(difference)
    if geometry.may_be_one(old):
        return _shapes_within(tolerance, difference.path, old, new)
    if both := arrays.in_step(old or "", new or ""):
        if not (bound := _bound(tolerance, difference.path, both[0][: arrays.SHORT], key)):
            return False
        close, doubtful = closeness(bound, *(np.array(side, np.float64) for side in both))
        exact = (within(bound, both[0][n], both[1][n]) for n in np.flatnonzero(doubtful))
        return bool((close | doubtful).all()) and all(exact)
    typed = isinstance(difference.old, Number) and isinstance(difference.new, Number)
    bound = _bound(tolerance, difference.path, [old], key) if typed else None
    return bool(bound and within(bound, old, new))


def _shapes_within(tolerance: Tolerance, path: str, old: Cell, new: Cell) -> bool:
    """Whether two geometries have the same vertices, with every coordinate within the bound."""
    if not (bound := bound_of(tolerance, path, exact=False)):
        return False
    before, after = shapes.of(old), shapes.of(new)
    if not (before and after and (both := differences.in_step(before, after))):
        return False
    close, doubtful = closeness(bound, *both)
    return bool((close | doubtful | (np.isnan(both[0]) & np.isnan(both[1]))).all())


def _bound(
    tolerance: Tolerance, path: str, cells: Sequence[Cell], key: Sequence[str]
) -> Bound | None:
    """Keys, codes and years are exact: the next one is no approximation."""
    return bound_of(tolerance, path, exact=path in key or codes.counts_nothing(path, cells))


def bound_of(tolerance: Tolerance, path: str, *, exact: bool) -> Bound | None:
    """That of a field or of the nearest one around it, or else the table's, unless it is exact."""
    around = (n for n in tolerance.columns if f"{path}.".startswith((f"{n}.", f"{n}[]")))
    if (name := max(around, key=len, default=None)) is not None:
        bound = tolerance.columns[name]
    elif exact:
        return None
    else:
        bound = tolerance
    return bound if bound.relative or bound.absolute else None


def closeness(bound: Bound, old: Floats, new: Floats) -> tuple[Mask, Mask]:
    """Which numbers are within the bound, and which are so near it that floats cannot tell."""
    with np.errstate(all="ignore"):
        size, distance = np.maximum(np.abs(old), np.abs(new)), np.abs(old - new)
        limit = np.maximum(bound.absolute, bound.relative * size)
        return distance <= limit, np.abs(distance - limit) <= _FLOAT_ERROR * size
