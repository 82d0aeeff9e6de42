"""Check that a block of delimited text is strict RFC 4180, and find its records without parsing.

The places of each special character become a bit mask, so that one operation covers 64 bytes and
the cost does not depend on how much of the text is quoted.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

_Bits = NDArray[np.uint64]
"""A bit for each byte of a block. The first byte is the lowest bit of the first word."""
_WORD = 64
_QUOTE, _CR, _LF = b'"\r\n'


def count_rows(block: bytes, delimiter: int, width: int) -> int:
    """The records in a block that ends with LF, if it is strict and has enough fields, or else 0.

    A short row can hide here only behind a long one, which a parser notices.
    """
    quotes, returns, ends, delimiters = (_places(block, c) for c in (_QUOTE, _CR, _LF, delimiter))
    if (_after(returns) & ~ends).any():
        return 0
    if quotes.any():
        quoted, edges = _between(quotes), quotes | ends | delimiters
        opening, closing = quotes & quoted, quotes & ~quoted
        stray = opening & ~_after(edges, first=True) | _after(closing) & ~(edges | returns)
        if _count(quotes) % 2 or stray.any():
            return 0
        ends, delimiters = ends & ~quoted, delimiters & ~quoted
    rows = _count(ends)
    if width == 1 and any(not line.strip() for line in block.splitlines()):
        return 0
    return rows if _count(delimiters) == rows * (width - 1) else 0


def cut_out(block: bytes, wanted: NDArray[Any], rows: int) -> bytes:
    """Some records, by number, of a strict block that has so many `rows`."""
    ends = _places(block, _LF)
    if _count(ends) > rows:  # some lie inside quotes
        ends &= ~_between(_places(block, _QUOTE))
    previous, own = _nth(ends, np.stack([np.maximum(wanted, 1) - 1, wanted])) + 1
    spans = zip((previous * (wanted > 0)).tolist(), own.tolist(), strict=True)
    return b"".join([block[start:end] for start, end in spans])


def _nth(places: _Bits, numbers: NDArray[Any]) -> NDArray[Any]:
    """Where some of the places lie, given their numbers from 0."""
    totals = np.cumsum(np.bitwise_count(places), dtype=np.int64)
    holders = np.searchsorted(totals, numbers, "right")
    words = places[holders]
    earlier = numbers - totals[holders] + np.bitwise_count(words)
    for passed in range(earlier.max(initial=0)):
        words &= words - (earlier > passed)  # taking 1 off clears the lowest bit
    found: NDArray[Any] = holders * _WORD + np.bitwise_count(~words & words - 1)
    return found


def _places(block: bytes, character: int) -> _Bits:
    words = np.zeros(len(block) // _WORD + 1, "<u8")
    if character in block:
        packed = np.packbits(np.frombuffer(block, np.uint8) == character, bitorder="little")
        words.view(np.uint8)[: len(packed)] = packed
    return words


def _after(places: _Bits, *, first: bool = False) -> _Bits:
    """The places that follow these, and the block's `first` place if asked."""
    following = places << np.uint64(1)
    following[1:] |= places[:-1] >> (_WORD - 1)
    following[0] |= first
    return following


def _between(quotes: _Bits) -> _Bits:
    """The places with an odd number of quotes up to and including their own."""
    odd = quotes.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        odd ^= odd << shift
    odd[1:] ^= -np.bitwise_xor.accumulate(odd[:-1] >> (_WORD - 1))  # -1 flips a whole word
    return odd


def _count(places: _Bits) -> int:
    return int(np.bitwise_count(places).sum())
