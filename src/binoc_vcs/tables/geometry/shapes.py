"""A geometry as arrays of vertices."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data import documents, geometry
from binoc_vcs.sdk.data.artifacts import Cell

Vertices = NDArray[np.float64]
"""A row for each vertex: x, y, height and measure. What it lacks is NaN."""
_AXES = 4
_KINDS = {"Point": "point", "LineString": "line", "Polygon": "polygon"}


class ShapePart(NamedTuple):
    """A point, a line, or a polygon with its holes."""

    kind: str
    paths: tuple[Vertices, ...]
    """A ring does not repeat its first vertex."""


@frozen
class Shape:
    parts: tuple[ShapePart, ...]

    @property
    def kind(self) -> str:
        """The kind of all its parts, or else "collection"."""
        kinds = {part.kind for part in self.parts}
        return kinds.pop() if len(kinds) == 1 else "collection" if kinds else "empty geometry"

    @cached_property
    def vertices(self) -> Vertices:
        paths = [path for part in self.parts for path in part.paths]
        return np.concatenate(paths) if paths else np.empty((0, _AXES))

    @cached_property
    def layout(self) -> list[tuple[str, list[int]]]:
        """The vertices of two shapes correspond one to one only if this is equal."""
        return [(part.kind, list(map(len, part.paths))) for part in self.parts]

    @property
    def bounds(self) -> list[float]:
        """The least x and y, and the greatest."""
        plane = self.vertices[:, :2]
        return [*plane.min(axis=0).tolist(), *plane.max(axis=0).tolist()]

    @property
    def area(self) -> float:
        """In the plane of the coordinates."""
        polygons = (part.paths for part in self.parts if part.kind == "polygon")
        areas = ([abs(_signed_area(ring)) for ring in rings] for rings in polygons)
        return sum(outer - sum(holes) for outer, *holes in areas)

    @cached_property
    def normal(self) -> Shape:
        """The same shape, whatever the order of its parts and the start and turn of its rings."""
        parts = (
            ShapePart(p.kind, _normal_rings(p.paths)) if p.kind == "polygon" else p
            for p in self.parts
        )
        return Shape(tuple(sorted(parts, key=lambda part: (part.kind, _order(part.paths[0])))))


def of(cell: Cell) -> Shape | None:
    """None if the cell is not a geometry that can be read."""
    found = geometry.decode(cell)
    try:
        return Shape(tuple(_parts(found))) if found else None
    except (
        TypeError,
        ValueError,
        OverflowError,
    ):  # its coordinates are not nested as its type says
        return None


def normal_cell(cell: str) -> str:
    """One spelling for a geometry, whichever format holds it."""
    if not (shape := of(cell)):
        return cell
    names = {kind: name for name, kind in _KINDS.items()}
    members = []
    for kind, paths in shape.normal.parts:
        closed = (np.concatenate([path, path[:1]]) if kind == "polygon" else path for path in paths)
        found: Any = [(path[:, : _width(path)] + 0.0).tolist() for path in closed]
        found = found if kind == "polygon" else found[0] if kind == "line" else found[0][0]
        members.append({"type": names[kind], "coordinates": found})
    return documents.canonical({"type": geometry.COLLECTION, "geometries": members})


def _parts(found: geometry.Geometry) -> Iterator[ShapePart]:
    if found["type"] == geometry.COLLECTION:
        yield from (part for member in found["geometries"] for part in _parts(member))
        return
    kind, given = _KINDS[found["type"].removeprefix("Multi")], found["coordinates"]
    for each in filter(None, given if found["type"].startswith("Multi") else [given]):
        paths = each if kind == "polygon" else [each] if kind == "line" else [[each]]
        arrays = [_array(path, is_ring=kind == "polygon") for path in paths if path]
        if arrays and not np.isnan(arrays[0]).all():  # WKB has NaN for an empty point
            yield ShapePart(kind, tuple(arrays))


def _array(positions: list[list[float]], *, is_ring: bool) -> Vertices:
    width = max(map(len, positions))
    if min(map(len, positions)) < 2 or width > _AXES:
        raise ValueError("not positions")
    if any(len(position) < width for position in positions):
        positions = [[*position, *[np.nan] * (width - len(position))] for position in positions]
    found = np.full((len(positions), _AXES), np.nan)
    found[:, :width] = positions
    if not (np.isfinite(found[:, :2]).all() or np.isnan(found).all()):
        raise ValueError("not places")
    closed = is_ring and len(found) > 1 and np.array_equal(found[0], found[-1], equal_nan=True)
    return found[:-1] if closed else found


def _width(path: Vertices) -> int:
    return max([2, *(np.flatnonzero(~np.isnan(path).all(axis=0)) + 1).tolist()])


def _signed_area(ring: Vertices) -> float:
    x, y = (ring[:, :2] - ring[0, :2]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def _normal_rings(rings: tuple[Vertices, ...]) -> tuple[Vertices, ...]:
    turned = (ring if _signed_area(ring) >= 0 else ring[::-1] for ring in rings)
    outer, *holes = (np.roll(ring, -np.lexsort(ring.T[1::-1])[0], axis=0) for ring in turned)
    return outer, *sorted(holes, key=_order)


def _order(path: Vertices) -> list[float]:
    found: list[float] = path[:2, :2].ravel().tolist()
    return found
