"""The events between a version and one that it was made from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.history.rows import cells
from binoc_vcs.history.rows.cells import CellVersions
from binoc_vcs.history.rows.lineage import Derivation
from binoc_vcs.history.rows.records import Caveat, Event, Remark, short
from binoc_vcs.history.rows.transition import Transition
from binoc_vcs.history.rows.versions import Gap, TableVersion
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data.artifacts import Cell, text
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.rows import chunk_size


@frozen
class Focus:
    """The cells that are of interest in any row. The column is named as in the newer version."""

    column: str | None
    value: str | None

    def before(self, transition: Transition) -> Focus:
        """The same, as the older version names it."""
        former = self.column and transition.new.former(self.column, transition.former_names)
        return Focus(former, self.value)

    def may_show_in(self, version: TableVersion) -> bool:
        has_column = self.column is None or bool(version.holder(self.column))
        return has_column and (self.value is None or version.may_hold(self.value))

    def of(self, change: CellVersions) -> Iterator[CellVersions]:
        """What a change did to the cells of interest."""
        part = change if self.column is None else change.within(self.column)
        if part and self.value is None:
            yield part
        elif part and self.value is not None:
            yield from part.involving(self.value)


def edits(step: Derivation, transition: Transition, focus: Focus) -> Iterator[Event]:
    """The cells that changed in the rows that both versions have."""
    old, new = transition.old, transition.new
    columns = None
    if focus.column is not None:
        columns = {new.holder(focus.column), old.holder(focus.column)} - {None}
    for batch in transition.changes(columns):
        yield from _modified(step, transition, focus, batch)
    for batch in transition.turnover(columns):
        for event in _modified(step, transition, focus, batch):
            event.with_column = True
            yield event


def arrivals(step: Derivation, rows: Indexes, focus: Focus) -> Iterator[Event]:
    """Rows of a version that none of its sources has."""
    for event in _whole_rows(step.version, "add", rows, focus):
        event.doubt = step.doubt
        yield event


def departures(
    step: Derivation | None, old: TableVersion, rows: Indexes, focus: Focus, loss: Gap | None
) -> Iterator[Event]:
    """Rows of a source that the version lacks. If all rows were lost in a gap, they went there."""
    for event in _whole_rows(old, "remove", rows, focus):
        if loss:
            event.commit = loss.commit
        elif step:
            event.commit, event.path = step.version.commit, step.version.path
            event.doubt = step.doubt
        yield event


def of_gaps(gaps: Iterable[Gap], step: Derivation | None = None) -> Iterator[Remark]:
    for gap in gaps:
        restored = step and step.sources and not gap.hides_changes
        end = f"; restored in {short(step.version.commit)}" if step and restored else ""
        yield Remark(f"{gap.cause}{end}", gap.commit)


def of_transition(transition: Transition, columns: Iterable[str | None]) -> Iterator[Remark]:
    """Say if one of the columns had another name before a step, or if its rows are in doubt."""
    commit = transition.new.commit
    if transition.header_moved:
        said = "the first line moved, so it may be a row; if so, set parse.header to false"
        yield Remark(said, commit)
        return
    if transition.unmatched:
        said = "too much changed to tell which row became which; --key may settle it"
        yield Remark(said, commit)
    holders = {transition.new.holder(column) or column for column in columns if column}
    for new, old in transition.former_names.items():
        if holders & {old, new}:
            said = f"column {words.quote(old)} was renamed to {words.quote(new)}"
            later = "; ask for that name to see what followed" * (new not in holders)
            yield Remark(said + later, commit, warns=bool(later))


def _modified(
    step: Derivation,
    transition: Transition,
    focus: Focus,
    batch: Iterable[CellVersions],
) -> Iterator[Event]:
    version, parts = step.version, (part for change in batch for part in focus.of(change))
    by_row = {row: list(changes) for row, changes in groupby(parts, lambda change: change.row)}
    for name in version.names(np.array(list(by_row), np.int64)):
        guess = Caveat.GUESS if name.number in transition.guessed else Caveat.NONE
        for change in by_row[name.number]:
            yield Event(
                version.commit,
                version.path,
                "modify",
                name,
                change.place,
                change.old,
                change.new,
                respelled=change.respelled,
                doubt=guess | step.doubt,
            )


def _whole_rows(
    version: TableVersion, action: Literal["add", "remove"], rows: Indexes, focus: Focus
) -> Iterator[Event]:
    """An event for each row or, where a value is asked for, for each cell that has it."""
    size = chunk_size(version.rows)
    columns = [focus.column] if focus.column else version.columns
    for start, batch in zip(range(0, len(rows), size), version.rows.fetch(rows, size), strict=True):
        found: list[tuple[int, str | None, Cell]]
        if focus.value is not None:
            found = sorted(
                (n, place, focus.value)
                for column in columns
                for n, cell in enumerate(version.column(column, batch))
                for place in cells.places_of(focus.value, cell, column)
            )
        elif focus.column and version.holder(focus.column):
            values = version.column(focus.column, batch)
            found = [
                (n, focus.column, cell if text(cell) else None) for n, cell in enumerate(values)
            ]
        else:
            found = [(n, None, None) for n in range(len(batch))]
        places = np.array([n for n, _, _ in found], np.int64)
        names = version.namer.names(rows[start + places], batch.take(places)) if found else []
        for name, (_, column, cell) in zip(names, found, strict=True):
            values = (None, cell) if action == "add" else (cell, None)
            yield Event(version.commit, version.path, action, name, column, *values)
