"""Find the values that a change brought into a column of categories."""

from __future__ import annotations

from collections import Counter

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.changes import EditedRows, UnpairedRows
from binoc_vcs.tables.read import roles, values
from binoc_vcs.tables.read.cells import Cells
from binoc_vcs.tables.read.roles import Role
from binoc_vcs.tables.read.sides import Sides

_MAX_CATEGORIES = 30
"""A column with more values than this holds names or codes, of which new ones are no news."""
_ROWS_PER_CATEGORY = 4
"""Categories repeat: a column has at least this many rows for each."""
_SINGLES = 0.05
"""The share of values that occur once is the chance that the next is new. It must be this low."""
_MAX_NEW = 5
"""A column that gains more values than this was recoded, or holds no categories after all."""
_MAX_COLUMNS = 200
"""The columns of a wide table that are looked at."""


@frozen
class NewCategories:
    column: str
    rows: dict[Cell, int]
    """Each value that no old row has, with the number of rows that have it now."""
    in_added_rows: bool


class Categories:
    """Watches the added and edited rows, a batch at a time."""

    def __init__(self, sides: Sides, alignment: Alignment) -> None:
        self.old = sides[0]
        self.alignment = alignment
        self._known: dict[int, set[Cell] | None] = {}
        self._new: dict[int, Counter[Cell]] = {}
        self._added: set[Cell] = set()

    def add(self, batch: UnpairedRows | EditedRows) -> None:
        if isinstance(batch, EditedRows):
            for n, rows in batch.differences.items():
                if self._categories(n):
                    self._count(n, batch.shared[1].select([n]).take(rows))
        elif batch.side:
            for n, place in enumerate(self.alignment.places(1)):
                if self._categories(n):
                    self._added |= self._count(n, batch.cells.select([place]))

    def found(self) -> list[NewCategories]:
        """The first rows of a table do not show all its values, so this may take a pass over it."""
        if self.old.table.partial:  # the rows that are not read may have any value
            return []
        new = {n: counts for n, counts in self._new.items() if counts and self._known[n]}
        for cells in self.old.batches() if new and self.old.count > len(self.old.head) else ():
            for n, counts in new.items():
                for cell in counts.keys() & cells.tally(self.alignment.places(0)[n]).keys():
                    del counts[cell]
            if not any(new.values()):
                break
        names = self.alignment.shared_names
        return [
            NewCategories(names[n], dict(counts.most_common()), not self._added.isdisjoint(counts))
            for n, counts in sorted(new.items())
            if 0 < len(counts) <= _MAX_NEW
        ]

    def _count(self, column: int, cells: Cells) -> set[Cell]:
        known = self._known[column] or set()
        novel = {cell for cell in cells.tally(0).keys() - known if values.filled([cell])}
        counts = self._new.setdefault(column, Counter())
        if len(novel | counts.keys()) > _MAX_CATEGORIES:
            self._known[column] = None
        elif novel:
            counts.update(cell for cell in cells.column(0) if cell in novel)
        return novel

    def _categories(self, column: int) -> set[Cell] | None:
        """The values in the first rows of an old column, if they are categories."""
        if column not in self._known:
            self._known[column] = self._read(column) if len(self._known) < _MAX_COLUMNS else None
        return self._known[column]

    def _read(self, column: int) -> set[Cell] | None:
        name, place = self.alignment.shared_names[column], self.alignment.places(0)[column]
        if len(set(self.old.glance(place))) > _MAX_CATEGORIES or roles.is_called_time(name):
            return None
        cells = self.old.head.column(place)
        counts = Counter(values.filled(cells))
        singles = sum(count == 1 for count in counts.values())
        if not 1 < len(counts) <= min(_MAX_CATEGORIES, counts.total() / _ROWS_PER_CATEGORY):
            return None
        if singles > _SINGLES * counts.total() or any(map(values.any_moment, counts)):
            return None
        coded = roles.is_called_category(name) and all(map(values.is_whole_number, counts))
        worded = roles.role(name, list(counts)) <= Role.LABEL and not all(
            map(values.looks_numeric, counts)
        )
        return set(cells) if coded or worded else None
