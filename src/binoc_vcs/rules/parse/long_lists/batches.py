"""Parse the pieces of a list: by msgspec where it loses nothing, and else as a document is."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any, NamedTuple

import msgspec

from binoc_vcs.rules.parse import json_text
from binoc_vcs.rules.parse.long_lists.cutting import Piece
from binoc_vcs.sdk import DamagedError

_NEGATIVE_ZERO = re.compile(rb"-0[\s,\]}]")
_ESCAPED_COLONS = rb"\u003a", rb"\u003A"
_LONGEST_TOKEN = len(r"\ud800\udc00")
"""A text that stops within a token is refused at most so many characters before its end."""
_decode = msgspec.json.Decoder(float_hook=msgspec.Raw).decode
encoder = msgspec.json.Encoder(order="sorted", enc_hook=lambda number: msgspec.Raw(number.text))
"""Writes the values of either parser compactly, with each number as it was written."""


class ParsedItems(NamedTuple):
    items: list[Any]
    spelled: bytes
    """The items in one spelling, each after a comma."""


def parse(piece: Piece, line: int) -> ParsedItems:
    """`line` is the number of line ends before the list."""
    with contextlib.suppress(msgspec.DecodeError, RecursionError):  # NaN, for one, is refused
        items = _decode(piece.data)
        if _is_lossless(piece.data, spelled := encoder.encode(items)):
            return ParsedItems(items[1:], spelled[len("[{}") : -1])
    items = exactly(piece, line)
    return ParsedItems(items, encoder.encode([{}, *items])[len("[{}") : -1])


def parse_lines(lines: list[str], first: int) -> list[dict[str, Any]]:
    """The records on some lines of JSON Lines, the first of which has the number `first`."""
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        values = [_decode(line) for line in lines if not line.isspace()]
        if _is_lossless("".join([*lines, "\n"]).encode(), encoder.encode(values)):
            return list(map(json_text.as_record, values))
    return list(json_text.records_on(lines, first))


def exactly(piece: Piece, line: int) -> list[Any]:
    """The items as `documents.loads` gives them. An unfinished piece is only checked."""
    text = piece.data.decode()
    try:
        items: list[Any] = json_text.loads(text, lines_before=line + piece.lines_before)
    except DamagedError as error:
        if piece.unfinished and _is_at_the_end(error.__cause__):
            return []
        raise
    return items[1:]


def _is_lossless(given: bytes, spelled: bytes) -> bool:
    """msgspec reads -0 as 0, and keeps only the last of a repeated key, which costs a colon."""
    if _NEGATIVE_ZERO.search(given) or any(colon in given for colon in _ESCAPED_COLONS):
        return False
    return given.count(b":") == spelled.count(b":")


def _is_at_the_end(error: BaseException | None) -> bool:
    assert isinstance(error, json.JSONDecodeError)
    return error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - _LONGEST_TOKEN
