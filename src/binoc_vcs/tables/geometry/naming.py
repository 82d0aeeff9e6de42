"""Words for one geometry: what it is, how large, and where."""

from __future__ import annotations

from collections.abc import Sequence

from binoc_vcs.sdk import words
from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.geometry import shapes
from binoc_vcs.tables.geometry.shapes import Shape

_POINT_DIGITS, _AREA_DIGITS = 8, 6
"""Enough significant digits to find a point, and to find something larger."""


def of_cell(cell: Cell) -> str | None:
    """None if the cell is no geometry."""
    if shape := shapes.of(cell):
        return of_shape(shape)
    return "geometry" if geometry.is_stored(cell) else None


def of_shape(shape: Shape) -> str:
    if not shape.parts:
        return shape.kind
    left, bottom, right, top = shape.bounds
    if len(shape.vertices) == 1:
        return f"{shape.kind} at {position(left, bottom)}"
    part = "part" if shape.kind == "collection" else shape.kind
    noun = shape.kind if len(shape.parts) == 1 else words.count(len(shape.parts), part)
    size = "" if shape.kind == "point" else f" of {vertices(len(shape.vertices))}"
    return f"{noun}{size} near {position((left + right) / 2, (bottom + top) / 2, _AREA_DIGITS)}"


def position(x: float, y: float, digits: int = _POINT_DIGITS) -> str:
    whole = 10 ** (digits - 1)
    return ", ".join(f"{n:.0f}" if abs(n) >= whole else f"{n:.{digits}g}" for n in (x, y))


def bounds(corners: Sequence[float]) -> str:
    left, bottom, right, top = corners
    return f"{position(left, bottom, _AREA_DIGITS)} to {position(right, top, _AREA_DIGITS)}"


def vertices(count: int) -> str:
    return words.count(count, "vertex", "vertices")
