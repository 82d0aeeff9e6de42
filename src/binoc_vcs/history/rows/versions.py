"""One version of a table, read once, and the versions that cannot be used."""

from __future__ import annotations

import json
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Literal

import numpy as np

from binoc_vcs.changeset import paths
from binoc_vcs.engine.run import RuleError, contained
from binoc_vcs.frozen import frozen
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history.rows import cells
from binoc_vcs.history.rows.sightings import Sighting
from binoc_vcs.sdk import Item, words
from binoc_vcs.sdk.data import Table, TablePart
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.naming import RowName, RowNamer
from binoc_vcs.tables.read.cells import Cells, Indexes, Mask
from binoc_vcs.tables.read.rows import Rows

NO_TABLE = "this version is not a table"


@frozen
class Gap:
    """A version that history steps over."""

    commit: Commit
    path: str
    kind: Literal["deleted", "moved", "emptied", "unreadable"]
    cause: str
    width: int | None = None
    """The number of columns that an emptied table kept."""

    @property
    def hides_changes(self) -> bool:
        """Whether the version may hold changes that nobody can see."""
        return self.kind == "unreadable"


@frozen
class NamingKey:
    """The fields that name a table's rows, by column name or dotted path. There may be none."""

    names: tuple[str, ...]
    declared: bool


class TableVersion:
    """The table as the commit of a sighting left it."""

    def __init__(self, sighting: Sighting, table: Table, settings: TableSettings) -> None:
        assert sighting.located
        self.sighting = sighting
        self.commit = sighting.commit
        self.node = sighting.located.node
        self.path = shown_path(self.node.path)
        self.settings = settings
        self.records: list[Sequence[Cell]] | None = None
        """The rows of a small table as they were read, which can be searched without `rows`."""
        self.table = table
        self._key: NamingKey | None = None
        weakref.finalize(self, _release, self.node.item)
        if table.large:
            self.rows.hashes(range(self.rows.width))  # any damage shows in a whole pass
        else:
            batches = (b if isinstance(b, Sequence) else b.rows() for b in table.read())
            records = self.records = list(chain.from_iterable(batches))
            self.table = replace(table, read=lambda: [records])

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.table, bulk=self.table.large)

    @property
    def count(self) -> int:
        return self.rows.count if self.records is None else len(self.records)

    @property
    def columns(self) -> Sequence[str]:
        return self.rows.names

    @property
    def key(self) -> NamingKey:
        """That of the next version if it can be, so that a row keeps its name through history."""
        if self._key is None:
            found = align(self.rows, self.rows, self.settings)
            self._key = NamingKey(tuple(found.key_names), found.matched_by != "inferred-key")
        return self._key

    def inherit_key(self, later: TableVersion, former_names: Mapping[str, str]) -> None:
        """Take a later version's key, whose columns may have had other names here."""
        names = tuple(later.former(name, former_names) for name in later.key.names)
        if later.count and all(map(self.holder, names)):
            self._key = replace(later.key, names=names)

    def holder(self, field: str) -> str | None:
        """The column that has this name, or in which this dotted path would lie."""
        if field in self.table.columns:
            return field
        around = (name for name in self.table.types if field.startswith((f"{name}.", f"{name}[]")))
        surplus = field.startswith("column_") and field in self.rows.names
        return field if surplus else max(around, key=len, default=None)

    def former(self, field: str, former_names: Mapping[str, str]) -> str:
        """What a field was called before some columns were renamed."""
        column = self.holder(field) or field
        return former_names.get(column, column) + field.removeprefix(column)

    def may_hold(self, value: str) -> bool:
        """False only if no cell and no nested field has this value. Far quicker than `rows`."""
        if self.records is None or not value:
            return True
        if not self.table.types:
            return any(value in record for record in self.records)
        spellings = {value, json.dumps(value, ensure_ascii=False)[1:-1]}
        every = "\n".join(filter(None, chain.from_iterable(self.records)))
        return any(spelling in every for spelling in spellings)

    def has_field(self, field: str) -> bool:
        if (holder := self.holder(field)) in (None, field):
            return holder is not None
        values = (cell for rows in self.rows.batches() for cell in self.column(field, rows))
        return any(cell not in (None, "[]") for cell in values)

    def column(self, field: str, rows: Cells) -> Sequence[Cell]:
        """A field's value in each of some whole rows. A path through a list gives a list."""
        holder = self.holder(field)
        if holder is None:
            return [None] * len(rows)
        whole, inside = rows.column(self.columns.index(holder)), field.removeprefix(holder)
        return [cells.at(cell, inside) for cell in whole] if inside else whole

    def blanks(self, column: str) -> Mask:
        """For each row, whether it has no value in a column."""
        place = [self.columns.index(column)]
        return np.concatenate([rows.select(place).blanks()[:, 0] for rows in self.rows.batches()])

    def names(self, numbers: Indexes) -> list[RowName]:
        return self.namer.names(numbers) if len(numbers) else []

    @property
    def namer(self) -> RowNamer:
        names = self.key.names
        if names not in self._namers:
            self._namers[names] = RowNamer(self.rows, names, self.settings.label)
        return self._namers[names]

    @cached_property
    def _namers(self) -> dict[tuple[str, ...], RowNamer]:
        return {}


def read(sighting: Sighting, settings: TableSettings) -> TableVersion | Gap:
    def gap(cause: str) -> Gap:
        return Gap(sighting.commit, shown_path(sighting.path), "unreadable", cause)

    if sighting.absent:
        return replace(gap("the table was deleted"), kind="deleted")
    error = sighting.error
    try:
        with contained("history", "parse"):
            if table := sighting.located and sighting.located.read():
                return TableVersion(sighting, table, settings)
    except RuleError as raised:
        error = raised
    return gap(_cause(error) if error else NO_TABLE)


def shown_path(path: str) -> str:
    """A compressed file is known by its own name, and not by that of its content."""
    holder = paths.parent(path)
    alone = "/>" in path and paths.name(holder).rpartition(".")[0] == paths.name(path)
    return holder if alone else path


def _cause(error: RuleError) -> str:
    state = "is not at hand" if error.unavailable else "cannot be read"
    return f"this version {state}: {words.clause(error.cause).rstrip('.')}"


def _release(item: Item) -> None:
    """An item and what was read from it refer to each other, so neither would be freed soon."""
    item.release()
    if isinstance(item, TablePart):
        item.file.release()
