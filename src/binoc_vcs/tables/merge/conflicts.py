"""What the two sides disagree on, as facts."""

from __future__ import annotations

from enum import Enum, auto

from binoc_vcs.frozen import frozen
from binoc_vcs.tables.merge.versions import ABSENT, OURS


class ConflictKind(Enum):
    CELL = auto()
    """One cell was given two values."""
    ROW_REMOVED = auto()
    """`side` removed a row that the other edited."""
    KEY_CHANGED = auto()
    """`side` seems to have given a row another key, and the other side touched it too."""
    COPIES_REMOVED = auto()
    """Each side removed another copy of a repeated row, so that none would be left."""
    ADDED_TWICE = auto()
    """Different rows were added under one key."""
    KEY_REPEATED = auto()
    """`side` gave a row a key that the other side gave to another row."""
    COLUMN_REMOVED = auto()
    """`side` removed a column that the other edited in this row, or renamed."""
    VALUE_DROPPED = auto()
    """A new row has a value in a column that `side` removed, or perhaps renamed."""
    COLUMN_RENAMED = auto()
    """A column was given two names."""
    ORDER = auto()
    """Some rows were put in two different orders."""
    ENCODING = auto()
    """A row cannot be written in the file's encoding."""


@frozen
class Conflict:
    cause: ConflictKind
    row: int = ABSENT
    """The row of the merge. A conflict of names or of order has none."""
    columns: tuple[str, ...] = ()
    """The names of the columns or nested fields that it is about."""
    side: int = OURS
