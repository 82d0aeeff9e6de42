"""A few added rows, removed rows and changed cells, with each row named as a reader would."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from binoc_vcs.sdk import CELLS, MAX_EXAMPLES, ROWS, Block, Example, words
from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import NULL, Cell, text
from binoc_vcs.sdk.values import NULL_SHOWN
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.health import Survey
from binoc_vcs.tables.analyse.tally import CellChange
from binoc_vcs.tables.read import roles
from binoc_vcs.tables.read.cells import ListCells

_NAME_PARTS = ("first", "given", "last", "family")
_MAX_FIELDS = 12
_MAX_CHARS = 200


class Examples:
    def __init__(self, facts: TableFacts) -> None:
        self.facts = facts
        self.sides = facts.sides
        self.alignment = facts.alignment

    def blocks(self) -> list[Block]:
        facts = self.facts
        blocks = [self._rows(1, facts.added), self._rows(0, facts.removed), self._cells()]
        return [block for block in blocks if block.total_count]

    def names(self, column: str, changes: Sequence[CellChange]) -> list[str]:
        """Of the rows in which these cells changed."""
        rows = self._edited([change.row for change in changes])
        return [self._name(row, number, [column])[1] for number, row in rows]

    def _edited(self, old_rows: Sequence[int]) -> list[tuple[int, Sequence[Cell]]]:
        """The rows' numbers in the new table, with their `_fields` there."""
        numbers = self.alignment.partner[np.array(old_rows, np.int64)]
        rows = fields.read(self._fields, 1, self.sides[1].take(numbers)).rows()
        return list(zip(numbers.tolist(), rows, strict=True))

    def _rows(self, side: int, survey: Survey) -> Block:
        names, numbers = self.sides[side].names, self.alignment.unpaired[side]
        rows: Sequence[Sequence[Cell]] = survey.first
        if (copies := self.facts.copies[side]).any():  # the others are the news
            numbers = numbers[np.argsort(copies, kind="stable")[:MAX_EXAMPLES]]
            rows = self.sides[side].take(numbers).rows()
        naming = fields.read(self._fields, side, ListCells.of(rows)).rows()
        examples = []
        for number, row, parts in zip(numbers[:MAX_EXAMPLES].tolist(), rows, naming, strict=False):
            locator, name = self._name(parts, number)
            named = {self._fields[n].places[side] for n in self._naming if not self._fields[n].path}
            cells = [
                (names[n], self._readable(names[n], cell))
                for n, cell in enumerate(row)
                if text(cell) and n not in named
            ]
            shown = {column: words.clip(cell, _MAX_CHARS) for column, cell in cells[:_MAX_FIELDS]}
            before, after = (None, name) if side else (name, None)
            examples.append(Example(locator, before, after, shown))
        aspect, label = ("rows_added", "Added") if side else ("rows_removed", "Removed")
        return Block(aspect, ROWS, label, survey.count, tuple(examples), (aspect,))

    def _cells(self) -> Block:
        """The exceptions to the patterns. The rarest columns come first, as they are the news."""
        remainders = self.facts.remainders
        total = sum(remainder.count for remainder in remainders)
        changes = [
            (c, r.column, turn, r.count)
            for r in remainders
            for turn, c in enumerate(r.examples[:MAX_EXAMPLES])
        ]
        if total > MAX_EXAMPLES:
            changes.sort(key=lambda entry: entry[2:])
        else:
            outliers = {r.outlier.row for r in remainders if r.outlier}
            changes.sort(key=lambda entry: (entry[0].row not in outliers, entry[0].row))
        changes = changes[:MAX_EXAMPLES]
        rows = self._edited([change.row for change, *_ in changes])
        examples = []
        for (change, column, *_), (number, row) in zip(changes, rows, strict=True):
            changed = [c for other, c, *_ in changes if other.row == change.row]
            locator, name = self._name(row, number, changed)
            before, after = self._versions(column, change.old, change.new)
            examples.append(Example(locator | {"column": column}, before, after, {"row": name}))
        aspects = "cells_changed", "rows_modified"
        return Block("cells_changed", CELLS, "Changed", total, tuple(examples), aspects)

    def _name(
        self, shared: Sequence[Cell], number: int, changed: Sequence[str] = ()
    ) -> tuple[dict[str, Any], str]:
        def cell(column: int) -> str:
            name, value = names[column], shared[column]
            label = self._full_name(name, value) or self._readable(name, value)
            return label if len(label) <= 60 else f"{label[:29]}…{label[-30:]}"  # as a URL ends

        names, key = self._names, self._key
        # A bare number says nothing without its column.
        parts = [
            f"{names[n]} {cell(n)}" if cell(n).isdigit() and n in key else cell(n)
            for n in self._naming or (self._dimensions if changed else ())
            if n in key or names[n] not in changed
        ]
        if key and any(map(cell, key)):
            return {"key": {names[n]: cell(n) for n in key}}, ", ".join(filter(None, parts))
        return {"row": number}, ", ".join(filter(None, [f"row {number + 1:,}", *parts]))

    @cached_property
    def _fields(self) -> list[Field]:
        """The fields that can name a row: the shared columns, and the key's nested fields."""
        nested = [field for field in self.alignment.key if field.path]
        return [*fields.shared_columns(self.sides, self.alignment.columns), *nested]

    @cached_property
    def _names(self) -> list[str]:
        return [field.names[1] for field in self._fields]

    @cached_property
    def _key(self) -> list[int]:
        return [self._names.index(name) for name in self.alignment.key_names]

    @cached_property
    def _naming(self) -> list[int]:
        """The key, then one readable column."""
        label = roles.label_column(self._names, self._glances, self._key)
        return [*self._key, *([] if label is None else [label])]

    @cached_property
    def _dimensions(self) -> list[int]:
        return roles.dimensions(self._names, self._glances)

    @cached_property
    def _glances(self) -> Sequence[Sequence[Cell]]:
        side = int(bool(self.sides[1].top))
        rows = self.sides[side]
        top = fields.read(self._fields, side, rows.top.first(20))
        glances = [top.column(n) for n in range(top.width)]
        if not rows.table.types:  # then no cell is nested
            return glances
        named = zip(self._names, glances, strict=True)
        return [[self._full_name(name, c) or text(c) for c in cells] for name, cells in named]

    def _full_name(self, column: str, cell: Cell) -> str:
        """Of a name in parts, the first and the last; else nothing."""
        nested = self._nested(column, cell)
        if not isinstance(nested, dict):
            return ""
        return " ".join(documents.describe(nested[k]) for k in _NAME_PARTS if k in nested)

    def _nested(self, column: str, cell: Cell) -> Any:
        """The value of a cell that stands for a list or an object; else None."""
        typed = any(column in side.table.types for side in self.sides)
        try:
            nested = typed and cell and cell[0] in "[{"
            return json.loads(cell or "", parse_float=documents.Number) if nested else None
        except (ValueError, RecursionError):
            return None

    def _readable(self, column: str, cell: Cell) -> str:
        nested = self._nested(column, cell)
        return text(cell) if nested is None else documents.describe(nested)

    def _versions(self, column: str, old: Cell, new: Cell) -> tuple[str | None, str | None]:
        before, after = (NULL_SHOWN if c == NULL else self._readable(column, c) for c in (old, new))
        a, b = self._nested(column, old), self._nested(column, new)
        if a is not None and b is not None:
            own = [_own(a, b), _own(b, a)]
            before, after = (f"… {documents.describe(part)} …" if part else "…" for part in own)
        if before == after:
            before, after = text(old), text(new)
        before, after = words.focus(before, after, _MAX_CHARS)
        return None if old is None else before, None if new is None else after


def _own(value: Any, other: Any) -> Any:
    """The fields or items of a nested value that the other version lacks."""
    if isinstance(value, dict) and isinstance(other, dict):
        return {k: v for k, v in value.items() if k not in other or other[k] != v}
    if isinstance(value, list) and isinstance(other, list):
        theirs = set(map(documents.canonical, other))
        return [item for item in value if documents.canonical(item) not in theirs]
    return value
