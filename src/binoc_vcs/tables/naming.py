"""Name rows as a reader would: "Türkiye (TUR)", "id 7" or "row 12"."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.analyse import labels
from binoc_vcs.tables.read.cells import Cells, Indexes, ListCells
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides

_SAMPLE_ROWS = 100
"""The rows, spread over the start of a table, from which its label is chosen."""
_MAX_CHARS = 60
"""A longer part of a name loses its middle, since a URL or a path differs at its end."""


@dataclass(frozen=True)
class RowName:
    """`str` gives the name. All of it but the number is data, so `history.values` applies."""

    number: int
    """The row's place in its table, from 0."""
    key: Mapping[str, str]
    """The exact value of each part of the key. Empty if there is no key, or it is blank."""
    label: str = ""

    def __str__(self) -> str:
        parts = (_part(column, value) for column, value in self.key.items() if value)
        where = ", ".join(parts) or f"row {self.number + 1:,}"
        return f"{self.label} ({where})" if self.label else where

    @property
    def locator(self) -> dict[str, object]:
        """Where the row is, as an `Example` gives it."""
        key = {column: _shortened(value) for column, value in self.key.items()}
        return {"key": key} if key else {"row": self.number}


class RowNamer:
    """Names the rows of one table. Fields are given by column name or dotted path."""

    def __init__(self, rows: Rows, key: Sequence[str], label: Sequence[str] | None = None) -> None:
        """Without a `label`, or if the table has no part of it, one is chosen. `()` is none."""
        self.rows = rows
        self.key = _fields(rows, key)
        self._declared = label

    @cached_property
    def label(self) -> list[Field]:
        declared = _fields(self.rows, self._declared or ())
        if declared or (self._declared is not None and not self._declared):
            return [field for field in declared if field not in self.key]
        every = {field.name: field for field in (*fields.of_table(self.rows), *self.key)}
        head = self.rows.head
        some = head.take(np.arange(0, len(head), max(1, len(head) // _SAMPLE_ROWS)))
        cells = fields.read(list(every.values()), 0, ListCells.of(some.rows()))
        columns = {name: cells.column(n) for n, name in enumerate(every)}
        return [every[name] for name in labels.choose(columns, [f.name for f in self.key])]

    def names(self, numbers: Indexes, cells: Cells | None = None) -> list[RowName]:
        """The names of some rows. `cells` holds those rows whole; without it they are read."""
        cells = self.rows.take(numbers) if cells is None else cells
        key_names, label_names = ([f.name for f in some] for some in (self.key, self.label))
        separator = " " if labels.is_personal_name(label_names) else ", "

        def name(number: int, row: Sequence[str]) -> RowName:
            key, label = row[: len(key_names)], zip(label_names, row[len(key_names) :], strict=True)
            parts = (_part(column, value) for column, value in label if value not in ("", *key))
            keyed = dict(zip(key_names, key, strict=True)) if any(key) else {}
            return RowName(number, keyed, separator.join(parts))

        rows = fields.read([*self.key, *self.label], 0, cells).rows()
        return [name(n, list(map(text, r))) for n, r in zip(numbers.tolist(), rows, strict=True)]


class PairNamer:
    """Names the rows of two aligned tables, by the same label wherever both have it."""

    def __init__(
        self, sides: Sides, alignment: Alignment, label: Sequence[str] | None = None
    ) -> None:
        self.sides = sides
        self.alignment = alignment
        self._declared = label

    def namer(self, side: int) -> RowNamer:
        return self._namers[side]

    def paired(self, old_numbers: Indexes, cells: Sequence[Cells] | None = None) -> list[RowName]:
        """Paired rows are called as they are now, or as they were if they lost their label.

        `cells` holds the old rows and the new ones, whole; without it they are read.
        """
        old_cells, new_cells = cells or (None, None)
        names = self.namer(1).names(self.alignment.partner[old_numbers], new_cells)
        if all(name.label for name in names) or not self.namer(0).label:
            return names
        former = self.namer(0).names(old_numbers, old_cells)
        return [
            new if new.label or old.label in new.key.values() else replace(new, label=old.label)
            for old, new in zip(former, names, strict=True)
        ]

    @cached_property
    def _namers(self) -> tuple[RowNamer, RowNamer]:
        old_key, new_key = ([field.names[n] for field in self.alignment.key] for n in (0, 1))
        new = RowNamer(self.sides[1], new_key, self._declared)
        former = {after: before for before, after in self.alignment.renamed.items()}
        same = [".".join((former.get(f.columns[0], f.columns[0]), *f.path)) for f in new.label]
        return RowNamer(self.sides[0], old_key, self._declared or same or self._declared), new


def _fields(rows: Rows, names: Sequence[str]) -> list[Field]:
    return [field for name in names if (field := fields.in_table(rows, name))]


def _part(column: str, value: str) -> str:
    """A bare number says nothing without its column."""
    return f"{column} {value}" if value.isdigit() else _shortened(value)


def _shortened(value: str) -> str:
    half = _MAX_CHARS // 2
    return value if len(value) <= _MAX_CHARS else f"{value[: half - 1]}…{value[-half:]}"
