"""Cells that hold nested values, as the JSON that typed formats spell them in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from binoc_vcs.sdk.data import documents, geometry
from binoc_vcs.sdk.data.artifacts import NULL, Cell
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.nested import arrays
from binoc_vcs.tables.nested.differences import ABSENT, Differ, Difference
from binoc_vcs.tables.read.rows import Rows

_MANY_ROWS = 1000
"""With more edited rows than this, fitting a model to each of their lists would take minutes."""


class NestedColumns:
    """The shared columns of two aligned tables that may hold lists or objects."""

    def __init__(self, sides: Sequence[Rows], alignment: Alignment) -> None:
        self.names = {
            n: alignment.shared_names[n]
            for n, places in enumerate(alignment.columns.items())
            if any(map(is_nested, sides, places))
        }
        """Their names, by their places among the shared columns."""
        self._differ = Differ(in_cells=True, hasty=len(alignment.edited) > _MANY_ROWS)

    def differences(self, column: int, old: Cell, new: Cell) -> list[Difference]:
        """What differs between two unequal cells of such a column. There is at least one thing."""
        steps = (self.names[column],)
        whole = Difference(steps, "changed", old, new)
        if not (old and new) or NULL in (old, new) or _is_fractional_array(old, new):
            return [whole]
        if geometry.is_plainly_one(old) and geometry.is_plainly_one(new):
            return [whole]
        before, after = documents.value_of(old), documents.value_of(new)
        return list(self._differ.compare(before, after, steps)) or [whole]


def is_nested(rows: Rows, column: int) -> bool:
    return documents.is_nested(rows.table.types.get(rows.names[column], ""))


def cell_of(value: Any) -> Cell:
    """A value as a cell spells it."""
    return None if value is ABSENT else value if isinstance(value, str) else _spelled(value)


def versions(difference: Difference) -> tuple[Cell, Cell]:
    """Both versions of a value as cells. Where only the type differs, a text has its quotes."""
    if len(difference.steps) == 1 and None in (difference.old, difference.new):
        return difference.old, difference.new  # whole cells, of which one is missing
    old, new = cell_of(difference.old), cell_of(difference.new)
    if old == new:
        return documents.canonical(difference.old), documents.canonical(difference.new)
    return old, new


def _spelled(value: Any) -> str:
    return NULL if value is None else documents.canonical(value)


def _is_fractional_array(old: str, new: str) -> bool:
    """A shortcut past parsing, for embeddings: long arrays that have next to nothing in common."""
    numbers = "." in old and arrays.in_step(old, new)
    return bool(numbers and 2 * len(set(numbers[0]).intersection(numbers[1])) < len(numbers[0]))
