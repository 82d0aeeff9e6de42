"""Read a large delimited file in blocks: polars for regular ones, `Splitter` for the rest.

polars misreads ragged rows, blank lines and stray quotes in silence, so it only sees blocks
that have been checked to hold none.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

import numpy as np
import polars as pl

from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.parse.dialect import Splitter
from binoc_vcs.sdk import Item
from binoc_vcs.sdk.data.artifacts import Batch

BLOCK = 2 << 20
_QUOTE, _CR, _LF = b'"\r\n'


@dataclass
class BlockReader:
    item: Item
    encoding: Encoding
    delimiter: str
    skip: int
    """Records before the data."""
    width: int
    regular: dict[int, int] = field(default_factory=dict)
    """The length of each regular block by its offset, which spares later passes the check."""

    def __call__(self) -> Iterator[Batch]:
        with self.item.local_path().open("rb") as stream:
            stream.seek(len(self.encoding.bom))
            yield self._irregular(stream, 0, self.skip)
            while True:
                start = stream.tell()
                known = start in self.regular
                block = stream.read(self.regular[start]) if known else _whole_records(stream)
                if not block:
                    return
                if (frame := self._frame(block, checked=known)) is not None:
                    self.regular[start] = len(block)
                    yield frame
                else:
                    stream.seek(start)
                    yield self._irregular(stream, start + len(block), 0)

    def _frame(self, block: bytes, *, checked: bool) -> pl.DataFrame | None:
        if self.encoding.name not in ("ASCII", "UTF-8"):
            block = self._decode(block).encode()
        if not block.endswith(b"\n"):
            block += b"\n"
        rows = None if checked else _count_regular_rows(block, ord(self.delimiter), self.width)
        if rows == 0:
            return None
        # A header of our own keeps polars from taking the first bytes for a BOM or a zlib stream.
        names = [f"c{n}" for n in range(self.width)]
        try:
            frame = pl.read_csv(
                self.delimiter.join(names).encode() + b"\n" + block,
                separator=self.delimiter,
                schema=dict.fromkeys(names, pl.String),
                empty_string_is_null=False,
                truncate_ragged_lines=False,
            )
        except pl.exceptions.PolarsError:
            return None
        return frame if rows in (None, len(frame)) else None

    def _irregular(self, stream: IO[bytes], end: int, skip: int) -> list[list[str]]:
        """Skip records, then read on to the first record boundary at or after `end`."""
        waiting: deque[bytes] = deque()

        def lines() -> Iterator[str]:
            for line in stream:
                waiting.extend(line.splitlines(keepends=True))  # a lone CR ends a line too
                while waiting:
                    yield self._decode(waiting.popleft())

        splitter = Splitter(lines(), self.delimiter)
        records, rows = iter(splitter), []
        deque(islice(records, skip), maxlen=0)
        while waiting or splitter.pending or stream.tell() < end:
            if (row := next(records, None)) is None:
                break
            if row:
                rows.append(row)
        return rows

    def _decode(self, data: bytes) -> str:
        return data.decode(self.encoding.codec, self.encoding.errors)


def _whole_records(stream: IO[bytes]) -> bytes:
    """A block that ends at a line end, and outside quotes if one can be found nearby."""
    parts = [stream.read(BLOCK), stream.readline()]
    quotes = sum(int(np.count_nonzero(np.frombuffer(part, np.uint8) == _QUOTE)) for part in parts)
    while quotes % 2 and len(parts) < 1000 and (line := stream.readline()):
        parts.append(line)
        quotes += line.count(b'"')
    return b"".join(parts)


def _count_regular_rows(block: bytes, delimiter: int, width: int) -> int:
    """The records in a block if it is strict RFC 4180 with enough fields in all, or else 0.

    A short row can hide here only behind a long one, and polars rejects those.
    """
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE) if b'"' in block else np.empty(0, np.int64)
    if len(quotes) % 2:
        return 0
    # The block ends with LF, so index -1 serves as the character before the first.
    before, after = data[quotes[::2] - 1], data[quotes[1::2] + 1]
    if not (
        np.isin(before, (delimiter, _LF, _QUOTE)).all()
        and np.isin(after, (delimiter, _CR, _LF, _QUOTE)).all()
    ):
        return 0
    lengths = quotes[1::2] - quotes[::2]
    quoted = data[
        np.repeat(quotes[::2] - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    ]

    def unquoted(character: int) -> int:
        return int(np.count_nonzero(data == character) - np.count_nonzero(quoted == character))

    rows = unquoted(_LF)
    if unquoted(delimiter) != rows * (width - 1):
        return 0
    if b"\r" in block:
        returns = np.flatnonzero(data == _CR)
        if np.any(data[returns + 1] != _LF):
            return 0
    if width == 1 and any(not line.strip() for line in block.splitlines()):
        return 0
    return rows
