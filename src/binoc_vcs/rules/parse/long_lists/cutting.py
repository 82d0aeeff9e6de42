"""Find the list of records in a JSON document, and cut its text into pieces of whole records.

Nothing here checks the text. A fault may mislead the cuts after it, but never one before it, so
the parser meets it in its piece just as it would in the whole document.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from binoc_vcs.sdk.data.capacity import DEFAULT, Capacity

BLOCK = 2 << 20
"""The characters that are read at a time."""
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|(\[)(?=\s*\{)|[][{}]', re.DOTALL)
_QUOTE = 2
_CODES = bytes({"[": 1, "{": 1, "]": 255, "}": 255, '"': _QUOTE}.get(chr(n), 0) for n in range(256))
"""As signed bytes: a bracket's step in depth, or the mark of a quote."""


class Piece(NamedTuple):
    """Some items of the list, as a JSON list in UTF-8 that starts with a spare empty object."""

    data: bytes
    lines_before: int
    """The line ends between the start of the list and this piece."""
    depth: int
    """How deeply its items nest."""
    unfinished: bool = False
    """Whether this is only the start of a long item, which a later piece has in full."""


def starts(text: str) -> Iterator[tuple[int, int]]:
    """The lists that start with an object and lie in no other list.

    Each is given by the place after its bracket, and by the number of objects around it.
    """
    opened: list[str] = []
    for token in _TOKEN.finditer(text):
        if token[1] and "[" not in opened:
            yield token.end(), len(opened)
        if token[0] in "[{":
            opened.append(token[0])
        elif token[0] in "]}":
            del opened[-1:]


class Cutter:
    """Gives the pieces of the list whose opening bracket was the last thing read from a stream."""

    def __init__(self, stream: IO[str], capacity: Capacity = DEFAULT) -> None:
        self._stream = stream
        self._capacity = capacity
        self.lines = 0
        self.beyond = ""
        """What was read past the end of the list."""

    def __iter__(self) -> Iterator[Piece]:
        data, was_cut = b",", True
        while more := self._stream.read(max(BLOCK, len(data))):
            self._capacity.check_row(len(data))  # the start of an item that has not ended yet
            data += more.encode()
            end, depth, is_last = _last_end(data)
            if is_last:
                self.beyond = data[end:].decode()
                yield self._piece(data[:end], depth)
                return
            if end:
                yield self._piece(data[:end] + b"]", depth)
            elif was_cut:  # a bracket may be missing, and then no cut would ever come
                yield Piece(b"[{}" + data, self.lines, depth, unfinished=True)
            data, was_cut = data[end:], bool(end)
        yield self._piece(data, 0)

    def _piece(self, data: bytes, depth: int) -> Piece:
        before, self.lines = self.lines, self.lines + data.count(b"\n")
        return Piece(b"[{}" + data, before, depth)


def _last_end(data: bytes) -> tuple[int, int, bool]:
    """Where the last whole object ends, or the list; the depth until there; and which it was."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    codes = np.frombuffer(data.translate(_CODES), np.int8)
    places = np.flatnonzero(codes != 0)
    quotes = codes[places] == _QUOTE
    brackets = places[~(np.logical_xor.accumulate(quotes) | quotes)]
    depths = np.cumsum(codes[brackets], dtype=np.int32)
    closing, ends = np.flatnonzero(depths < 0)[:1], np.flatnonzero(depths == 0)[-1:]
    for last in (*closing, *ends):
        return int(brackets[last]) + 1, int(depths[: last + 1].max()), bool(len(closing))
    return 0, 0, False
