"""Merge delimited text: a changed cell is one field that is replaced within its line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.rules import decoding
from binoc_vcs.rules.merge.text import Lines, RecordText
from binoc_vcs.rules.parse import delimited, dialect
from binoc_vcs.rules.parse.delimited import DelimitedFile
from binoc_vcs.sdk import Item
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.merging import Doubt
from binoc_vcs.sdk.data.semantics import Parse
from binoc_vcs.sdk.items import reading
from binoc_vcs.tables.merge.columns import Columns
from binoc_vcs.tables.merge.versions import (
    ABSENT,
    BASE,
    BLANK,
    EITHER,
    OURS,
    SIDES,
    THEIRS,
    changed,
)
from binoc_vcs.tables.read import values
from binoc_vcs.tables.read.cells import Pairs
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import header_is_data

_QUOTE = ord('"')
_UNEVEN = "some cells"


@frozen
class _Dialect:
    delimiter: str
    quoting: str
    """As `dialect.describe` names it."""

    def spell(self, field: str) -> str:
        """A field of another dialect, as this one would write it."""
        value = dialect.unquoted(field)
        needed = any(c in value for c in (self.delimiter, '"', "\r", "\n"))
        wanted = {
            "all cells": True,
            "all text": bool(value) and not values.looks_numeric(value),
            _UNEVEN: value != field,
        }.get(self.quoting)
        return '"' + value.replace('"', '""') + '"' if needed or wanted else value


class DelimitedFormat:
    """Implements `Format`."""

    def __init__(self, items: Sequence[Item], parse: Parse) -> None:
        self.items = items
        self.files = _read(items, parse)
        if parse.header is None and (header := _header_of_all(self.files)) is not None:
            self.files = _read(items, replace(parse, header=header))
        self.tables = [file.table for file in self.files]
        self.has_header = self.files[OURS].has_header
        self.parse = replace(parse, header=self.has_header)

    def lines(self, version: int) -> Lines:
        return Lines(self.items[version].read(), self.files[version].encoding)

    def cut(self, version: int, lines: Lines, rows: int) -> RecordText:
        file = self.files[version]
        skip = file.skip - self.has_header if len(lines) else 0
        expected = rows + (self.has_header and bool(len(lines)))
        records = _records(lines, file.delimiter)
        start = [0, *(end for _, (_, end, _) in zip(range(skip), records, strict=False))][-1]
        found = _by_quotes(lines, start, expected) if file.table.large else None
        if found is None or len(found[0]) != expected:
            spans = np.array([span for *span, filled in records if filled], np.int64).reshape(-1, 2)
            found = spans[:, 0], spans[:, 1]
        if len(found[0]) != expected:
            raise Doubt("its lines could not be told apart as its rows were")
        return RecordText(lines, found, start)

    def can_copy(self, version: int, columns: Columns) -> bool:
        same = columns.of(version) == list(range(len(columns.names)))
        whole = len(columns.names) >= len(self.tables[version].columns)
        return same and whole and self._in_dialect[version]

    def compose(
        self, bodies: Sequence[bytes | None], sources: Sequence[int], columns: Columns
    ) -> bytes:
        split = [
            [] if body is None else dialect.fields(_decoded(body), own.delimiter)
            for body, own in zip(bodies, self._dialects, strict=True)
        ]
        fields: list[str | None] = []
        for source, places in zip(sources, columns.listed, strict=True):
            given = [
                found[place] if ABSENT < place < len(found) else None
                for found, place in zip(split, places, strict=True)
            ]
            version = self._speller(given) if source == EITHER else source
            field = "" if source == BLANK else given[version]
            foreign = source == BLANK or not self._in_dialect[version]
            fields.append(self._dialect.spell(field) if foreign and field is not None else field)
        while fields and fields[-1] is None:  # a short row stays short
            fields.pop()
        blank = self._dialect.spell("")
        line = self._dialect.delimiter.join(blank if f is None else f for f in fields)
        if len(fields) < 2 and not line.strip():  # or it would be taken for a blank line
            line = f'"{line}"'
        return line.encode("utf-8", "surrogateescape")

    def read_back(self, item: Item, above: bytes) -> Table:
        """A guess at the title may fall otherwise with other rows, so none is made if possible."""
        if any(guess.code == "binoc.two_row_header" for guess in self.tables[OURS].guesses):
            return delimited.read(item, self.parse)
        text = _decoded(above)
        skip = len(dialect.split_all(text, self._dialect.delimiter))
        skip -= bool(delimited.SEP_LINE.match(text))
        return delimited.read(item, replace(self.parse, skip_rows=skip))

    def changes(self, side: int) -> list[str]:
        old, new = self._dialects[BASE], self._dialects[side]
        return [
            name for name in ("delimiter", "quoting") if getattr(old, name) != getattr(new, name)
        ]

    def _speller(self, given: Sequence[str | None]) -> int:
        """Of two sides that agree on a value, the one whose way of writing it is kept."""
        if self._in_dialect[OURS] != self._in_dialect[THEIRS]:
            return OURS if self._in_dialect[OURS] else THEIRS
        return THEIRS if given[OURS] == given[BASE] else OURS

    @cached_property
    def _in_dialect(self) -> list[bool]:
        """For each version, whether it is written in the dialect of the merge."""
        return [own == self._dialect for own in self._dialects]

    @cached_property
    def _dialects(self) -> list[_Dialect]:
        """Each version's, where a side is taken to follow the base unless it was plainly re-saved.

        One row with other quotes is no new dialect, and a lone column shows no delimiter.
        """
        own = [_Dialect(file.delimiter, file.table.form["quoting"]) for file in self.files]
        base = own[BASE if self.tables[BASE].columns else OURS]
        found = [base]
        for side in SIDES:
            delimiter, quoting = own[side].delimiter, own[side].quoting
            resaved = quoting != _UNEVEN and "all" in quoting + base.quoting
            found.append(_Dialect(delimiter, quoting if resaved else base.quoting))
        return found

    @cached_property
    def _dialect(self) -> _Dialect:
        base = self._dialects[BASE].delimiter
        delimiters = (
            own.delimiter if len(table.columns) > 1 else base
            for own, table in zip(self._dialects, self.tables, strict=True)
        )
        return _Dialect(changed(*delimiters), changed(*(own.quoting for own in self._dialects)))


def _read(items: Sequence[Item], parse: Parse) -> list[DelimitedFile]:
    files = []
    for item in items:
        with reading(item):
            files.append(delimited.read_file(item, parse))
    return files


def _header_of_all(files: Sequence[DelimitedFile]) -> bool | None:
    """Whether there is a header, if the guesses that were made for each version need correcting."""
    tables = [file.table for file in files if file.table.columns]
    if len({tuple(table.columns) for table in tables}) <= 1:
        return None
    rows = [Rows(table, bulk=table.large) for table in tables]
    guessed = [file.has_header for file in files if file.table.columns]
    if all(guessed):
        return False if any(header_is_data((rows[0], side)) for side in rows[1:]) else None
    if not any(guessed):
        return None
    first = {
        tuple(side.names if headed else side.top.rows()[0])
        for side, headed in zip(rows, guessed, strict=True)
    }
    if len(first) == 1:
        return True
    headed = [side for side, found in zip(rows, guessed, strict=True) if found]
    bare = [side for side, found in zip(rows, guessed, strict=True) if not found]
    if all(tuple(side.names) in map(tuple, bare[0].head.rows()) for side in headed):
        return False
    raise Doubt("only some of its versions seem to have a header; parse.header settles it")


def _records(lines: Lines, delimiter: str) -> Iterator[tuple[int, int, bool]]:
    """The first line of each record, the line after its last, and whether it is not blank."""
    read = start = 0

    def texts() -> Iterator[str]:
        nonlocal read
        for read in range(1, len(lines) + 1):  # the loop below looks at it
            yield lines[read - 1].decode("utf-8", decoding.FALLBACK)

    splitter = dialect.Splitter(texts(), delimiter)
    for row in splitter:
        end = read - len(splitter.pending)
        yield start, end, bool(row)
        start = end


def _by_quotes(lines: Lines, start: int, count: int) -> Pairs:
    """A quick guess at the records of a large file: one ends where no quote is open."""
    if len(lines) - start == count:
        return np.arange(start, len(lines)), np.arange(start, len(lines)) + 1
    quotes = np.searchsorted(lines.find(_QUOTE), lines.edges[start:])
    edges = start + np.flatnonzero((quotes - quotes[0]) % 2 == 0)
    first = np.frombuffer(lines.data, np.uint8)[lines.edges[edges[:-1]]]
    filled = ~np.isin(first, tuple(b"\r\n"))
    return edges[:-1][filled], edges[1:][filled]


def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
