"""A SQLite database as a collection, with a table for each of its tables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from operator import call
from threading import Lock
from typing import TYPE_CHECKING, Any

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.geo import geopackage, layers
from binoc_vcs.rules.parse import typed
from binoc_vcs.rules.parse.sqlite import connection
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Item,
    Node,
    UnreadableError,
    UnsupportedError,
)
from binoc_vcs.sdk.data import COLLECTION, Table, TablePart, column_names
from binoc_vcs.sdk.items import IN_MEMORY, reading

if TYPE_CHECKING:
    import sqlite3

_MAGIC = b"SQLite format 3\0"
_SMALLEST_PAGE = 512
_RANDOM = 190
"""Random bytes take about 220 different values in the smallest page, and others far fewer."""
_BATCH_ROWS = 20_000
_FETCHING = Lock()
"""sqlite3 frees the GIL for each row, so two threads that fetch at once take four times as long."""
_OBJECTS = r"SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite\_%' ESCAPE '\'"
_SETTINGS = ("user_version", "application_id")
_CONVERTS = re.compile(r"INT|CHAR|CLOB|TEXT|^(?!.*BLOB|ANY$)")
"""A column of such a type converts what it is given, so that it never holds both 1 and "1"."""


@frozen
class Database:
    """The value of the collection. As text it names the kind of file, as the artifact asks."""

    objects: dict[str, tuple[str, ...]]
    """The SQL of each index, view, trigger and virtual table, as tokens."""
    settings: dict[str, int]
    """The numbers that a program may keep in the file's header."""

    def __str__(self) -> str:
        return "database"


class DatabaseTable(TablePart):
    def table(self, node: Node, context: Context) -> Table:
        from binoc_vcs.rules.parse.sqlite import sql

        with connection.connected(self.file) as database:
            query = "SELECT name, type, pk FROM pragma_table_xinfo(?)"
            columns = database.execute(query, (self.name,)).fetchall()
            query = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name = ?"
            [(definition,)] = database.execute(query, (self.name,))
            about = geopackage.about(database, self.name)
        names = [name for name, _, _ in columns]
        types = {name: _type_name(kind) for name, kind, _ in columns}
        mixed = [f"typeof({_quoted(name)})" for name in names if not _CONVERTS.search(types[name])]
        shaped = layers.described_columns(about)
        types |= {name: f"geometry({types[name]})" for name in names if name in shaped}
        spellers = [geopackage.cell if name in shaped else typed.cell for name in names]
        key = [name for name, _, place in sorted(columns, key=lambda c: c[2]) if place]
        return Table(
            columns=column_names(names),
            read=lambda: (
                [list(map(call, spellers, row)) for row in rows]
                for rows in self._select(list(map(_quoted, names)))
            ),
            format="GeoPackage" if shaped else "SQLite",
            large=self.file.local_path().stat().st_size > IN_MEMORY,
            key=() if shaped else key,  # programs number a layer's features anew as they write it
            types=types,
            about=about,
            constraints=sql.constraints(definition, names),
            type_digest=lambda: typed.digest(map(str, self._select(mixed) if mixed else ())),
        )

    def _select(self, expressions: Sequence[str]) -> Iterator[list[Any]]:
        with reading(self), connection.connected(self.file) as database:
            # NOT INDEXED keeps a new index from changing the order of the rows.
            query = f"SELECT {', '.join(expressions)} FROM {_quoted(self.name)} NOT INDEXED"
            cursor = database.execute(query)
            yield from iter(partial(_next_rows, cursor), [])


class Sqlite:
    descriptor = Descriptor(
        name="binoc.parse.sqlite",
        suffixes=(".sqlite", ".sqlite3", ".db", ".db3", ".gpkg"),
        formats=(COLLECTION,),
        opens=True,
        sidecars=connection.JOURNALS,
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        from binoc_vcs.rules.parse.sqlite import sql

        with node.item.open() as stream:
            start = stream.read(_SMALLEST_PAGE)
        if start and not start.startswith(_MAGIC):
            if node.item.name.lower().endswith(".db"):  # many programs use this ending
                return None
            raise _not_a_database(node.item, start)
        file = connection.with_journals(node.item)
        connection.verify(file)
        with connection.connected(file) as database:
            objects = geopackage.without_upkeep(database, database.execute(_OBJECTS).fetchall())
            settings = {n: database.execute(f"PRAGMA {n}").fetchone()[0] for n in _SETTINGS}
            if geopackage.is_one(database):  # there they only give the version of the standard
                settings = dict.fromkeys(settings, 0)
        tables, others = [], {}
        for kind, name, definition in objects:
            if str(definition).upper().startswith("CREATE TABLE"):
                tables.append(DatabaseTable(name, file))
            else:
                others[f"{kind} {name}"] = sql.normalised(str(definition))
        return Artifact(COLLECTION, self.descriptor.name, Database(others, settings), parts=tables)


def _next_rows(cursor: sqlite3.Cursor) -> list[Any]:
    with _FETCHING:
        return cursor.fetchmany(_BATCH_ROWS)


def _not_a_database(item: Item, start: bytes) -> UnreadableError:
    if item.local_path().stat().st_size % _SMALLEST_PAGE == 0 and len(set(start)) > _RANDOM:
        return UnsupportedError("it looks encrypted, as by SQLCipher")
    if item.sidecars and len(start) < _SMALLEST_PAGE:  # a pointer is followed only if it changed
        return UnreadableError("its journal changed, but the database is not kept beside it")
    return DamagedError("it is not a SQLite database")


def _type_name(declared: str) -> str:
    """Older versions of SQLite take the first words of a generated column's clause for its type."""
    return " ".join(declared.upper().split()).removesuffix("GENERATED ALWAYS").strip() or "ANY"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
