"""Read a large delimited file in blocks: polars for regular ones, `Splitter` for the rest.

polars misreads ragged rows, blank lines and stray quotes in silence, so it only sees blocks
that have been checked to hold none.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.parse import strict
from binoc_vcs.rules.parse.dialect import Splitter
from binoc_vcs.sdk import Item
from binoc_vcs.sdk.data.artifacts import Batch
from binoc_vcs.sdk.data.capacity import Capacity
from binoc_vcs.sdk.items import reading

BLOCK = 4 << 20
_FEW = 0.25
"""Up to this share of a block's rows, cutting them out costs less than parsing the block."""
_MAX_CELL_LINES = 1000
"""A quote that stays open for more lines than this is taken for a stray one."""
_QUOTE = ord('"')


class Span(NamedTuple):
    """Where a block lies in the file, and whether polars may parse it."""

    start: int
    end: int
    rows: int
    regular: bool


@dataclass
class BlockReader:
    """Reads a table's rows block by block. Implements `Picker`."""

    item: Item
    encoding: Encoding
    delimiter: str
    skip: int
    """The number of records before the data."""
    width: int
    capacity: Capacity
    spans: list[Span] | None = None
    """What the first whole pass found, which spares later ones the checks."""

    def __call__(self) -> Iterator[Batch]:
        with reading(self.item), self.item.local_path().open("rb") as stream:
            if self.spans is None:
                yield from self._first_pass(stream)
            else:
                yield from (self._reread(stream, span) for span in self.spans)

    def pick(self, ascending: NDArray[Any]) -> Iterator[Batch]:
        """Cut the wanted records out of regular blocks, and parse only those."""
        spans, records, size = self.spans or [], list[bytes](), 0
        firsts = np.cumsum([0, *(span.rows for span in spans)])
        edges = np.searchsorted(ascending, firsts.astype(ascending.dtype))
        with self.item.local_path().open("rb") as stream:
            for number in np.flatnonzero(np.diff(edges)):
                span = spans[number]
                wanted = ascending[edges[number] : edges[number + 1]] - firsts[number]
                sparse = span.regular and len(wanted) < _FEW * span.rows
                if records and (not sparse or size > BLOCK):
                    yield self._parse(b"".join(records))
                    records, size = [], 0
                if sparse:
                    records.append(strict.cut_out(self._block(stream, span), wanted, span.rows))
                    size += len(records[-1])
                elif len(wanted) == span.rows:
                    yield self._reread(stream, span)
                else:
                    batch = self._reread(stream, span)
                    yield [batch[n] for n in wanted] if isinstance(batch, list) else batch[wanted]
        if records:
            yield self._parse(b"".join(records))

    def _first_pass(self, stream: IO[bytes]) -> Iterator[Batch]:
        stream.seek(start := len(self.encoding.bom))
        batch: Batch = self._irregular(stream, 0, self.skip)
        spans = []
        while True:
            spans.append(Span(start, stream.tell(), len(batch), not isinstance(batch, list)))
            yield batch
            start = stream.tell()
            if not (block := _whole_records(stream, self.capacity)):
                break
            if (frame := self._checked(self._normalised(block))) is None:
                stream.seek(start)
            batch = self._irregular(stream, start + len(block), 0) if frame is None else frame
        self.spans = spans

    def _reread(self, stream: IO[bytes], span: Span) -> list[list[str]] | pl.DataFrame:
        if span.regular:
            return self._parse(self._block(stream, span))
        stream.seek(span.start)
        first = self.spans and span is self.spans[0]
        return self._irregular(stream, span.end, self.skip if first else 0)

    def _block(self, stream: IO[bytes], span: Span) -> bytes:
        stream.seek(span.start)
        return self._normalised(stream.read(span.end - span.start))

    def _normalised(self, block: bytes) -> bytes:
        if self.encoding.name not in ("ASCII", "UTF-8"):
            block = self._decode(block).encode()
        return block if block.endswith(b"\n") else block + b"\n"

    def _checked(self, block: bytes) -> pl.DataFrame | None:
        rows = strict.count_rows(block, ord(self.delimiter), self.width)
        try:
            frame = self._parse(block) if rows else None
        except pl.exceptions.PolarsError:
            return None
        return frame if frame is not None and len(frame) == rows else None

    def _parse(self, block: bytes) -> pl.DataFrame:
        # A header of our own keeps polars from taking the first bytes for a BOM or a zlib stream.
        names = [f"c{n}" for n in range(self.width)]
        return pl.read_csv(
            self.delimiter.join(names).encode() + b"\n" + block,
            separator=self.delimiter,
            schema=dict.fromkeys(names, pl.String),
            empty_string_is_null=False,
            truncate_ragged_lines=False,
        )

    def _irregular(self, stream: IO[bytes], end: int, skip: int) -> list[list[str]]:
        """Skip records, then read on to the first record boundary at or after `end`."""
        waiting: deque[bytes] = deque()

        def lines() -> Iterator[str]:
            for line in self.capacity.lines(stream):
                waiting.extend(line.splitlines(keepends=True))  # a lone CR ends a line too
                while waiting:
                    yield self._decode(waiting.popleft())

        splitter = Splitter(lines(), self.delimiter, self.capacity)
        records, rows = iter(splitter), []
        deque(islice(records, skip), maxlen=0)
        while waiting or splitter.pending or stream.tell() < end:
            if (row := next(records, None)) is None:
                break
            if row:
                self.capacity.check_columns(len(row))
                rows.append(row)
        return rows

    def _decode(self, data: bytes) -> str:
        return data.decode(self.encoding.codec, self.encoding.errors)


def _whole_records(stream: IO[bytes], capacity: Capacity) -> bytes:
    """A block that ends at a line end, and outside quotes if one can be found nearby."""
    furthest = stream.tell() + BLOCK + capacity.max_row_bytes
    parts = [stream.read(BLOCK), capacity.line(stream)]
    quotes = sum(int(np.count_nonzero(np.frombuffer(part, np.uint8) == _QUOTE)) for part in parts)
    while quotes % 2 and len(parts) < _MAX_CELL_LINES and (line := capacity.line(stream)):
        parts.append(line)
        quotes += line.count(b'"')
        if stream.tell() > furthest:
            break
    return b"".join(parts)
