"""How two versions of a geometry differ."""

from __future__ import annotations

from typing import Literal

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.geometry import shapes
from binoc_vcs.tables.geometry.shapes import Shape, Vertices

Kind = Literal[
    "moved",
    "reshaped",
    "retyped",
    "swapped",
    "reversed",
    "heights",
    "rounded",
    "noise",
    "projected",
    "unprojected",
    "respelled",
    "unread",
    "unexamined",
]
_EARTH_METRES = 6_371_009
"""The mean radius. Distances on this sphere are within half a per cent of those on the ground."""
_RIGID = 1e-6
"""Vertices whose shifts differ by at most this share of the shift have moved as one."""
_NOISE = 1e-12
"""A shift of at most this share of the coordinates is what floating-point arithmetic leaves."""
_PROJECTED = 10_000
"""Coordinates of this size are metres or feet on a map, and no slip in a longitude."""
_MAX_DECIMALS = 15
_MIN_DECIMALS = 2
"""A point that went further than rounding to so many decimals takes it has been moved."""


@frozen
class Change:
    kind: Kind
    shapes: tuple[Shape, Shape] | None = None
    shifted: int = 0
    """How many vertices are elsewhere, if those of the two shapes correspond."""
    distance: float = 0
    """How far the furthest of them went, in the units of the coordinates."""
    metres: float | None = None
    """The same, if the coordinates can be longitudes and latitudes."""
    decimals: int = 0
    """What the coordinates were rounded to."""


def between(old: Cell, new: Cell) -> Change | None:
    """None unless both cells are geometries."""
    before, after = shapes.of(old), shapes.of(new)
    if before and after:
        with np.errstate(all="ignore"):
            return _compared(before, after)
    both = (before or geometry.is_stored(old)) and (after or geometry.is_stored(new))
    return Change("unread") if both else None


def in_step(old: Shape, new: Shape) -> tuple[Vertices, Vertices] | None:
    """The vertices of both, row for row, as they are written or else in their normal order."""
    found = [(old.vertices, new.vertices)] if old.layout == new.layout else []
    in_one_order = len(old.parts) == 1 and old.kind != "polygon"
    alike = len(old.vertices) == len(new.vertices) and not in_one_order
    if alike and old.normal.layout == new.normal.layout:
        found.append((old.normal.vertices, new.normal.vertices))
    if len(found) < 2:
        return next(iter(found), None)
    return min(found, key=lambda pair: np.abs(pair[0] - pair[1])[:, :2].sum())


def _are_degrees(vertices: Vertices) -> bool:
    """Whether coordinates lie where longitudes and latitudes do."""
    return bool((np.abs(vertices[:, :2]) <= (360, 90)).all())


def _are_projected(vertices: Vertices) -> bool:
    return bool((np.abs(vertices[:, :2]) >= _PROJECTED).all())


def _compared(old: Shape, new: Shape) -> Change:
    both = old, new
    if old.kind == new.kind and old.parts:
        if _are_degrees(old.vertices) and _are_projected(new.vertices):
            return Change("projected", both)
        if _are_projected(old.vertices) and _are_degrees(new.vertices):
            return Change("unprojected", both)
    if not (vertices := in_step(old, new)):
        return Change("reshaped" if old.kind == new.kind else "retyped", both)
    ours, theirs = (side[:, :2] for side in vertices)
    if np.array_equal(ours, theirs, equal_nan=True):
        same = np.array_equal(*vertices, equal_nan=True)
        return Change("respelled" if same else "heights", both)
    if np.array_equal(old.vertices[:, 1::-1], new.vertices[:, :2]):
        return Change("swapped", both)
    if old.kind == "line" and np.array_equal(old.vertices[::-1], new.vertices, equal_nan=True):
        return Change("reversed", both)
    shifts = theirs - ours
    lengths = np.hypot(*shifts.T)
    level = np.array_equal(vertices[0][:, 2:], vertices[1][:, 2:], equal_nan=True)
    if level and lengths.max() <= _NOISE * np.abs(ours).max():
        return Change("noise", both)
    kind: Kind = "moved" if np.ptp(shifts, axis=0).max() <= _RIGID * lengths.max() else "reshaped"
    if decimals := _rounded_to(ours, theirs):
        kind = "rounded"
    metres = _metres(ours, theirs) if _are_degrees(ours) and _are_degrees(theirs) else None
    return Change(
        kind, both, int(np.count_nonzero(lengths)), float(lengths.max()), metres, decimals
    )


def _rounded_to(old: Vertices, new: Vertices) -> int:
    """The decimals that the new coordinates have, if they are the old ones rounded. Else 0."""
    exact = (n for n in range(_MIN_DECIMALS, _MAX_DECIMALS) if (new.round(n) == new).all())
    places = next(exact, 0)
    return places if np.abs(old - new).max() <= (1 + _RIGID) * 10.0**-places / 2 else 0


def _metres(old: Vertices, new: Vertices) -> float:
    """The longest of the great-circle distances, by the haversine formula."""
    (x1, y1), (x2, y2) = np.radians(old).T, np.radians(new).T
    haversine = np.sin((y2 - y1) / 2) ** 2 + np.cos(y1) * np.cos(y2) * np.sin((x2 - x1) / 2) ** 2
    return float(2 * _EARTH_METRES * np.arcsin(np.sqrt(min(1, haversine.max()))))
