"""What `log` and `blame` are asked, and what they find.

`fields` gives a record as JSON, CSV and Python have it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntFlag
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from binoc_vcs.frozen import frozen
from binoc_vcs.git.revisions import Commit
from binoc_vcs.sdk.data.artifacts import NULL, Cell, text

if TYPE_CHECKING:
    from binoc_vcs.tables.naming import RowName

Progress = Callable[[int, int], None]
"""Is told how many commits have been passed, and how many there are."""
UNCOMMITTED = "0" * 40
"""The id of the working tree, as `git blame` gives it."""
_OF_COMMIT = "commit", "author", "date", "subject", "path"


@frozen
class Question:
    """What a user asks about."""

    path: str
    row: str | None = None
    columns: Sequence[str] = ()
    value: str | None = None
    key: Sequence[str] = ()

    @property
    def narrow(self) -> bool:
        """Whether it is about cells, and not about the table or its rows as wholes."""
        return self.row is not None or bool(self.columns) or self.value is not None


@frozen
class Remark:
    """What a reader must know beside the records, about one commit or about them all."""

    text: str
    commit: Commit | None = None
    warns: bool = True
    """Whether the records could mislead without it."""


class Caveat(IntFlag):
    """Why a finding is less than sure."""

    NONE = 0
    OLDER = 1
    """Nothing before the commit can be read, so the value may be older."""
    GAP = 2
    """The change may have been made in an unreadable version just before the commit."""
    GUESS = 4
    """On the way to the commit, the row was matched by likeness."""
    UNMATCHED = 8
    """The commit changed so much that its rows could not be matched with earlier ones."""
    IGNORED = 16
    """A later commit changed the value, and is listed in `blame.ignoreRevsFile`."""


@frozen
class TableRevision:
    """A commit that changed the table. The counts are None if that version could not be read."""

    FIELDS: ClassVar = (*_OF_COMMIT, "rows", "columns", "summary")
    commit: Commit
    path: str
    rows: int | None
    columns: int | None
    summary: str
    gap: bool = False

    def fields(self) -> dict[str, Any]:
        values = *_described(self.commit), self.path, self.rows, self.columns, self.summary
        return dict(zip(self.FIELDS, values, strict=True))


@dataclass
class Event:
    """A cell that changed, or a row that came or went."""

    FIELDS: ClassVar = (*_OF_COMMIT, "action", "row", "column", "old", "new")
    commit: Commit
    path: str
    action: Literal["add", "remove", "modify"]
    row: RowName
    column: str | None = None
    old: Cell = None
    new: Cell = None
    respelled: bool = False
    with_column: bool = False
    """Whether the value came or went because its whole column did."""
    restored: bool = False
    """Whether an added row was there before."""
    doubt: Caveat = Caveat.NONE
    since_removal: bool = False
    """Whether the old value is that of a restored row when it went."""

    def fields(self) -> dict[str, Any]:
        change = self.action, key_text(self.row), self.column, _value(self.old), _value(self.new)
        return dict(zip(self.FIELDS, (*_described(self.commit), self.path, *change), strict=True))


@frozen
class Blame:
    """The commit that last changed a cell or, without a `column`, a row."""

    FIELDS: ClassVar = ("row", "column", "value", "commit", "author", "date")
    commit: Commit
    row: RowName
    column: str | None
    value: Cell
    doubt: Caveat

    def fields(self) -> dict[str, Any]:
        values = key_text(self.row), self.column, _value(self.value), *_described(self.commit)[:3]
        return dict(zip(self.FIELDS, values, strict=True))


Record = TableRevision | Event | Blame


def uncommitted(parents: Sequence[str]) -> Commit:
    """The working tree, as a commit."""
    now = datetime.now().astimezone()
    day = now.date().isoformat()
    return Commit(UNCOMMITTED, "", tuple(parents), day, now.isoformat(), "Not Committed Yet", "")


def key_text(row: RowName) -> str:
    """A row as `--row` takes it."""
    return ",".join(row.key.values()) if row.key else f"row {row.number + 1}"


def short(commit: Commit) -> str:
    return commit.oid[:7]


def _described(commit: Commit) -> tuple[str, str, str, str]:
    return commit.oid, commit.author, commit.date, commit.subject


def _value(cell: Cell) -> str | None:
    return None if cell is None or cell == NULL else text(cell)
