"""Read a JSON document that is one long list of records, with little around it, in one pass."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.parse import json_text, records
from binoc_vcs.rules.parse.long_lists import batches, cutting
from binoc_vcs.rules.parse.long_lists.cutting import Cutter
from binoc_vcs.rules.parse.long_lists.spool import Spool
from binoc_vcs.rules.parse.records import Path, Record
from binoc_vcs.sdk import Item, TooLargeError
from binoc_vcs.sdk.data import Table, documents
from binoc_vcs.sdk.data.capacity import DEFAULT, Capacity
from binoc_vcs.sdk.data.records import MANY, is_list

MAX_AROUND = 1 << 20
"""With more characters than this before the list or after it, the document is read whole."""


@frozen
class _List:
    item: Item
    encoding: Encoding
    head: str
    """The document up to the list's opening bracket, inclusive."""
    path: Path
    capacity: Capacity

    @property
    def line(self) -> int:
        return self.head.count("\n")

    @contextmanager
    def opened(self) -> Iterator[IO[str]]:
        with self.encoding.open(self.item) as stream:
            stream.read(len(self.head))
            yield stream

    def each(self) -> Iterator[Record]:
        with self.opened() as stream:
            for piece in Cutter(stream, self.capacity):
                yield from batches.exactly(piece, self.line)


class _Tally:
    """What one pass learns of the records."""

    def __init__(self) -> None:
        self.count = 0
        self.fields = Counter[str]()
        self.are_features = True
        self.digest = hashlib.sha256()
        self.spool: Spool | None = Spool()
        """None once the records turn out not to suit it. Each later pass then parses them anew."""

    def add(self, batch: batches.ParsedItems) -> None:
        if not (rows := batch.items):
            return
        were_features = self.are_features and self.count
        self.count += len(rows)
        self.fields.update(fields := Counter(chain.from_iterable(rows)))
        self.digest.update(batch.spelled)
        self.are_features = self.are_features and records.are_features(rows)
        if self.are_features:
            rows = list(map(records.feature, rows))
            fields = Counter(chain.from_iterable(rows))
        elif were_features:
            self.spool = None
        if self.spool and not self.spool.add(rows, fields):
            self.spool = None


def table(
    item: Item, encoding: Encoding, declared: str | None, capacity: Capacity = DEFAULT
) -> Table | None:
    """The table that the whole document would give. None if it has to be read whole to tell."""
    if not (found := _find(item, encoding, declared, capacity)):
        return None
    tally = _Tally()
    with found.opened() as stream:
        for piece in (cutter := Cutter(stream, capacity)):
            batch = batches.parse(piece, found.line)
            if len(found.path) + piece.depth > documents.MAX_DEPTH:
                raise TooLargeError(documents.TOO_DEEP)
            if not is_list(batch.items):
                return None
            tally.add(batch)
        tail = cutter.beyond + stream.read(MAX_AROUND + 1)
    if len(tail) > MAX_AROUND or tally.count < MANY:
        return None
    # Enough blank records stand in for the real ones to let the usual judgement be made.
    outline = f"{found.head}{','.join(['{}'] * MANY)}]{tail}"
    root = documents.check_depth(json_text.loads(outline, lines_before=cutter.lines))
    if records.path_in(root, declared) != found.path:
        return None
    if not (found.path or declared is not None or records.share_a_field(tally.fields, tally.count)):
        return None
    return records.placed(_table(found, tally), root, found.path, encoding)


def _find(item: Item, encoding: Encoding, declared: str | None, capacity: Capacity) -> _List | None:
    """The first list of records at the declared path or, without one, where a table may lie."""
    with encoding.open(item) as stream:
        text = stream.read(MAX_AROUND)
    wanted = None if declared is None else records.steps(declared)
    depths = range(records.MAX_OBVIOUS_DEPTH + 1) if wanted is None else [len(wanted)]
    candidates = ((end, depth) for end, depth in cutting.starts(text) if depth in depths)
    for end, depth in islice(candidates, MANY):
        path = _last_path(json_text.loads(f"{text[:end]}]{'}' * depth}"))
        if wanted in (None, path):
            return _List(item, encoding, text[:end], path, capacity)
    return None


def _last_path(value: Any) -> Path:
    """The path to the last value of a document."""
    if not isinstance(value, dict):
        return ()
    name = next(reversed(value))
    return name, *_last_path(value[name])


def _table(found: _List, tally: _Tally) -> Table:
    def each() -> Iterator[Record]:
        return map(records.feature, found.each()) if tally.are_features else found.each()

    if (spool := tally.spool) and spool.kinds:
        read = records.of_fields(spool.kinds, spool, "JSON", large=True)
    else:
        read = records.table(each, "JSON", large=True)
    return replace(read, type_digest=tally.digest.digest)
