"""Summarise the changes of a table as counts, patterns and alarms. Words come later."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse import health, order, patterns
from binoc_vcs.tables.analyse.health import Shared, Survey
from binoc_vcs.tables.analyse.key_health import KeyHealth, key_health
from binoc_vcs.tables.analyse.patterns import Pattern, Remainder
from binoc_vcs.tables.analyse.tally import Tally
from binoc_vcs.tables.changes import EditedRows, changes
from binoc_vcs.tables.read import roles
from binoc_vcs.tables.read.cells import Mask
from binoc_vcs.tables.read.kinds import Spelling
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides
from binoc_vcs.tables.read.values import loose_hashes

_SHARING_ROWS = 3
"""From this many rows on, a value that all of them have is more than a coincidence."""


@dataclass(frozen=True)
class Modified:
    """The rows whose cells changed."""

    count: int
    shared: dict[str, Cell]
    """The unchanged columns in which they all have one value, and other rows do not."""
    tallies: dict[str, Tally]
    within_tolerance: int
    """The cells that differ too little to be counted."""

    @property
    def cells(self) -> int:
        return sum(tally.count for tally in self.tallies.values())


@dataclass(frozen=True)
class TableFacts:
    sides: Sides
    alignment: Alignment
    removed: Survey
    added: Survey
    copies: Sequence[Mask]
    """Which of the removed rows, and which of the added ones, equal a row that is paired."""
    modified: Modified
    patterns: list[Pattern]
    remainders: list[Remainder]
    key: KeyHealth
    alarms: dict[str, int]
    """The faults that this change introduced, with the number of rows that have each."""
    rows_reordered: bool
    columns_reordered: bool


def summarise(
    old: Rows, new: Rows, alignment: Alignment, tolerance: Tolerance | None = None
) -> TableFacts:
    """Read the changes once."""
    sides = old, new
    surveys = [Survey(header=list(side.table.columns)) for side in sides]
    edits = _Edits(sides, alignment)
    for batch in changes(old, new, alignment, tolerance):
        if isinstance(batch, EditedRows):
            edits.add(batch)
        else:
            surveys[batch.side].add(batch.cells)
    for side, survey in enumerate(surveys):
        survey.cells = _distinctive(sides, alignment, side, survey)
    modified, key = edits.modified(), key_health(sides, alignment)
    copies = [_copies(side, n, alignment) for n, side in enumerate(sides)]
    alarms = health.alarms(sides, alignment, surveys, int(copies[1].sum()))
    in_order = sequences.rising(np.array(alignment.places(0)))
    return TableFacts(
        sides,
        alignment,
        surveys[0],
        surveys[1],
        copies,
        modified,
        *patterns.find(modified.tallies),
        key,
        alarms | ({"keys-lost-zeros": key.lost_zeros} if key.lost_zeros else {}),
        order.rows_reordered(sides, alignment, keys_in_place=key.in_place),
        old.table.ordered_columns and new.table.ordered_columns and not in_order,
    )


class _Edits:
    """Tallies the edited rows, a batch at a time."""

    def __init__(self, sides: Sides, alignment: Alignment) -> None:
        self.sides = sides
        self.alignment = alignment
        self.rows = Shared()
        self.tallies: dict[int, Tally] = {}
        self.within_tolerance = 0

    def add(self, batch: EditedRows) -> None:
        self.within_tolerance += batch.within_tolerance
        for n, where in batch.differences.items():
            if n not in self.tallies:
                self.tallies[n] = self._new_tally(n)
            before, after = (cells.select([n]).take(where) for cells in batch.shared)
            self.tallies[n].add(batch.numbers[0][where], before, after)
        touched, new = batch.touched, batch.cells[1]
        self.rows.add(new if len(touched) == len(new) else new.take(touched))

    def modified(self) -> Modified:
        names, places = self.alignment.shared_names, self.alignment.places(1)
        distinctive = _distinctive(self.sides, self.alignment, 1, self.rows)
        shared = {
            names[n]: distinctive[place]
            for n, place in enumerate(places)
            if place in distinctive and n not in self.tallies
        }
        tallies = {names[n]: self.tallies[n] for n in sorted(self.tallies)}
        return Modified(self.rows.count, shared, tallies, self.within_tolerance)

    def _new_tally(self, column: int) -> Tally:
        old, new = self.sides
        glances = [
            side.glance(self.alignment.places(n)[column]) for n, side in enumerate(self.sides)
        ]
        codes = roles.has_dotted_codes(self.alignment.shared_names[column], glances[0])
        return Tally(glances, Spelling((old.decimal_mark, new.decimal_mark), codes=codes))


def _distinctive(sides: Sides, alignment: Alignment, side: int, rows: Shared) -> dict[int, Cell]:
    """The values that these rows share and a third of either table's first rows lack."""
    if rows.count < _SHARING_ROWS:
        return {}
    twins = dict(zip(alignment.places(side), alignment.places(1 - side), strict=True))

    def tells_apart(column: int, cell: Cell) -> bool:
        theirs = sides[1 - side].glance(twins[column]) if column in twins else []
        glances = (list(loose_hashes(some)) for some in (sides[side].glance(column), theirs))
        [value] = loose_hashes([cell])
        return any(some and 3 * some.count(value) <= 2 * len(some) for some in glances)

    return {column: cell for column, cell in rows.cells.items() if tells_apart(column, cell)}


def _copies(rows: Rows, side: int, alignment: Alignment) -> Mask:
    unpaired, hashes = alignment.unpaired[side], rows.hashes(alignment.places(side))
    has_twins = rows.distinct(alignment.compared(side)) < rows.count
    return joins.among(hashes[unpaired], np.delete(hashes, unpaired) if has_twins else hashes[:0])
