"""The examples of a table's change, with each row named as a reader would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from binoc_vcs.rules.table import cell_examples, shown
from binoc_vcs.sdk import MAX_EXAMPLES, ROWS, Block, Example, words
from binoc_vcs.sdk.data import documents, geometry
from binoc_vcs.sdk.data.artifacts import Cell, text
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.tally import CellChange
from binoc_vcs.tables.naming import PairNamer
from binoc_vcs.tables.nested.cells import is_nested

_MAX_FIELDS = 12
"""The cells that are stored of a row that came or went."""
_MAX_NESTED_FIELDS = 3
"""How many of those one nested column may take."""


class Examples:
    def __init__(self, facts: TableFacts, label: Sequence[str] | None) -> None:
        self.facts = facts
        self.namer = PairNamer(facts.sides, facts.alignment, label)

    def blocks(self) -> list[Block]:
        facts = self.facts
        blocks = [
            cell_examples.instances(facts, self.namer),
            *(self._rows(side) for side in (1, 0) if len(facts.alignment.unpaired[side])),
            cell_examples.exceptions(facts, self.namer),
        ]
        return [block for block in blocks if block.total_count]

    def edited(self, old_rows: Sequence[int]) -> list[str]:
        """The names of some paired rows, given their numbers in the old table."""
        numbers = np.array(old_rows, np.int64)
        return list(map(str, self.namer.paired(numbers))) if len(numbers) else []

    def places(self, changes: Sequence[CellChange]) -> list[str]:
        """The names of the rows, or of the records in them, in which these values changed."""
        names = self.namer.paired(np.array([change.row for change in changes], np.int64))
        return [cell_examples.place(n, c.steps) for n, c in zip(names, changes, strict=True)]

    def named(self, side: int, rows: Sequence[int]) -> list[str]:
        """The names of some rows of one side."""
        numbers = np.array(rows, np.int64)
        return list(map(str, self.namer.namer(side).names(numbers))) if len(numbers) else []

    def _rows(self, side: int) -> Block:
        """The faulty rows come first, and those that only repeat others last."""
        facts, namer = self.facts, self.namer.namer(side)
        rows, numbers = facts.sides[side], facts.alignment.unpaired[side]
        faulty = [row for some in facts.faulty_rows.values() for row in some] if side else []
        rank = np.where(facts.copies[side], 1, -np.isin(numbers, faulty).astype(np.int8))
        chosen = numbers[np.argsort(rank, kind="stable")[:MAX_EXAMPLES]]
        cells = rows.take(chosen)
        naming = {field.name for field in (*namer.key, *namer.label)}
        examples = []
        for row, name in zip(cells.rows(), namer.names(chosen, cells), strict=True):
            fields = (
                field
                for n, cell in enumerate(row)
                for field in _fields(rows.names[n], cell, naming, nested=is_nested(rows, n))
            )
            before, after = (None, str(name)) if side else (str(name), None)
            examples.append(Example(name.locator, before, after, dict(islice(fields, _MAX_FIELDS))))
        aspect, label = ("rows_added", "Added") if side else ("rows_removed", "Removed")
        if len(numbers) == (facts.merged.added if side else facts.merged.removed):
            label = "Now" if side else "Formerly"
        return Block(aspect, ROWS, label, len(numbers), tuple(examples), (aspect,))


def _fields(
    column: str, cell: Cell, naming: set[str], *, nested: bool
) -> Iterator[tuple[str, str]]:
    """A cell's values by dotted path, but for those that are blank or in the row's name."""

    def leaves(path: str, value: Any) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict) and path not in naming and not geometry.is_geometry(value):
            yield from (leaf for name in value for leaf in leaves(f"{path}.{name}", value[name]))
        elif value not in (None, "", []) and path not in naming:
            yield path, words.clip(shown.value(value), shown.MAX_CHARS)

    if text(cell):
        yield from islice(
            leaves(column, documents.value_of(cell) if nested else cell), _MAX_NESTED_FIELDS
        )
