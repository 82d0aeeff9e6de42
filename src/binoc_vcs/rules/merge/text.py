"""One version of a file, cut into records whose bytes can be copied."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from binoc_vcs.rules import decoding
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.sdk.data.merging import Doubt
from binoc_vcs.tables.read.cells import Indexes, Mask, Pairs

_NAMED_ENDS = {"CRLF": b"\r\n", "LF": b"\n", "CR": b"\r"}
LINE_END = re.compile(rb"\r\n|\n|\r")
_CHUNK = 1 << 22
_CR, _LF = b"\r\n"


class Record(NamedTuple):
    blank_lines: bytes
    """Those just above it."""
    body: bytes
    line_end: bytes


class Lines:
    """A file as UTF-8 without a BOM, and with a line end after its last line too.

    Bytes of a UTF-8 file that are not valid stay as they are.
    """

    def __init__(self, content: bytes, encoding: Encoding) -> None:
        self.encoding = encoding
        data = content.removeprefix(encoding.bom)
        if encoding.codec != "utf-8":
            text = data.decode(encoding.codec, encoding.errors)
            if encoding.encode(text) != data:
                raise Doubt(f"its bytes cannot be written again in {encoding.name}")
            data = text.encode()
        self.final_line_end = data.endswith((b"\n", b"\r"))
        first = LINE_END.search(data)
        self.usual_end = first[0] if first else None
        self.data = data if self.final_line_end or not data else data + (self.usual_end or b"\n")

    @cached_property
    def edges(self) -> Indexes:
        """Where each line starts, and where the last one ends."""
        ends = self.find(_LF)
        if b"\r" in self.data:
            returns = self.find(_CR)
            lone = np.frombuffer(self.data, np.uint8).take(returns + 1, mode="clip") != _LF
            ends = np.sort(np.append(ends, returns[lone]))
        return np.append(0, ends + 1)

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __getitem__(self, line: int) -> bytes:
        return self.data[self.edges[line] : self.edges[line + 1]]

    def find(self, byte: int) -> Indexes:
        data = np.frombuffer(self.data, np.uint8)
        starts = range(0, len(data) + 1, _CHUNK)
        return np.concatenate([np.flatnonzero(data[n : n + _CHUNK] == byte) + n for n in starts])


class RecordText:
    """`records` has the first line of each record, and the line after its last."""

    def __init__(self, lines: Lines, records: Pairs, start: int) -> None:
        """`start` is the line at which the first record's blank lines start."""
        self.data = lines.data
        self.bodies = lines.edges[records[0]]
        self.edges = lines.edges[np.append(start, records[1])]
        """Where each record starts with its blank lines, and where the last one ends."""

    def __getitem__(self, row: int) -> Record:
        start, body, end = self.edges[row], self.bodies[row], self.edges[row + 1]
        cut = end - (2 if self.data[end - 2 : end] == b"\r\n" else 1)
        return Record(self.data[start:body], self.data[body:cut], self.data[cut:end])

    def run(self, first: int, count: int) -> memoryview:
        return memoryview(self.data)[self.edges[first] : self.edges[first + count]]

    def same(self, rows: Indexes, other: RecordText, others: Indexes) -> Mask:
        """Which of some records have the very bytes of some in another text."""
        found: Mask = np.diff(self.edges)[rows] == np.diff(other.edges)[others]
        pairs = np.flatnonzero(found)
        rows, others = rows[pairs], others[pairs]

        def equal(first: int, count: int) -> bool:
            return self.data.startswith(other.run(others[first], count), self.edges[rows[first]])

        breaks = (np.diff(rows) != 1) | (np.diff(others) != 1)
        for first, count in runs(breaks) if len(pairs) else ():
            if not equal(first, count):
                found[pairs[first : first + count]] = [equal(first + n, 1) for n in range(count)]
        return found

    @property
    def above(self) -> bytes:
        return self.data[: self.edges[0]]

    @property
    def below(self) -> bytes:
        """The blank lines after the last record."""
        return self.data[self.edges[-1] :]

    @cached_property
    def line_end(self) -> bytes | None:
        """The one that all the records have, if there is one."""
        data = np.frombuffer(self.data, np.uint8)
        last, before = data[self.edges[1:] - 1], data[self.edges[1:] - 2]
        crlf = int(np.count_nonzero((last == _LF) & (before == _CR)))
        cr, lf = (int(np.count_nonzero(last == byte)) for byte in (_CR, _LF))
        return _NAMED_ENDS.get(decoding.line_ending(crlf, cr + crlf, lf).get("line-ending", ""))


def runs(breaks: Mask) -> Iterator[tuple[int, int]]:
    """The start and length of each run, given whether there is a break after each element."""
    starts = np.append(0, np.flatnonzero(breaks) + 1)
    return zip(starts.tolist(), np.diff(starts, append=len(breaks) + 1).tolist(), strict=True)
