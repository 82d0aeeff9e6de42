"""A text as lines. Only a hash of each line is held, so any size will do."""

from __future__ import annotations

import hashlib
from array import array
from collections.abc import Iterator
from typing import TYPE_CHECKING

from binoc_vcs.frozen import frozen
from binoc_vcs.rules import decoding
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.sdk import Item

if TYPE_CHECKING:
    from binoc_vcs.tables.read.cells import Indexes

_PIECE = 1 << 20
Gap = tuple[int, int, int, int]


@frozen
class Text:
    item: Item
    encoding: Encoding

    def lines(self) -> Iterator[str]:
        with self.encoding.open(self.item) as stream:
            yield from stream

    def ink(self) -> bytes:
        """A hash of everything but whitespace."""
        digest = hashlib.sha256()
        with self.encoding.open(self.item) as stream:
            while chunk := stream.read(_PIECE):
                digest.update(chunk.encode().translate(None, b" \t\r\n"))
        return digest.digest()

    def scan(self) -> tuple[array[int], dict[str, str]]:
        """A hash of each line without its end, and the form."""
        hashes, carried, last = array("q"), "", ""
        crlf = cr = lf = 0
        with self.encoding.open(self.item) as stream:
            while chunk := stream.read(_PIECE):
                while chunk.endswith("\r") and (more := stream.read(1)):
                    chunk += more
                crlf += chunk.count("\r\n")
                cr += chunk.count("\r")
                lf += chunk.count("\n")
                lines = chunk.replace("\r\n", "\n").replace("\r", "\n").split("\n")
                lines[0] = _folded(carried + lines[0])  # only this one can be longer than a piece
                carried, last = lines.pop(), chunk[-1]
                hashes.extend(map(hash, lines))
        if carried:
            hashes.append(hash(carried))
        ending = {"final-newline": "present" if last in "\r\n" else "absent"}
        return hashes, self.encoding.form | decoding.line_ending(crlf, cr, lf) | ending


def _folded(line: str) -> str:
    """Stand a hash in for each whole piece of a vast line, alike however the line was read."""
    while len(line) > _PIECE:
        line = str(hash(line[:_PIECE])) + line[_PIECE:]
    return line


def align(old: array[int], new: array[int]) -> Indexes:
    import numpy as np

    from binoc_vcs.tables import sequences

    return sequences.align(np.frombuffer(old, np.uint64), np.frombuffer(new, np.uint64))


def gaps(partner: Indexes, count: int) -> Iterator[Gap]:
    from binoc_vcs.tables import joins, sequences

    return sequences.gaps(*joins.pairs(partner), len(partner), count)


def pick(text: Text, numbers: set[int | None]) -> dict[int | None, str]:
    """Some lines by number, each cut to one piece."""
    found: dict[int | None, str] = {}
    number, wanted = 0, numbers - {None}
    with text.encoding.open(text.item) as stream:
        while len(found) < len(wanted) and (piece := stream.readline(_PIECE)):
            if number in wanted:
                found.setdefault(number, piece.rstrip("\r\n"))
            number += piece.endswith(("\n", "\r"))
    return found
