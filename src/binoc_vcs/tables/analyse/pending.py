"""Lay out a batch of edited rows by field, so that causes can claim its changes one by one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.paths import Paths
from binoc_vcs.tables.changes import EditedRows
from binoc_vcs.tables.nested.cells import NestedColumns, versions
from binoc_vcs.tables.nested.differences import Difference, Steps
from binoc_vcs.tables.read import codes
from binoc_vcs.tables.read.cells import Cells, Indexes, ListCells, Mask
from binoc_vcs.tables.read.kinds import Spelling
from binoc_vcs.tables.read.sides import Sides
from binoc_vcs.tables.tolerance import Tolerated

SAMPLE = 300
"""The first changes of a field, which show how it is spelled and suggest what happened to it."""


@frozen
class ChangedField:
    """A shared column in which cells changed, or a field nested in one."""

    name: str
    holder: int
    """The place, among the shared columns, of the one that it is or lies in."""
    column: int | None
    """The same, if it is that whole column."""
    glances: Sequence[Sequence[Cell]]
    """Some of its values on each side."""
    spelling: Spelling


@frozen
class FieldChanges:
    """The changed values of one field. `old` and `new` have one column, and differ in every row."""

    field: ChangedField
    rows: Indexes
    """Where each lies in the batch. A field inside a list may change several times in one row."""
    old: Cells
    new: Cells
    steps: Sequence[Steps] = ()
    """For a nested field, the way to each value."""

    def take(self, chosen: Indexes) -> FieldChanges:
        steps = [self.steps[n] for n in chosen.tolist()] if self.steps else ()
        old, new = self.old.take(chosen), self.new.take(chosen)
        return FieldChanges(self.field, self.rows[chosen], old, new, steps)

    @cached_property
    def sample(self) -> list[tuple[Cell, Cell]]:
        """The first changes, as old and new values."""
        old, new = (cells.first(SAMPLE).column(0) for cells in (self.old, self.new))
        return list(zip(old, new, strict=True))


@dataclass
class Pending:
    """The changes of one batch that nothing has explained yet."""

    batch: EditedRows
    fields: dict[str, FieldChanges]

    def remove(self, name: str, explained: Mask) -> None:
        if explained.all():
            del self.fields[name]
        elif explained.any():
            self.fields[name] = self.fields[name].take(np.flatnonzero(~explained))


@frozen
class NestedChange:
    """A difference inside a cell, with its row's place in the batch and the path it is told by."""

    row: int
    path: str
    difference: Difference


class FieldSplitter:
    """Splits batches into the changes of each field, and remembers how each field is spelled."""

    def __init__(
        self, sides: Sides, alignment: Alignment, tolerance: Tolerance | None, *, private: bool
    ) -> None:
        self.sides = sides
        self.alignment = alignment
        self.nested = NestedColumns(sides, alignment)
        self.tolerated = tolerance and Tolerated(sides, alignment, tolerance)
        self.paths = Paths(sides, alignment, private=private)
        self._fields: dict[str, ChangedField] = {}

    def split(self, batch: EditedRows) -> tuple[Pending, list[NestedChange]]:
        """The values that changed; then every difference inside nested cells, of whatever sort."""
        pending, nested = Pending(batch, {}), []
        for n, rows in batch.differences.items():
            old, new = (cells.select([n]).take(rows) for cells in batch.shared)
            if n in self.nested.names:
                nested += (found := self._nested(n, rows, old, new))
                pending.fields |= self._by_path(n, found)
            else:
                name = self.alignment.shared_names[n]
                pending.fields[name] = self._changes(name, n, rows, old, new)
        return pending, nested

    def order(self, name: str) -> int:
        """Sorts the fields that have changed by their columns' places."""
        return self._fields[name].holder

    def _nested(self, column: int, rows: Indexes, old: Cells, new: Cells) -> list[NestedChange]:
        return [
            NestedChange(row, self.paths.of(difference), difference)
            for row, a, b in zip(rows.tolist(), old.column(0), new.column(0), strict=True)
            for difference in self.nested.differences(column, a, b)
            if not (self.tolerated and self.tolerated.covers(difference))
        ]

    def _by_path(self, holder: int, nested: Sequence[NestedChange]) -> dict[str, FieldChanges]:
        by_path = defaultdict(list)
        for change in nested:
            if change.difference.action == "changed":
                by_path[change.path].append(change)
        found = {}
        for path, changes in by_path.items():
            both = ListCells.of([versions(change.difference) for change in changes])
            rows = np.array([change.row for change in changes])
            some = self._changes(path, holder, rows, both.select([0]), both.select([1]))
            found[path] = replace(some, steps=[change.difference.steps for change in changes])
        return found

    def _changes(
        self, name: str, holder: int, rows: Indexes, old: Cells, new: Cells
    ) -> FieldChanges:
        if name not in self._fields:
            first = [cells.first(SAMPLE).column(0) for cells in (old, new)]
            glances, marks = first, (".", ".")
            column = holder if name == self.alignment.shared_names[holder] else None
            if column is not None:
                places = (self.alignment.places(n)[column] for n in (0, 1))
                glances = [side.glance(p) for side, p in zip(self.sides, places, strict=True)]
                marks = self.sides[0].decimal_mark, self.sides[1].decimal_mark
            seen = [[*glance, *changed] for glance, changed in zip(glances, first, strict=True)]
            spelling = Spelling(
                marks,
                codes=codes.has_dotted_codes(name, glances[0]) or codes.may_be_versions(seen),
                quantities=not any(codes.holds_codes(name, cells) for cells in glances),
            ).fitted(glances, list(zip(*first, strict=True)))
            self._fields[name] = ChangedField(name, holder, column, glances, spelling)
        return FieldChanges(self._fields[name], rows, old, new)
