"""The words for a merge: one line for a clean one, and a line for each conflict."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data.artifacts import NULL, Cell, placeholder
from binoc_vcs.sdk.data.merging import VERSIONS
from binoc_vcs.tables.align.alignment import Basis
from binoc_vcs.tables.merge import new_values, order
from binoc_vcs.tables.merge.conflicts import Conflict, ConflictKind
from binoc_vcs.tables.merge.keys import MergeKey
from binoc_vcs.tables.merge.plan import MergePlan
from binoc_vcs.tables.merge.versions import ABSENT, BASE, BLANK, OURS, SIDES, THEIRS, other
from binoc_vcs.tables.naming import RowNamer
from binoc_vcs.tables.read.cells import ListCells

TITLE_CONFLICT = "the lines above the table were changed in two ways"
_KEPT = "it is kept until you remove it again"
_MAX_CHARS = 80
"""So much of a value is shown. The file has all of it."""
_MAX_CELLS = 3
"""So many of the cells in which two versions of a row differ are shown."""
_MAX_CONFLICTS = 1000
"""Nobody reads more lines than this. The file has them all marked."""
_ABOUT_ROWS = {
    ConflictKind.ROW_REMOVED: "{side} removed this row, and {other} edited it",
    ConflictKind.KEY_CHANGED: (
        "{side} seems to have changed the key of this row, and {other} {did} it"
    ),
    ConflictKind.COPIES_REMOVED: "{side} removed this copy of a repeated row, and {other} another",
    ConflictKind.ADDED_TWICE: "the two sides added different rows with the same {columns}",
    ConflictKind.KEY_REPEATED: "{side} gave this row the {columns} that {other} gave to another",
    ConflictKind.VALUE_DROPPED: (
        "{other} added this row with a value in {columns}, which {side} removed"
    ),
    ConflictKind.ENCODING: "this row cannot be written in {encoding}, so it stands in UTF-8",
}


@frozen
class Phrases:
    plan: MergePlan
    shows_values: bool

    def summary(self, resaved: Mapping[int, Sequence[str]]) -> str:
        """`resaved` names the aspects of the file's form that each side changed."""
        ours, theirs = (
            ", ".join([*self._changes(side), *(f"{aspect} changed" for aspect in resaved[side])])
            or "form only"
            for side in SIDES
        )
        return "; ".join([f"merged ours ({ours}) with theirs ({theirs})", *self.remarks()])

    def remarks(self) -> Iterator[str]:
        """What the result rests on, and what it lacks."""
        plan, blank = self.plan, self.plan.sources == BLANK
        if blank.any():
            names = self._columns(
                [plan.columns.names[n] for n in np.flatnonzero(blank.any(axis=0)).tolist()]
            )
            yield f"{words.count(int(blank.any(axis=1).sum()), 'added row')} left blank in {names}"
        if plan.dropped:
            names = self._columns(
                list(dict.fromkeys(n for row in plan.dropped for n in row.columns))
            )
            yield f"{names} also removed from {words.count(len(plan.dropped), 'added row')}"
        for rewrite in new_values.rewrites(plan.branches, plan.columns, plan.sources):
            yield (
                f"{VERSIONS[rewrite.side]} changed most of {self._columns([rewrite.column])}, so "
                f"check {words.count(rewrite.foreign, 'value')} there from "
                f"{VERSIONS[other(rewrite.side)]}"
            )
        if plan.key and not plan.key.declared:
            yield f"rows matched by {self._inferred_keys(plan.key)}"

    def _inferred_keys(self, key: MergeKey) -> str:
        """Each side is aligned with the base by itself, so the two may have different keys."""
        ours, theirs = (self.plan.branches[side].reported for side in SIDES)
        used = [{(field.places[0], field.path) for field in side.key} for side in (ours, theirs)]
        if not all(used) or used[0] == used[1]:
            return f"{self._columns(key.names(OURS))} (an inferred key)"
        first, second = (self._columns(side.key_names) for side in (ours, theirs))
        return f"{first} in ours, and by {second} in theirs (inferred keys)"

    def conflicts(self, encoding: str) -> Iterator[str]:
        for conflict in self.plan.conflicts[:_MAX_CONFLICTS]:
            if conflict.cause is ConflictKind.ORDER:
                yield "the two sides put the same rows in different orders"
            elif conflict.row == ABSENT:
                yield self._of_names(conflict)
            elif conflict.cause in _ABOUT_ROWS:
                yield f"{self._row(conflict)}: {self._of_row(conflict, encoding)}"
            else:
                yield f"{self._row(conflict)}, {self._of_cell(conflict)}"
        if more := len(self.plan.conflicts[_MAX_CONFLICTS:]):
            yield f"and {words.count(more, 'more conflict')}, marked in the file"

    def _changes(self, side: int) -> Iterator[str]:
        alignment = self.plan.branches[side].reported
        (removed, added), names = alignment.unpaired, alignment.names
        edited = int(np.count_nonzero(alignment.basis > Basis.IDENTICAL))
        for count, verb in ((len(added), "added"), (len(removed), "removed"), (edited, "edited")):
            if count:
                yield f"{words.count(count, 'row')} {verb}"
        if order.is_reordered(self.plan.rows, side):
            yield "rows reordered"
        for version, verb in ((1, "added"), (0, "removed")):
            if spare := [names[version][place] for place in alignment.spare[version]]:
                yield f"column{'s' * (len(spare) > 1)} {self._columns(spare)} {verb}"
        for old, new in alignment.renamed.items():
            if new != placeholder(names[1].index(new)):
                yield f"column {self._columns([old])} renamed {self._columns([new])}"
        in_order = alignment.places(0) == sorted(alignment.places(0))
        if self.plan.tables[side].table.ordered_columns and not in_order:
            yield "columns reordered"

    def _of_names(self, conflict: Conflict) -> str:
        places = self.plan.columns.places[self.plan.columns.names.index(conflict.columns[0])]
        base, ours, theirs = (
            self._columns([table.names[place]]) if place != ABSENT else ""
            for table, place in zip(self.plan.tables, places.tolist(), strict=True)
        )
        if conflict.cause is ConflictKind.COLUMN_RENAMED:
            return f"column {base}: ours renamed it {ours}, and theirs {theirs}"
        side, others = VERSIONS[conflict.side], VERSIONS[other(conflict.side)]
        renamed = f"{others} renamed it {ours or theirs}"
        return f"column {base}: {renamed}, but {side} removed it; {_KEPT}"

    def _of_cell(self, conflict: Conflict) -> str:
        column = self.plan.columns.names.index(conflict.columns[0])
        told = self._cell(conflict.row, column)
        if conflict.cause is ConflictKind.COLUMN_REMOVED:
            return f"{told}, but {VERSIONS[conflict.side]} removed the column; {_KEPT}"
        return told

    def _of_row(self, conflict: Conflict, encoding: str) -> str:
        side, row = conflict.side, conflict.row
        told = _ABOUT_ROWS[conflict.cause].format(
            side=VERSIONS[side],
            other=VERSIONS[other(side)],
            did="removed" if self.plan.rows[row, other(side)] == ABSENT else "also changed",
            columns=self._columns(conflict.columns),
            encoding=encoding,
        )
        names, key = self.plan.columns.names, self.plan.key.names(OURS) if self.plan.key else ()
        shared = [names.index(n) for n in conflict.columns if n in names and n not in key]
        unequal = (n for n in range(len(names)) if len(set(self._versions(row, n).values())) > 1)
        differing = list(dict.fromkeys([*shared, *unequal]))
        cells = [self._cell(row, column) for column in differing[:_MAX_CELLS]]
        if more := len(differing[_MAX_CELLS:]):
            cells.append(words.count(more, "more cell"))
        if conflict.cause is ConflictKind.VALUE_DROPPED:  # the file has no place for these values
            cells = [self._dropped(row, other(side), name) for name in conflict.columns]
        return f"{told} ({'; '.join(cells)})" if cells and self.shows_values else told

    def _dropped(self, row: int, side: int, name: str) -> str:
        cell = self._cells[side][row][self.plan.tables[side].names.index(name)]
        return f"{self._column(name)}: {VERSIONS[side]} {_shown(cell)}"

    def _cell(self, row: int, column: int) -> str:
        name = self._column(self.plan.columns.names[column])
        if not self.shows_values:
            return f"{name}: values withheld"
        versions = self._versions(row, column)
        return f"{name}: " + ", ".join(f"{VERSIONS[v]} {_shown(c)}" for v, c in versions.items())

    def _versions(self, row: int, column: int) -> dict[int, Cell]:
        """A cell in each version that has its row and its column."""
        places = self.plan.columns.places[column].tolist()
        rows = {v: cells[row] for v, cells in enumerate(self._cells) if row in cells}
        return {v: cells[places[v]] for v, cells in rows.items() if places[v] != ABSENT}

    def _row(self, conflict: Conflict) -> str:
        """A row's key, with no label, as that may be the very cell in dispute. Else its number."""
        version = next(v for v in (BASE, OURS, THEIRS) if conflict.row in self._cells[v])
        cells = ListCells.of([self._cells[version][conflict.row]])
        [name] = self._namers[version].names(self.plan.rows[[conflict.row], version], cells)
        return words.visible(str(name)) if name.key else f"{name} of {VERSIONS[version]}"

    @cached_property
    def _namers(self) -> list[RowNamer]:
        key = self.plan.key if self.shows_values else None
        tables = enumerate(self.plan.tables)
        return [RowNamer(table, key.names(v) if key else (), label=()) for v, table in tables]

    @cached_property
    def _cells(self) -> list[dict[int, Sequence[Cell]]]:
        """For each version, the cells of each row that it has and whose conflict is told."""
        told = {conflict.row for conflict in self.plan.conflicts[:_MAX_CONFLICTS]} - {ABSENT}
        found, disputed = [], np.array(sorted(told), np.int64)
        for version, table in enumerate(self.plan.tables):
            numbers = self.plan.rows[:, version]
            lines = disputed[numbers[disputed] != ABSENT]
            batches = (cells.select(range(table.width)) for cells in table.fetch(numbers[lines]))
            rows = (row for cells in batches for row in cells.rows())
            found.append(dict(zip(lines.tolist(), rows, strict=True)))
        return found

    def _column(self, name: str) -> str:
        """A header that may be a row of data is as secret as the data."""
        in_doubt = any(table.table.header_in_doubt for table in self.plan.tables)
        return "a column" if in_doubt and not self.shows_values else words.visible(name.strip())

    def _columns(self, names: Sequence[str]) -> str:
        shown = map(self._column, names)
        return words.series(n if n == "a column" else words.quote(n) for n in shown)


def _shown(cell: Cell) -> str:
    """Quotes are added only where a value would be hard to make out without them."""
    if cell is None or cell == NULL:
        return "(missing)" if cell is None else "(null)"
    plain = cell and cell == cell.strip() and not set(cell) & set(",;'()")
    return words.visible(words.clip(cell, _MAX_CHARS)) if plain else words.quote(cell, _MAX_CHARS)
