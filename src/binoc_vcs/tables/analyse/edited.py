"""Account for the edited rows: first by their causes, and what is left by field."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse import structure
from binoc_vcs.tables.analyse.causes import clearing, moves, noise, renumbering, rescaling, splits
from binoc_vcs.tables.analyse.causes.cause import Cause
from binoc_vcs.tables.analyse.health import Shared
from binoc_vcs.tables.analyse.pending import FieldSplitter, Pending
from binoc_vcs.tables.analyse.shared_values import telling
from binoc_vcs.tables.analyse.structure import Structure, Turnover
from binoc_vcs.tables.analyse.tally import Tally
from binoc_vcs.tables.changes import EditedRows
from binoc_vcs.tables.geometry.tally import Geometries
from binoc_vcs.tables.read.sides import Sides

_MAX_CAUSES = 12
"""Once there are this many causes, later batches suggest no more."""


@frozen
class Rest:
    """The changed values that neither a cause nor a change of structure explains."""

    count: int
    rows: int
    busiest: tuple[int, int]
    """The old row that has the most of them, and how many."""


@frozen
class Modified:
    """The rows whose cells changed."""

    count: int
    by_column: Mapping[str, int]
    """The changed cells of each top-level column."""
    by_path: Mapping[str, Counter[str]]
    """For nested values, the rows in which something was added, removed or changed at each path."""
    shared: dict[str, Cell]
    """The unchanged columns in which they all have one value, and other rows do not."""
    geometries: Geometries
    causes: Sequence[Cause]
    turnovers: Sequence[Turnover]
    """The nested fields and items that came or went in many rows."""
    rare_turnovers: Sequence[Turnover]
    tallies: dict[str, Tally]
    """By column or path, the changed values that no cause explains."""
    rest: Rest
    within_tolerance: int
    """The cells that differ too little to be counted."""

    @property
    def cells(self) -> int:
        return sum(self.by_column.values())


class Edits:
    """Tallies the edited rows, a batch at a time."""

    def __init__(
        self, sides: Sides, alignment: Alignment, tolerance: Tolerance | None, *, private: bool
    ) -> None:
        self.sides = sides
        self.alignment = alignment
        self.layout = FieldSplitter(sides, alignment, tolerance, private=private)
        self.rows = Shared()
        self.by_column = Counter[int]()
        self.structure = Structure()
        self.geometries = Geometries()
        self.causes: list[Cause] = list(splits.find(sides, alignment))
        self.tallies: dict[str, Tally] = {}
        self.unexplained = np.zeros(sides[0].count, np.int32)
        """For each old row, its changed values that were tallied."""
        self.within_tolerance = 0
        self._fields_seen: set[str] = set()

    def add(self, batch: EditedRows) -> None:
        self.within_tolerance += batch.within_tolerance
        self.by_column.update({n: len(rows) for n, rows in batch.differences.items()})
        touched, new = batch.touched, batch.cells[1]
        self.rows.add(new if len(touched) == len(new) else new.take(touched))
        pending, nested = self.layout.split(batch)
        self.structure.add(batch.numbers[0], nested)
        if any(side.table.types for side in self.sides):
            self.geometries.claim(pending)
        for cause in self.causes:
            cause.claim(pending)
        for cause in self._proposed(pending):
            cause.claim(pending)
            if cause.rows:
                self.causes.append(cause)
        for name, changes in pending.fields.items():
            if name not in self.tallies:
                self.tallies[name] = Tally(changes.field.glances, changes.field.spelling)
            rows = batch.numbers[0][changes.rows]
            self.tallies[name].add(rows, changes.old, changes.new, changes.steps)
            self.unexplained[batch.numbers[0]] += np.bincount(changes.rows, minlength=len(new))

    def modified(self) -> Modified:
        names, places = self.alignment.shared_names, self.alignment.places(1)
        values = telling(self.sides, self.alignment, 1, self.rows)
        unchanged = ((n, place) for n, place in enumerate(places) if n not in self.by_column)
        matched = self.sides[0].count - len(self.alignment.unpaired[0])
        turnovers, rare = self.structure.turnovers(matched)
        unexplained = self.unexplained
        np.add.at(unexplained, structure.rows_of(rare), 1)
        busiest = (int(unexplained.argmax()), int(unexplained.max())) if matched else (0, 0)
        return Modified(
            self.rows.count,
            {names[n]: self.by_column[n] for n in sorted(self.by_column)},
            dict(sorted(self.structure.by_path.items())),
            {names[n]: values[place] for n, place in unchanged if place in values},
            self.geometries,
            self.causes,
            turnovers,
            rare,
            dict(sorted(self.tallies.items(), key=lambda entry: self.layout.order(entry[0]))),
            Rest(int(unexplained.sum()), int(np.count_nonzero(unexplained)), busiest),
            self.within_tolerance,
        )

    def _proposed(self, pending: Pending) -> Iterator[Cause]:
        """New causes, each from what the earlier ones left.

        Any batch may show what happened to a row. What happened to a field is judged only once,
        by its first changes, so that every one of them is tested.
        """
        if len(self.causes) < _MAX_CAUSES:
            yield from moves.propose(pending)
        fresh = pending.fields.keys() - self._fields_seen
        self._fields_seen |= fresh

        def unseen() -> Pending:
            return Pending(pending.batch, {n: c for n, c in pending.fields.items() if n in fresh})

        yield from clearing.propose_columns(unseen(), self.sides[1])
        if sum(isinstance(c, clearing.RowCleared) for c in self.causes) < clearing.FEW_ROWS:
            yield from clearing.propose_rows(pending)
        yield from renumbering.propose(unseen(), self.sides)
        yield from rescaling.propose(unseen())
        yield from noise.propose(unseen())
