"""SQLite databases, a table per table."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from binoc_vcs.rules.parse import typed
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Item,
    Node,
)
from binoc_vcs.sdk.data import COLLECTION, Table, TablePart, column_names
from binoc_vcs.sdk.data.artifacts import Batch
from binoc_vcs.sdk.items import IN_MEMORY

if TYPE_CHECKING:
    import sqlite3

NAME = "binoc.parse.sqlite"
_BATCH = 20_000
_OBJECTS = r"SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite\_%' ESCAPE '\'"


@dataclass(frozen=True)
class Database:
    """The value of the collection. As text it names the kind of file, as the artifact asks."""

    objects: dict[str, str]
    """The SQL of each index, view, trigger and virtual table."""

    def __str__(self) -> str:
        return "database"


class DatabaseTable(TablePart):
    def table(self, node: Node, context: Context) -> Table:
        with _connected(self.file) as database:
            query = 'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?)'
            columns = database.execute(query, (self.name,)).fetchall()
            query = 'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)'
            foreign = {
                name: f"{table}({to or ''})"
                for name, table, to in database.execute(query, (self.name,))
            }
        names = [column[0] for column in columns]
        return Table(
            columns=column_names(names),
            read=lambda: self._rows(names),
            format="SQLite",
            large=self.file.local_path().stat().st_size > IN_MEMORY,
            key=[name for name, *_, place in sorted(columns, key=lambda c: c[4]) if place],
            types={name: kind.upper() or "ANY" for name, kind, *_ in columns},
            about_columns={
                name: {
                    "not null": bool(required),
                    "default": default,
                    "references": foreign.get(name),
                }
                for name, _, required, default, _ in columns
            },
        )

    def _rows(self, names: list[str]) -> Iterator[Batch]:
        with _connected(self.file) as database:
            # NOT INDEXED keeps a new index from changing the order of the rows.
            query = f"SELECT {', '.join(map(_quoted, names))} FROM {_quoted(self.name)} NOT INDEXED"
            cursor = database.execute(query)
            while rows := cursor.fetchmany(_BATCH):
                yield [list(map(typed.cell, row)) for row in rows]


class Sqlite:
    descriptor = Descriptor(
        name=NAME,
        suffixes=(".sqlite", ".sqlite3", ".db", ".db3", ".gpkg"),
        formats=(COLLECTION,),
        opens=True,
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        with node.item.open() as stream:
            start = stream.read(16)
        if start not in (b"SQLite format 3\0", b""):
            if node.item.name.lower().endswith(".db"):  # many programs use this ending
                return None
            raise DamagedError("it is not a SQLite database, or is encrypted")
        with _connected(node.item) as database:
            # SQLite reads the missing end of a page as zeros, and those as rows.
            [(page_size,)] = database.execute("PRAGMA page_size")
            if node.item.local_path().stat().st_size % page_size:
                raise DamagedError("the database is cut short")
            objects = database.execute(_OBJECTS).fetchall()
        stored = [name for kind, name, sql in objects if sql.upper().startswith("CREATE TABLE")]
        others = {
            f"{kind} {name}": " ".join(sql.split())
            for kind, name, sql in objects
            if name not in stored
        }
        tables = [DatabaseTable(name, node.item) for name in stored]
        return Artifact(COLLECTION, NAME, Database(others), parts=tables)


@contextmanager
def _connected(file: Item) -> Iterator[sqlite3.Connection]:
    import sqlite3

    address = f"{file.local_path().absolute().as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.text_factory = lambda data: data.decode("utf-8", "backslashreplace")
            yield database
    except sqlite3.Error as error:
        raise DamagedError(f"the database is damaged or cut short ({error})") from error


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
