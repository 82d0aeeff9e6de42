"""The paths by which nested changes are told. The names in an object may be data themselves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from binoc_vcs.sdk.data.documents import value_of
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.nested.cells import is_nested
from binoc_vcs.tables.nested.differences import Difference, ListItem, Steps, dotted
from binoc_vcs.tables.read.sides import Sides

ANY_NAME = "*"
"""Stands for the names in an object that are not told."""
_MAX_PATHS = 1000
"""The paths that are counted one by one. Objects that are keyed by ids would give millions."""
_ANY_ITEM = ListItem(0, ())


class Paths:
    def __init__(self, sides: Sides, alignment: Alignment, *, private: bool) -> None:
        """With `private`, only names that most rows have are told, as the rest may be values."""
        self.sides = sides
        self.alignment = alignment
        self.private = private
        self._columns = set(alignment.shared_names)
        self._told: set[str] = set()

    def of(self, difference: Difference) -> str:
        path = difference.path
        if path in self._told:
            return path
        if len(difference.steps) > 1 and path in self._columns:
            return f"{path} (nested)"  # a column's own name has the dot
        if self.private or len(self._told) >= _MAX_PATHS:
            return dotted(self._usual_part(difference.steps))
        self._told.add(path)
        return path

    def _usual_part(self, steps: Steps) -> Steps:
        for length in range(2, len(steps) + 1):
            if isinstance(steps[length - 1], str) and dotted(steps[:length]) not in self._usual:
                return (*steps[: length - 1], ANY_NAME)
        return steps

    @cached_property
    def _usual(self) -> set[str]:
        """The paths that several of a side's first rows have, and most of those with the column."""
        usual = set()
        for side, rows in enumerate(self.sides):
            for name, place in zip(
                self.alignment.shared_names, self.alignment.places(side), strict=True
            ):
                cells = list(filter(None, rows.glance(place))) if is_nested(rows, place) else []
                counts = Counter(p for cell in cells for p in set(_paths(value_of(cell), (name,))))
                usual |= {path for path, count in counts.items() if 2 * count > max(2, len(cells))}
        return usual


def _paths(value: Any, steps: Steps) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield dotted((*steps, name))
            yield from _paths(inner, (*steps, name))
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, (*steps, _ANY_ITEM))
