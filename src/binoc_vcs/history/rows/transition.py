"""What became of the rows and cells of one version in the next."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from binoc_vcs.history.rows import shortcuts
from binoc_vcs.history.rows.cells import CellVersions
from binoc_vcs.history.rows.versions import TableVersion
from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import Cell, text
from binoc_vcs.sdk.data.semantics import Parse, TableSettings
from binoc_vcs.tables import joins
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.analyse import rekeyed
from binoc_vcs.tables.analyse.pending import FieldChanges, FieldSplitter
from binoc_vcs.tables.changes import EditedRows, edited_rows
from binoc_vcs.tables.nested.cells import versions
from binoc_vcs.tables.nested.differences import dotted, indexed
from binoc_vcs.tables.read import kinds
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.rows import chunk_size
from binoc_vcs.tables.read.sides import Sides, header_is_data, open_sides

_RESPELLINGS = kinds.NUMBER, kinds.REGROUPED, kinds.DATE, kinds.ZONE


class Transition:
    """Rows are numbered, and fields named, as in the newer version."""

    def __init__(self, old: TableVersion, new: TableVersion, rows: Indexes | None = None) -> None:
        """With `rows`, only those are asked about."""
        self.old, self.new = old, new
        self._rows = rows
        self._identical = None if rows is None else shortcuts.identical(old, new, rows)

    @cached_property
    def former_rows(self) -> Indexes:
        """For each new row that is asked about, its old number, or `joins.UNPAIRED`."""
        if self._identical is None:
            return joins.inverse(self.alignment.partner, self.new.count)
        former = np.full(self.new.count, joins.UNPAIRED, np.int32)
        former[self._rows] = self._identical
        return former

    @cached_property
    def former_names(self) -> Mapping[str, str]:
        """The old name of each column that was renamed."""
        if set(self.old.table.columns) <= set(self.new.table.columns):
            return {}
        return {after: before for before, after in self.alignment.renamed.items()}

    @property
    def header_moved(self) -> bool:
        """Whether what was taken for one version's header is a row of the other."""
        old, new = self.old.table, self.new.table
        doubtful = old.header_in_doubt or new.header_in_doubt
        return doubtful and old.columns != new.columns and header_is_data(self._sides)

    @property
    def unmatched(self) -> bool:
        """Whether the versions have so little in common that no row was guessed to live on."""
        return self._identical is None and self.alignment.uncertain

    @cached_property
    def alignment(self) -> Alignment:
        """As a report's, but rows that probably only took another key are paired too."""
        key, settings = self.new.key, self.new.settings
        if key.names and key.declared:
            settings = _with_key(settings, key.names)
        alignment = shortcuts.by_known_key(self._sides, self.old, self.new) or align(
            *self._sides, settings
        )
        self.old.inherit_key(
            self.new, {after: before for before, after in alignment.renamed.items()}
        )
        if not shortcuts.may_be_rekeyed(self._sides, alignment):
            return alignment
        return alignment.with_pairs(rekeyed.find(self._sides, alignment), Basis.SIMILAR)

    @cached_property
    def guessed(self) -> frozenset[int]:
        """The rows that were paired by their likeness, and not by their key."""
        if self._identical is not None:
            return frozenset()
        new = self._asked(self.alignment.partner[self.alignment.basis == Basis.SIMILAR])
        names = zip(self.old.names(self.former_rows[new]), self.new.names(new), strict=True)
        return frozenset(
            after.number
            for before, after in names
            if not after.key or list(before.key.values()) != list(after.key.values())
        )

    def former_field(self, field: str) -> str | None:
        """What the old version calls a field, or None if its column is new."""
        former = self.new.former(field, self.former_names)
        return former if self.old.holder(former) else None

    def changes(
        self, columns: Collection[str | None] | None = None
    ) -> Iterator[list[CellVersions]]:
        """In batches, what changed in the paired rows, in some of the columns that both have."""
        if self._identical is not None:
            return
        whole = self.alignment
        links = {
            i: j
            for i, j in whole.columns.items()
            if columns is None or whole.names[1][j] in columns
        }
        basis = np.zeros_like(whole.basis)
        asked = self.former_rows[self._asked(whole.partner[whole.edited])]
        basis[asked] = whole.basis[asked]
        if not (links and len(asked)):
            return
        some, tolerance = replace(whole, columns=links, basis=basis), self.new.settings.tolerance
        layout = FieldSplitter(self._sides, some, tolerance, private=False)
        for batch in edited_rows(*self._sides, some, tolerance):
            yield sorted(self._in_batch(layout, batch), key=lambda change: change.row)

    def turnover(
        self, columns: Collection[str | None] | None = None
    ) -> Iterator[list[CellVersions]]:
        """In batches, the values that paired rows gained or lost with a column."""
        if self._identical is not None:
            return
        rows = self._asked(np.flatnonzero(self.former_rows != joins.UNPAIRED))
        for side, version in enumerate((self.old, self.new)):
            names = {
                place: self.alignment.names[side][place] for place in self.alignment.spare[side]
            }
            names = {n: name for n, name in names.items() if columns is None or name in columns}
            size = chunk_size(version.rows)
            batches = version.rows.fetch(rows if side else self.former_rows[rows], size)
            for start, cells in zip(range(0, len(rows) * bool(names), size), batches, strict=False):
                records = cells.select(list(names)).rows()
                yield [
                    CellVersions(row, name, name, name, *((None, cell) if side else (cell, None)))
                    for row, record in zip(
                        rows[start : start + size].tolist(), records, strict=True
                    )
                    for name, cell in zip(names.values(), record, strict=True)
                    if text(cell)
                ]

    def lost_rare_fields(self) -> list[int]:
        """The rows that lost a field which few records had. That is an edit, not a new schema."""
        if self._identical is not None or self.new.table.ordered_columns:
            return []
        gone = (self.alignment.names[0][place] for place in self.alignment.spare[0])
        rare = [name for name in gone if 2 * self.old.blanks(name).sum() > self.old.count]
        return [change.row for batch in self.turnover(rare) for change in batch]

    def _asked(self, rows: Indexes) -> Indexes:
        return rows if self._rows is None else rows[joins.among(rows, self._rows)]

    @cached_property
    def _sides(self) -> Sides:
        """A version's `rows` serve both steps that it is part of, unless its format changed."""
        old, new = self.old.table, self.new.table
        if old.columns and new.columns and (old.format, old.large) == (new.format, new.large):
            return self.old.rows, self.new.rows
        # Deciding anew where the header is would renumber the rows.
        return open_sides(old, new, TableSettings(Parse(header=True)))

    def _in_batch(self, layout: FieldSplitter, batch: EditedRows) -> Iterator[CellVersions]:
        pending, nested = layout.split(batch)
        for changes in pending.fields.values():
            yield from self._in_field(changes, batch)
        for change in nested:
            if (difference := change.difference).action != "changed":
                row, steps = int(batch.numbers[1][change.row]), difference.steps
                yield CellVersions(
                    row, str(steps[0]), dotted(steps), indexed(steps), *versions(difference)
                )

    def _in_field(self, changes: FieldChanges, batch: EditedRows) -> Iterator[CellVersions]:
        field, typed = changes.field, bool(self.new.table.types)

        def is_respelling(old: Cell, new: Cell) -> bool:
            if not (text(old) or text(new)):
                return not typed  # only a typed format tells blanks apart
            same = documents.value_of(old) == documents.value_of(new)
            return same or field.spelling.judge(old, new) in _RESPELLINGS

        column = batch.alignment.shared_names[field.holder]
        compared = changes.old.column(0), changes.new.column(0)
        numbers = [rows[changes.rows] for rows in batch.numbers]
        written = list(compared)
        for side, version in enumerate((self.old, self.new)):
            if self._sides[side].respellings and not changes.steps:
                place = batch.alignment.places(side)[field.holder]
                written[side] = version.rows.take(numbers[side]).column(place)
        for n, row in enumerate(numbers[1].tolist()):
            steps = changes.steps[n] if changes.steps else None
            names = (dotted(steps), indexed(steps)) if steps else (field.name, field.name)
            respelled = is_respelling(compared[0][n], compared[1][n])
            yield CellVersions(row, column, *names, written[0][n], written[1][n], respelled)


def _with_key(settings: TableSettings, names: tuple[str, ...]) -> TableSettings:
    return replace(settings, row_identity=replace(settings.row_identity, columns=names))
