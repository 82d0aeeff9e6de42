"""The artifacts that every format is read into."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

from binoc_vcs.changeset.model import Diagnostic
from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.definitions import Constraint, Formulas
from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.rules import Context
from binoc_vcs.sdk.values import Node

if TYPE_CHECKING:
    import polars
    from numpy.typing import NDArray

TABLE = "binoc.table.v1"
"""The value is a `Table`."""
COLLECTION = "binoc.collection.v1"
"""The parts are `TablePart`s; the value names the kind of file, such as "workbook"."""
DOCUMENT = "binoc.document.v1"
"""The value is a tree of dicts, lists, strings, numbers, booleans and None."""

Cell: TypeAlias = str | None
"""Exact text. None is a missing cell, which differs from an empty one."""
Batch: TypeAlias = "Sequence[Sequence[Cell]] | polars.DataFrame"
NULL = "\0null"
"""The cell for an explicit null, in formats where a field can also be absent."""
_BYTES = re.compile(r"⟦(\d+) bytes?⟧ ((?:sha256:)?[0-9a-f]*)")
_MAX_HEX = 256
"""More bytes than this are stood for by their hash."""
NO_HEADER = Diagnostic(
    "suggestion",
    "binoc.no_header_assumed",
    "Took the first row for data, not a header; parse.header settles it",
)


@runtime_checkable
class Picker(Protocol):
    """A table's reader that, after one whole pass, can skip to the rows that are wanted."""

    def pick(self, ascending: NDArray[Any]) -> Iterable[Batch]: ...


@runtime_checkable
class Zoned(Protocol):
    """A table's reader that spells timestamps in their columns' time zones."""

    @property
    def zones(self) -> Mapping[str, str]:
        """The time zone of each column that has one."""

    def in_utc(self) -> Callable[[], Iterable[Batch]]:
        """A reader of the same rows, which spells every such timestamp in UTC."""


@dataclass(frozen=True, kw_only=True)
class Table:
    """A header and a reader of rows that can be started again."""

    columns: Sequence[str]
    read: Callable[[], Iterable[Batch]]
    """Yields lists of rows, or data frames of strings. Rows may be shorter or longer."""
    format: str
    """The format's name as users know it, such as "CSV"."""
    large: bool = False
    """Too large to hold as Python objects."""
    partial: bool = False
    """Whether it has more rows than are read, which are the same in both versions."""
    rows_elsewhere: int = 0
    """How many of those were counted. A total includes them."""
    key: Sequence[str] = ()
    """The format's own primary key."""
    types: Mapping[str, str] = field(default_factory=dict)
    """The type of each column that has one. The cells of a nested type hold JSON."""
    form: Mapping[str, str] = field(default_factory=dict)
    """How the table is written down, by aspect: {"encoding": "UTF-8"}."""
    about: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else the file says, such as the fields around a list. Compared as a document."""
    about_columns: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Likewise for each column: its label, its unit."""
    constraints: Sequence[Constraint] = ()
    formulas: Formulas | None = None
    ordered_columns: bool = True
    """False where the order of fields means nothing, as in JSON."""
    guesses: Sequence[Diagnostic] = ()
    """What the reader assumed."""
    header_in_doubt: bool = False
    """`columns` came from the first row, and nothing shows that this row is not data.

    The names may then be values, so they must not be written where values may not be shown.
    """
    type_digest: Callable[[], object] | None = None
    """Gives a value that stands for the types of all cells, where text does not tell 1 from "1".

    A reader that gives one vouches that the file holds nothing else that is left unread.
    """


class TablePart(Item):
    """One table inside a file, such as a sheet. It has no bytes of its own."""

    kind = "part"

    def __init__(self, name: str, file: Item) -> None:
        super().__init__(name)
        self.file = file

    def table(self, node: Node, context: Context) -> Table:
        raise NotImplementedError


def column_names(header: Iterable[Cell]) -> list[str]:
    """Name an unnamed column `column_N`, from 1, and the second `x` `x_2`."""
    given = [name if name and name.strip() else "" for name in header]
    reserved, names = set(given), dict[str, None]()
    for position, name in enumerate(given):
        base = unique = name or placeholder(position)
        number = 1
        while unique in names or (unique != name and unique in reserved):
            number += 1
            unique = f"{base}_{number}"
        names[unique] = None
    return list(names)


def text(cell: Cell) -> str:
    """A cell as CSV can hold it: a geometry as GeoJSON, and bytes in hex or by their hash."""
    if cell is None or cell == NULL:
        return ""
    if geometry.is_stored(cell):
        return geometry.text(cell)
    return found[2] if (found := _BYTES.fullmatch(cell)) else cell


def bytes_cell(data: bytes | memoryview) -> str:
    """The cell for bytes, also within a nested value. Its start sets it apart from text."""
    short = len(data) <= _MAX_HEX
    content = data.hex() if short else f"sha256:{hashlib.sha256(data).hexdigest()}"
    return f"⟦{len(data)} byte{'' if len(data) == 1 else 's'}⟧ {content}"


def byte_count(cell: Cell) -> int | None:
    """How many bytes a cell stands for, or None if it is text."""
    return int(found[1]) if cell and (found := _BYTES.fullmatch(cell)) else None


def placeholder(position: int) -> str:
    return f"column_{position + 1}"
