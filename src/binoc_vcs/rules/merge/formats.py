"""What a format must offer for its files to be merged."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from binoc_vcs.rules.merge.text import Lines, RecordText
from binoc_vcs.sdk import Item
from binoc_vcs.sdk.data import Table
from binoc_vcs.tables.merge.columns import Columns


class Format(Protocol):
    """The three versions of one file. They are read when this is made."""

    @property
    def tables(self) -> Sequence[Table]: ...

    @property
    def has_header(self) -> bool:
        """Whether the first record of each `RecordText` names the columns."""

    def lines(self, version: int) -> Lines: ...

    def cut(self, version: int, lines: Lines, rows: int) -> RecordText:
        """Find the records of a version, whose table has so many `rows`."""

    def can_copy(self, version: int, columns: Columns) -> bool:
        """Whether the records of a version are written as those of the merge are."""

    def compose(
        self, bodies: Sequence[bytes | None], sources: Sequence[int], columns: Columns
    ) -> bytes:
        """A record with each cell from its source, given the record in each version that has it."""

    def read_back(self, item: Item, above: bytes) -> Table:
        """Read a merge, in which `above` comes before the first record."""

    def changes(self, side: int) -> list[str]:
        """The aspects of the format in which a side writes the file otherwise than the base."""
