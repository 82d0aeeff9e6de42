"""Name rows as a reader would: "Türkiye (TUR)", "id 7" or "row 12"."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import starmap

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.analyse import labels
from binoc_vcs.tables.geometry.naming import of_cell
from binoc_vcs.tables.read import roles
from binoc_vcs.tables.read.cells import Cells, Indexes, ListCells
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides

_SAMPLE_ROWS = 100
"""The rows, spread over the start of a table, from which its label is chosen."""
_NUMBER = ""
"""In `in_label`, the row's number, which adds nothing to a label that is an id."""
_MAX_CHARS = 60
"""A longer part of a name loses its middle, since a URL or a path differs at its end."""


@frozen
class RowName:
    """`str` gives the name. All of it but the number is data, so `history.values` applies."""

    number: int
    """The row's place in its table, from 0."""
    key: Mapping[str, str]
    """The exact value of each part of the key. Empty if there is no key, or it is blank."""
    label: str = ""
    in_label: tuple[str, ...] = ()
    """The parts of the key that the label already shows."""

    def __str__(self) -> str:
        parts = [
            _part(c, value) for c, value in self.key.items() if value and c not in self.in_label
        ]
        where = ", ".join(parts) if self.key else f"row {self.number + 1:,}"
        where *= _NUMBER not in self.in_label
        return f"{self.label} ({where})" if self.label and where else self.label or where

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
            return declared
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
        rows = fields.read([*self.key, *self.label], 0, cells).rows()
        return [
            row_name(n, key_names, label_names, list(map(text, row)))
            for n, row in zip(numbers.tolist(), rows, strict=True)
        ]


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
        lost = [not any(map(str.isalpha, name.label)) for name in names]
        if not (any(lost) and self.namer(0).label):
            return names
        former = self.namer(0).names(old_numbers, old_cells)
        return [
            replace(new, label=old.label, in_label=old.in_label)
            if gone and _kept(old, new)
            else new
            for old, new, gone in zip(former, names, lost, strict=True)
        ]

    @cached_property
    def _namers(self) -> tuple[RowNamer, RowNamer]:
        old_key, new_key = ([field.names[n] for field in self.alignment.key] for n in (0, 1))
        new = RowNamer(self.sides[1], new_key, self._declared)
        former = {after: before for before, after in self.alignment.renamed.items()}
        same = [".".join((former.get(f.columns[0], f.columns[0]), *f.path)) for f in new.label]
        return RowNamer(self.sides[0], old_key, self._declared or same or self._declared), new


def row_name(
    number: int, key: Sequence[str], label: Sequence[str], cells: Sequence[str]
) -> RowName:
    """`cells` has the value of each field of the key, and then of each of the label."""
    keyed = dict(zip(key, cells, strict=False)) if any(cells[: len(key)]) else {}
    named = {c: value for c, value in zip(label, cells[len(key) :], strict=True) if value}
    separator = " " if labels.is_personal_name(label) else ", "
    shown = tuple(column for column, value in keyed.items() if value in named.values())
    if not key and len(named) == 1 and all(map(roles.is_called_id, named)):
        shown = (_NUMBER,)
    return RowName(number, keyed, separator.join(starmap(_part, named.items())), shown)


def _kept(old: RowName, new: RowName) -> bool:
    """Whether a row's former label still fits: it is a name, and no part of a key that changed."""
    same_key = all(old.key.get(part) == new.key.get(part) for part in old.in_label)
    return same_key and any(map(str.isalpha, old.label)) and old.label not in new.key.values()


def _fields(rows: Rows, names: Sequence[str]) -> list[Field]:
    return [field for name in names if (field := fields.in_table(rows, name))]


def _part(column: str, value: str) -> str:
    """A bare number says nothing without its column."""
    return f"{column} {value}" if value.isdigit() else of_cell(value) or _shortened(value)


def _shortened(value: str) -> str:
    half = _MAX_CHARS // 2
    return value if len(value) <= _MAX_CHARS else f"{value[: half - 1]}…{value[-half:]}"
