"""The changed data itself, for a report that shows more than a changeset stores.

A preview is read from the snapshots while the report is made, and is kept nowhere else.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.rules import Context, Rule
from binoc_vcs.sdk.values import Pair

Action = Literal["add", "remove", "modify", "identical"]


class Allowance(NamedTuple):
    """How much of a table a preview may hold."""

    rows: int
    characters: int | None = None


@frozen
class Column:
    name: str
    action: Action = "identical"
    """Whether the column was added or removed, or is in both versions."""
    former_name: str | None = None
    in_row_name: bool = False
    """Whether it is part of the key or the label, which a row's name shows."""


class Described(NamedTuple):
    """A cell that is not text, such as a null or some bytes."""

    text: str
    """The cell as `extract` gives it."""
    description: str


Value = str | Described | None
"""None is a cell that is missing."""


class NestedEdit(NamedTuple):
    """One difference inside a nested cell. A version is None where the value is not there."""

    path: str
    old: Value
    new: Value


class CellEdit(NamedTuple):
    old: Value
    patterns: Sequence[str] = ()
    """What kinds of change this is, in a few words each."""
    nested: Sequence[NestedEdit] = ()


class ChangedRow(NamedTuple):
    action: Action
    name: str
    cells: Sequence[Value]
    """The newest version of each cell."""
    edits: Mapping[int, CellEdit]
    """The cells that changed, by column."""


@frozen
class TablePreview:
    columns: Sequence[Column]
    rows: Sequence[ChangedRow]
    """In the new table's order, with each removed row where it used to be.

    If columns came or went, rows that are otherwise "identical" are among them.
    """
    added: int
    removed: int
    """These two count the whole table, however few rows are held."""
    naming: Sequence[str] = ()
    """The fields of the label and the key, from which rows have their names."""


class Thumbnail(NamedTuple):
    media_type: str
    data: bytes
    width: int
    height: int


@frozen
class ImagePreview:
    before: Thumbnail | None
    after: Thumbnail | None


class NoPreview(Enum):
    """Why a node's data is not shown."""

    WITHHELD = auto()
    """`history.values` forbids it."""
    NOT_AT_HAND = auto()
    UNREADABLE = auto()
    DIFFERS = auto()
    """The data or the config is no longer that of the changeset."""
    NO_ROOM = auto()
    """The report is too long to hold it."""
    NOT_OFFERED = auto()
    """The rule that explained the node has no preview of it."""


Tables = Mapping[str, TablePreview]
"""By their names in `details.tables`. A node's one table, that of `details.table`, has no name."""
Preview = Tables | ImagePreview | NoPreview
Request = tuple[DiffNode, Allowance]


@runtime_checkable
class Previewer(Rule, Protocol):
    def preview(
        self, pair: Pair, allowance: Allowance, context: Context
    ) -> Tables | ImagePreview | None:
        """Of a writer. It is asked only where the pair's values may be shown."""


class Revision(NamedTuple):
    date: str
    author: str
    subject: str


class Extraction(NamedTuple):
    """How `git binoc extract` reaches the data of a changeset."""

    source: str = "CHANGESET.json"
    options: Sequence[str] = ()
    preparation: Sequence[str] = ()
    """The command that writes the source, if that is a changeset file."""


class Origin(Protocol):
    """Where the changesets of a report came from."""

    @property
    def repository(self) -> str:
        """The repository's name, or "" outside one."""

    def extraction(self, changeset: Changeset) -> Extraction: ...

    def revision(self, commit: str) -> Revision | None: ...

    def previews(self, changeset: Changeset, requests: Sequence[Request]) -> Sequence[Preview]:
        """One for each request, in order."""


def fair_shares(wants: Sequence[int], total: int) -> list[int]:
    """Divide a total evenly, and pass on what the modest do not want."""
    shares = list(wants)
    for done, n in enumerate(sorted(range(len(wants)), key=wants.__getitem__)):
        shares[n] = min(wants[n], total // (len(wants) - done))
        total -= shares[n]
    return shares
