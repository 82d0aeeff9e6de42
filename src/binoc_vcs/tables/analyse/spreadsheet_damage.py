"""Find the cells that a spreadsheet spoiled. A spoiled key unpairs its row, so those count too."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Literal

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.bad_cells import (
    BadCell,
    BadCells,
    ColumnChange,
)
from binoc_vcs.tables.read import spreadsheets, values
from binoc_vcs.tables.read.cells import Cells, Mask
from binoc_vcs.tables.read.sides import Sides
from binoc_vcs.tables.read.spreadsheets import DATE_LIKE, ERROR, LONG_DIGITS, ROUNDED_DIGITS

Harm = Literal["dates", "digits", "errors"]
_DATE_COLUMN = re.compile(r"(?<![a-z])(date|day|month|week|time|period)s?(?![a-z])", re.IGNORECASE)
_AT_RISK = f"{LONG_DIGITS}|{ERROR}|{DATE_LIKE.replace('(?i)', '(?i:')})"
WATCHED = f"{_AT_RISK}|{ROUNDED_DIGITS}"
"""Among rows that came or went, a column is harmed only if one of its cells matches this."""


class SpreadsheetDamage:
    """Is given the cells that went, that came, that changed, and last those of new columns."""

    def __init__(self, sides: Sides, alignment: Alignment) -> None:
        self.sides = sides
        self._old_places = dict(zip(alignment.places(1), alignment.places(0), strict=True))
        self._columns: dict[int, _Column] = {}

    def found(self) -> dict[tuple[Harm, int], BadCells]:
        """By the kind of harm and the column's place in the new table."""
        old = self.sides[0]
        columns = sorted(self._columns.items())
        # Whether #N/A is meant shows only in whether the table had it before.
        customary = any(column.not_available.count for _, column in columns) and (
            not old.count
            or any(cells.contains(spreadsheets.NOT_AVAILABLE).any() for cells in old.batches())
        )
        return {
            (harm, place): cells
            for place, column in columns
            for harm, cells in column.found(customary)
            if cells.count
        }

    def add(self, change: ColumnChange) -> None:
        if change.column not in self._columns:
            origin = self._old_places.get(change.column)
            old = () if origin is None else self.sides[0].glance(origin)
            name = self.sides[1].names[change.column]
            self._columns[change.column] = _Column(name, values.filled(old))
        column = self._columns[change.column]
        if change.old is not None and change.new is not None:
            column.edited(change, change.old, change.new)
        elif change.old is not None:
            column.went(change.old)
        elif change.new is not None:
            column.came(change, change.new)


@dataclass
class _Column:
    name: str
    glance: Sequence[str]
    """Its first values in the old table."""
    dates: BadCells = field(default_factory=BadCells)
    digits: BadCells = field(default_factory=BadCells)
    errors: BadCells = field(default_factory=BadCells)
    not_available: BadCells = field(default_factory=BadCells)
    _long: int = 0
    """How many long numbers changed or went."""
    _scientific: bool = False
    _gone_errors: int = 0
    _gone_numbers: list[str] = field(default_factory=list)
    _gone_texts: defaultdict[spreadsheets.Reading, list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def edited(self, change: ColumnChange, old: Cells, new: Cells) -> None:
        at_risk, errors = old.contains(_AT_RISK), new.contains(ERROR)
        if at_risk.any():
            long = old.contains(LONG_DIGITS)
            self._long += int(long.sum())
            at_risk &= ~long | new.contains(ROUNDED_DIGITS)
        for cell in _chosen(change, at_risk | errors):
            if not re.match(ERROR, cell.old or ""):
                self._judge(cell)

    def went(self, cells: Cells) -> None:
        for cell in filter(None, cells.take(np.flatnonzero(cells.contains(_AT_RISK))).column(0)):
            if re.match(LONG_DIGITS, cell):
                self._long += 1
                self._gone_numbers.append(cell)
            self._gone_errors += bool(re.match(ERROR, cell))
            for reading in spreadsheets.text_readings(cell):
                self._gone_texts[reading].append(cell)

    def came(self, change: ColumnChange, cells: Cells) -> None:
        suspects = cells.contains(ERROR)
        if self._gone_numbers or self._holds_codes:
            suspects |= cells.contains(ROUNDED_DIGITS)
        if self._gone_texts and not self._holds_dates:
            suspects |= cells.contains(r"[0-9]")
        for cell in _chosen(change, suspects):
            text = cell.new or ""
            if self._gone_errors and re.match(ERROR, text):
                self._gone_errors -= 1
            elif not any(self._judge(cell._replace(old=old)) for old in self._origins(text)):
                self._judge(cell)

    def found(self, not_available_is_customary: bool) -> Iterator[tuple[Harm, BadCells]]:
        yield "dates", self.dates
        # Among long numbers that were revised, a few look rounded by chance.
        if self._scientific or 2 * self.digits.count >= self._long:
            yield "digits", self.digits
        more = BadCells() if not_available_is_customary else self.not_available
        examples = sorted([*self.errors.examples, *more.examples], key=lambda cell: cell.row)
        yield "errors", BadCells(self.errors.count + more.count, examples)

    def _judge(self, cell: BadCell) -> bool:
        """Count a cell if it is spoiled, and say whether it is."""
        old, new = cell.old or "", cell.new or ""
        if re.match(ERROR, new):
            kept = self.not_available if new == spreadsheets.NOT_AVAILABLE else self.errors
        elif self._lost_digits(cell.old, new):
            kept, self._scientific = self.digits, self._scientific or "e" in new.lower()
        elif (likelihood := spreadsheets.became_date(old, new)) and not self._holds_dates:
            if likelihood == "perhaps" and _most(self.glance, re.compile(DATE_LIKE).match):
                return False
            kept = self.dates
        else:
            return False
        kept.add(cell)
        return True

    def _lost_digits(self, old: Cell, new: str) -> bool:
        if old is None:
            return self._holds_codes and bool(spreadsheets.SCIENTIFIC.fullmatch(new))
        return spreadsheets.lost_digits(old, new, codes=self._holds_codes)

    def _origins(self, new: str) -> list[str]:
        """The values that went with their rows, and that a new value may have come from."""
        if re.match(ROUNDED_DIGITS, new):
            place = bisect(self._sorted_numbers, spreadsheets.number(new), key=Decimal)
            return self._sorted_numbers[max(0, place - 1) : place + 1]
        readings = spreadsheets.date_readings(new) if self._gone_texts else ()
        return [texts[0] for reading in readings if (texts := self._gone_texts.get(reading))]

    @cached_property
    def _sorted_numbers(self) -> list[str]:
        return sorted(self._gone_numbers, key=Decimal)

    @cached_property
    def _holds_codes(self) -> bool:
        """Whether its values are long numbers of one length, as ids are and quantities are not."""
        lengths = {len(value) if re.match(LONG_DIGITS, value) else 0 for value in self.glance}
        return len(self.glance) > 1 and len(lengths) == 1 and 0 not in lengths

    @cached_property
    def _holds_dates(self) -> bool:
        return bool(_DATE_COLUMN.search(self.name)) or _most(self.glance, values.any_moment)


def _chosen(change: ColumnChange, mask: Mask) -> Iterator[BadCell]:
    if len(where := np.flatnonzero(mask)):
        old, new = (
            [None] * len(where) if cells is None else cells.take(where).column(0)
            for cells in (change.old, change.new)
        )
        yield from map(BadCell, change.rows[where].tolist(), old, new)


def _most(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(map(bool, map(test, cells))) > len(cells)
