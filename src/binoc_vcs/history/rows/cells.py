"""The values in a cell, and the changes to them, down to a nested path."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import Cell, text
from binoc_vcs.tables.nested.cells import cell_of
from binoc_vcs.tables.nested.differences import ABSENT

_FIRST_STEP = re.compile(r"\.|\[\]|$")


class CellVersions(NamedTuple):
    row: int
    """The row's number in the newer version."""
    column: str
    path: str
    """The column again, or the dotted path of a nested value with `[]` for any item of a list."""
    place: str
    """The same, with the number of each item."""
    old: Cell
    new: Cell
    respelled: bool = False
    """Whether both are one number or date, written in two ways."""

    def within(self, field: str) -> CellVersions | None:
        """What this change did to one field, which may lie inside the value that changed."""
        if contains(field, self.path):
            return self
        if not contains(self.path, field):
            return None
        inside = field.removeprefix(self.path)
        old, new = at(self.old, inside), at(self.new, inside)
        if old == new:
            return None
        return self._replace(path=field, place=self.place + inside, old=old, new=new)

    def involving(self, value: str) -> Iterator[CellVersions]:
        """The change, if a value came or went by it; or else its parts in which one did."""
        before, after = (set(places_of(value, cell, self.place)) for cell in (self.old, self.new))
        if self.place in before ^ after:
            yield self
        elif len(before) != len(after):  # otherwise it only moved within the cell
            for place in sorted(before ^ after):
                old, new = (value if place in side else None for side in (before, after))
                yield self._replace(place=place, old=old, new=new)


def contains(outer: str, path: str) -> bool:
    """Whether a path names a field, or something inside it."""
    return path == outer or path.startswith((f"{outer}.", f"{outer}[]"))


def at(cell: Cell, path: str) -> Cell:
    """The value inside a cell, at a path that starts with a dot or with `[]`."""
    return cell_of(_at(documents.value_of(cell), path))


def places_of(value: str, cell: Cell, place: str) -> Iterator[str]:
    """Where a cell has a value: as a whole, or nested in it."""
    if cell is not None and text(cell) == value:
        yield place
    elif cell and cell[0] in "[{" and json.dumps(value, ensure_ascii=False)[1:-1] in cell:
        leaves = _leaves(documents.value_of(cell), place)
        yield from (inner for inner, leaf in leaves if cell_of(leaf) == value)


def _leaves(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, f"{place}.{name}")
    elif isinstance(value, list):
        for number, inner in enumerate(value):
            yield from _leaves(inner, f"{place}[{number}]")
    else:
        yield place, value


def _at(value: Any, path: str) -> Any:
    """A name may hold dots itself."""
    if not path:
        return value
    if path.startswith("[]"):
        items = (_at(item, path[2:]) for item in value) if isinstance(value, list) else None
        return ABSENT if items is None else [item for item in items if item is not ABSENT]
    if isinstance(value, dict):
        for end in _FIRST_STEP.finditer(path, 1):
            if (name := path[1 : end.start()]) in value:
                return _at(value[name], path[end.start() :])
    return ABSENT
