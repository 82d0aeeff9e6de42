"""Find the values that a change brought and that break the table's schema."""

from __future__ import annotations

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from binoc_vcs.sdk.data.artifacts import NULL, Cell
from binoc_vcs.sdk.data.resources import Resource, SchemaField
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.bad_cells import (
    BadCell,
    BadCells,
    ColumnChange,
)
from binoc_vcs.tables.read import field_types
from binoc_vcs.tables.read.cells import Hashes, Indexes
from binoc_vcs.tables.read.sides import Sides

Rule = Literal["required", "type", "enum", "unique"]
Columns = tuple[int, ...]
"""Places in the new table. Only a primary key has several."""


class Violations:
    """Is given the cells that went, that came, that changed, and last those of new columns."""

    def __init__(self, sides: Sides, alignment: Alignment, resource: Resource) -> None:
        self.sides = sides
        self.alignment = alignment
        self.resource = resource
        places = ((resource.place(field.name, sides[1].names), field) for field in resource.fields)
        self.fields = {place: field for place, field in places if place is not None}
        """The schema's fields that the new table has, by their places."""
        self._judges = {place: _Judge(field) for place, field in self.fields.items()}
        self._found: defaultdict[tuple[Rule, Columns], BadCells] = defaultdict(BadCells)
        self._gone = Counter[tuple[int, Cell]]()
        self._touched: defaultdict[int, list[Indexes]] = defaultdict(list)

    def found(self) -> dict[tuple[Rule, Columns], BadCells]:
        for columns in dict.fromkeys(self._unique_columns()):
            for cell in self._repeats(columns):
                self._found["unique", columns].add(cell)
        return dict(sorted(self._found.items(), key=lambda entry: entry[0][::-1]))

    def lost_fields(self) -> list[str]:
        """The required fields whose columns went."""
        old, new = (side.names for side in self.sides)
        place = self.resource.place
        required = (field.name for field in self.resource.fields if field.required)
        return [
            name for name in required if place(name, old) is not None and place(name, new) is None
        ]

    def add(self, change: ColumnChange) -> None:
        """A bad value that only moved to another row, or was as bad before, is not new."""
        if not (judge := self._judges.get(change.column)):
            return
        if change.new is not None:
            self._touched[change.column].append(change.rows)
        if not judge.can_fail:
            return
        old, new = (
            None if cells is None else cells.column(0) for cells in (change.old, change.new)
        )
        broken = judge.broken(new or old or ())
        for n, cell in enumerate(new or old or ()) if broken else ():
            if not (rule := broken.get(cell)):
                continue
            if new is None:
                self._gone[change.column, cell] += 1
            elif old is None and self._gone[change.column, cell]:
                self._gone[change.column, cell] -= 1
            elif old is None or judge.rule(old[n]) != rule:
                bad = BadCell(int(change.rows[n]), old[n] if old else None, cell)
                self._found[rule, (change.column,)].add(bad)

    def _unique_columns(self) -> Iterator[Columns]:
        yield from ((place,) for place, field in self.fields.items() if field.unique)
        key = [self.resource.place(name, self.sides[1].names) for name in self.resource.primary_key]
        if key and None not in key:
            yield tuple(place for place in key if place is not None)

    def _repeats(self, columns: Columns) -> Iterator[BadCell]:
        """The rows that this change gave a value which more rows now have than had it before."""
        parts = [rows for column in columns for rows in self._touched[column]]
        old, new = self.sides
        if not parts or new.distinct(columns) == new.count:
            return
        origins = dict(zip(self.alignment.places(1), self.alignment.places(0), strict=True))
        rows, hashes = np.unique(np.concatenate(parts)), new.hashes(columns)
        shared = all(column in origins for column in columns)
        before = old.hashes([origins[column] for column in columns]) if shared else hashes[:0]
        surplus = _counts(hashes[rows], hashes) - np.maximum(1, _counts(hashes[rows], before))
        rows = rows[_later_twins(hashes[rows]) < surplus]
        cells = (row for batch in new.fetch(rows) for row in batch.select(columns).rows())
        for row, values in zip(rows.tolist(), cells, strict=True):
            judges = (self._judges.get(column) for column in columns)
            if not any(j and j.is_missing(v) for j, v in zip(judges, values, strict=True)):
                yield BadCell(row, None, ", ".join(value or "" for value in values))


class _Judge:
    """Tells which rule of one field a cell breaks."""

    def __init__(self, field: SchemaField) -> None:
        self.field = field
        self.read = field_types.reader(field)
        self.can_fail = field.required or field.enum is not None or self.read is not str
        self.allowed: set[object] = set(field.enum or ())
        for value in field.enum or ():
            with contextlib.suppress(ValueError):
                self.allowed.add(self.read(value))

    def is_missing(self, cell: Cell) -> bool:
        return cell is None or cell == NULL or cell in self.field.missing

    def broken(self, cells: Sequence[Cell]) -> dict[Cell, Rule]:
        return {cell: rule for cell in set(cells) if (rule := self.rule(cell))}

    def rule(self, cell: Cell) -> Rule | None:
        if cell is None or self.is_missing(cell):
            return "required" if self.field.required else None
        try:
            value = self.read(cell)
        except ValueError:
            return "type"
        return None if self.field.enum is None or value in self.allowed else "enum"


def _counts(wanted: Hashes, among: Hashes) -> Indexes:
    """How often each wanted hash occurs."""
    ordered = np.sort(among)
    return np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted, "left")


def _later_twins(hashes: Hashes) -> Indexes:
    """For each hash, how many equal ones come after it."""
    order = np.argsort(hashes, kind="stable")
    ends = np.searchsorted(hashes[order], hashes[order], "right")
    later = np.empty(len(hashes), np.int64)
    later[order] = ends - 1 - np.arange(len(hashes))
    return later
