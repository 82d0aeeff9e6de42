"""Read a large file of JSON Lines in one pass, as a long list is read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from binoc_vcs.rules.parse import records
from binoc_vcs.rules.parse.long_lists import batches, cutting
from binoc_vcs.rules.parse.long_lists.spool import Spool
from binoc_vcs.sdk.data import Table


def table(lines: Iterable[str]) -> Table | None:
    """The table of some lines. None if they have no fields, or too few of them for a spool."""
    spool = Spool()
    for batch in _parsed(lines):
        if not spool.add(batch, Counter(chain.from_iterable(batch))):
            return None
    return records.of_fields(spool.kinds, spool, "JSON", large=True) if spool.kinds else None


def _parsed(lines: Iterable[str]) -> Iterator[list[records.Record]]:
    block, size, first = list[str](), 0, 1
    for line in lines:
        block.append(line)
        size += len(line)
        if size >= cutting.BLOCK:
            yield batches.parse_lines(block, first)
            block, size, first = [], 0, first + len(block)
    yield batches.parse_lines(block, first)
