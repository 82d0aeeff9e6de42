"""A few added rows, removed rows and changed cells, with each row named as a reader would."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from binoc_vcs.sdk import CELLS, MAX_EXAMPLES, ROWS, Block, Example, words
from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import NULL, Cell, text
from binoc_vcs.sdk.values import NULL_SHOWN
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.health import Survey
from binoc_vcs.tables.analyse.tally import CellChange
from binoc_vcs.tables.naming import PairNamer, RowName
from binoc_vcs.tables.read.cells import ListCells

_MAX_FIELDS = 12
_MAX_CHARS = 200


class Examples:
    def __init__(self, facts: TableFacts, label: Sequence[str] | None) -> None:
        self.facts = facts
        self.sides = facts.sides
        self.alignment = facts.alignment
        self.namer = PairNamer(facts.sides, facts.alignment, label)

    def blocks(self) -> list[Block]:
        facts = self.facts
        surveys = (1, facts.added), (0, facts.removed)
        blocks = [*(self._rows(side, rows) for side, rows in surveys if rows.count), self._cells()]
        return [block for block in blocks if block.total_count]

    def names(self, changes: Sequence[CellChange]) -> list[RowName]:
        """The names of the rows in which these cells changed."""
        rows = np.array([change.row for change in changes], np.int64)
        return self.namer.paired(rows) if len(rows) else []

    def _rows(self, side: int, survey: Survey) -> Block:
        names, numbers = self.sides[side].names, self.alignment.unpaired[side]
        rows: Sequence[Sequence[Cell]] = survey.first
        if (copies := self.facts.copies[side]).any():  # the others are the news
            numbers = numbers[np.argsort(copies, kind="stable")[:MAX_EXAMPLES]]
            rows = self.sides[side].take(numbers).rows()
        namer = self.namer.namer(side)
        named = {field.places[0] for field in (*namer.key, *namer.label) if not field.path}
        examples = []
        called = namer.names(numbers[: len(rows)], ListCells.of(rows))
        for row, name in zip(rows, called, strict=True):
            cells = [
                (names[n], self._readable(names[n], cell))
                for n, cell in enumerate(row)
                if text(cell) and n not in named
            ]
            shown = {column: words.clip(cell, _MAX_CHARS) for column, cell in cells[:_MAX_FIELDS]}
            before, after = (None, str(name)) if side else (str(name), None)
            examples.append(Example(name.locator, before, after, shown))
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
        names = self.names([change for change, *_ in changes])
        examples = []
        for (change, column, *_), name in zip(changes, names, strict=True):
            before, after = self._versions(column, change.old, change.new)
            locator = name.locator | {"column": column}
            examples.append(Example(locator, before, after, {"row": str(name)}))
        aspects = "cells_changed", "rows_modified"
        return Block("cells_changed", CELLS, "Changed", total, tuple(examples), aspects)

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
