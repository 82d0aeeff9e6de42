"""Count the changed geometries of a table, by column and by kind of change."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables.analyse.pending import Pending
from binoc_vcs.tables.geometry import differences
from binoc_vcs.tables.geometry.differences import Change, Kind

Span = tuple[float, float]
MAX_EXAMINED = 20_000
"""So many changed geometries of a table take some seconds. Any more are only counted."""


@dataclass
class GeometryGroup:
    """The geometries of one column that changed in one way."""

    count: int = 0
    vertices: tuple[int, int] = 0, 0
    """Their totals, before and after."""
    distances: Span | None = None
    metres: Span | None = None
    """Of those whose coordinates can be longitudes and latitudes."""
    in_degrees: int = 0
    """How many those are."""
    decimals: int = 0
    examples: list[tuple[int, Change, Cell, Cell]] = field(default_factory=list)
    """The number of the old row, the change and both cells."""

    def add(self, row: int, change: Change, old: Cell, new: Cell) -> None:
        self.count += 1
        if change.shapes:
            before, after = (len(shape.vertices) for shape in change.shapes)
            self.vertices = self.vertices[0] + before, self.vertices[1] + after
        self.distances = _widened(self.distances, change.distance)
        if change.metres is not None:
            self.metres, self.in_degrees = _widened(self.metres, change.metres), self.in_degrees + 1
        self.decimals = max(self.decimals, change.decimals)
        if change.kind != "unexamined" and len(self.examples) < MAX_EXAMPLES:
            self.examples.append((row, change, old, new))


@dataclass
class Geometries:
    groups: dict[tuple[str, Kind], GeometryGroup] = field(default_factory=dict)
    examined: int = 0

    def claim(self, pending: Pending) -> None:
        """Take the changes in which both versions are geometries out of the pending ones."""
        for name, changes in list(pending.fields.items()):
            found = np.zeros(len(changes.rows), np.bool_)
            places = np.flatnonzero(changes.new.contains(geometry.PATTERN))
            cells = (side.take(places).column(0) for side in (changes.old, changes.new))
            for place, old, new in zip(places.tolist(), *cells, strict=True):
                if change := self._between(old, new):
                    row = int(pending.batch.numbers[0][changes.rows[place]])
                    self.groups.setdefault((name, change.kind), GeometryGroup()).add(
                        row, change, old, new
                    )
                    found[place] = True
            pending.remove(name, found)

    def _between(self, old: Cell, new: Cell) -> Change | None:
        if self.examined >= MAX_EXAMINED and all(map(geometry.is_plainly_one, (old, new))):
            return Change("unexamined")
        self.examined += 1
        return differences.between(old, new)


def _widened(span: Span | None, number: float) -> Span:
    return (min(span[0], number), max(span[1], number)) if span else (number, number)
