"""The limits that keep a small file from taking all the memory, and the refusals that name them."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from typing import IO, AnyStr, NamedTuple

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk import words
from binoc_vcs.sdk.items import Item, OverCapacityError, chunks

_MB = 1_000_000
_START = 1 << 16
"""A line that runs past so many bytes of a file is one of its first."""


class Footprint(NamedTuple):
    """About how many bytes of memory a format takes when it is read whole."""

    per_byte: int
    per_value: int = 0
    marks: Sequence[bytes] = ()
    """Characters of which there is about one for each value."""


@frozen
class Capacity:
    """The `dataset.capacity` section of the config. Each limit is on one version of one file."""

    max_columns: int = 100_000
    max_row_bytes: int = 64 * _MB
    max_memory_bytes: int = 1500 * _MB
    max_sheet_cells: int = 100_000_000

    def check_columns(self, count: int) -> None:
        if count > self.max_columns:
            raise _refusal(f"it has over {words.count(self.max_columns, 'column')}", "max_columns")

    def check_row(self, length: int) -> None:
        """A row may span lines, and no cell is longer than its row."""
        if length > self.max_row_bytes:
            cause = f"a line, a cell or a record is longer than {words.size(self.max_row_bytes)}"
            raise _refusal(cause, "max_row_bytes")

    def check_memory(self, estimate: int) -> None:
        if estimate > self.max_memory_bytes:
            limit = words.size(self.max_memory_bytes)
            cause = f"it is read whole, and is estimated to need over {limit} of memory"
            raise _refusal(cause, "max_memory_bytes")

    def check_sheet(self, cells: int) -> None:
        if cells > self.max_sheet_cells:
            cause = f"a sheet spans over {words.count(self.max_sheet_cells, 'cell')}"
            raise _refusal(cause, "max_sheet_cells")

    def check_whole(self, item: Item, footprint: Footprint) -> None:
        """Refuse a file that is about to be read whole, having read no more than shows why."""
        size, estimate = item.size(), 0
        if size is not None:
            self.check_memory(size * footprint.per_byte)
            if size * (footprint.per_byte + footprint.per_value) <= self.max_memory_bytes:
                return
        for chunk in chunks(item):
            values = sum(map(chunk.count, footprint.marks))
            estimate += len(chunk) * footprint.per_byte + values * footprint.per_value
            self.check_memory(estimate)

    def check_start(self, item: Item) -> None:
        """Refuse compressed text whose first lines are too long, before all of it is inflated."""
        if item.size() is None:
            with io.TextIOWrapper(item.open(), "latin-1", newline="") as stream:
                stream.read(_START)
                self.line(stream)

    def line(self, stream: IO[AnyStr]) -> AnyStr:
        """The next line. Of one that is too long, no more is read than shows that."""
        line = stream.readline(self.max_row_bytes + 1)
        self.check_row(len(line))
        return line

    def lines(self, stream: IO[AnyStr]) -> Iterator[AnyStr]:
        while line := self.line(stream):
            yield line


DEFAULT = Capacity()


def _refusal(cause: str, key: str) -> OverCapacityError:
    return OverCapacityError(f"{cause}. Raise dataset.capacity.{key}")
