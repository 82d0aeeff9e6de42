"""Count the rows of shards that did not change, where that costs little."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from functools import partial

from binoc_vcs.rules.pair.reading import or_none
from binoc_vcs.rules.parse import delimited, dialect, json
from binoc_vcs.rules.shards.sets import Shard
from binoc_vcs.sdk import Context, Item
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.items import IN_MEMORY

ALLOWANCE = 32 << 20
"""The lines of so many bytes of text in git are counted in a few tenths of a second."""
_PARQUET = (".parquet", ".pq")
_TEXT = (*delimited.SUFFIXES, *json.LINE_SUFFIXES)
_FOOTER = 4 << 10
"""Reading a Parquet file's footer takes as long as counting the lines of so many bytes."""
_ON_DISK = 4
"""Lines are counted this many times as fast where nothing has to be inflated."""
_SLOWER = 8
"""Parsing takes this many times as long as counting lines, and counting as copying."""
_NO_MARKS = bytes(set(range(256)) - set(b'"\n'))
_BLANK_LINE = re.compile(rb"\n[ \t]*\r?\n|\r(?!\n)")


def cost(shard: Shard) -> int:
    """What counting a shard's rows costs, in the unit of `ALLOWANCE`."""
    item = shard.file.item
    if item.name.lower().endswith(_PARQUET):
        return _FOOTER + (0 if item.on_disk else (item.size() or 0) // _SLOWER)
    if not any(suffix in item.name.lower() for suffix in _TEXT):
        return shard.weight * _SLOWER
    at_hand = item.on_disk and item.name.lower().endswith(_TEXT)
    return shard.weight // (_ON_DISK if at_hand else 1)


def counts(shards: Sequence[Shard], like: Table | None, context: Context) -> list[int | None]:
    """The rows of each shard, or None if it cannot be read. One of them was read as `like`."""
    found = []
    for shard in shards:
        found.append(or_none(partial(_count, shard, like, context)))
        shard.release()
    return found


def _count(shard: Shard, like: Table | None, context: Context) -> int:
    item = shard.inner(context).item
    name, small = item.name.lower(), (item.size() or 0) <= IN_MEMORY
    quick = None
    if name.endswith(_PARQUET) and item.size():
        quick = _in_footer(item, small)
    elif name.endswith(json.LINE_SUFFIXES) and b"\0" not in (data := item.read()):
        quick = sum(bool(line.strip()) for line in data.splitlines())
    elif name.endswith(delimited.SUFFIXES) and like and small:
        quick = _under_header(item.read(), like)
    return sum(map(len, shard.table(context).read())) if quick is None else quick


def _in_footer(item: Item, small: bool) -> int:
    from pyarrow import parquet

    copied = small and not item.on_disk
    with io.BytesIO(item.read()) if copied else item.local_path().open("rb") as stream:
        footer = parquet.read_metadata(stream)
    return sum(footer.row_group(n).num_rows for n in range(footer.num_row_groups))


def _under_header(data: bytes, like: Table) -> int | None:
    """The records below the first line, if that is plainly the header that `like` has."""
    header, _, body = data.partition(b"\n")
    text = header.decode("utf-8-sig", "replace").rstrip("\r")
    marks = (d for d in dialect.DELIMITERS if next(dialect.split(text, d), []) == like.columns)
    if len(like.columns) < 2 or (delimiter := next(marks, None)) is None:
        return None
    # A cell can span lines only where a line has an odd number of quotes.
    spanning = b'"' in body.translate(None, _NO_MARKS).replace(b'""', b"")
    if spanning or not body.endswith(b"\n") or _BLANK_LINE.search(data):
        return sum(map(bool, dialect.split_all(body.decode("latin-1"), delimiter)))
    return body.count(b"\n")
