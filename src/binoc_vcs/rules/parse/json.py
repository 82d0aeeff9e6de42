"""JSON documents and JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from binoc_vcs.rules import decoding
from binoc_vcs.rules.parse import json_text, records, typed
from binoc_vcs.sdk import (
    Artifact,
    Context,
    Descriptor,
    Item,
    Node,
)
from binoc_vcs.sdk.data import DOCUMENT, TABLE, documents, shard_names, table_settings
from binoc_vcs.sdk.data.capacity import DEFAULT, Capacity, Footprint
from binoc_vcs.sdk.data.records import are_plenty_in
from binoc_vcs.sdk.data.semantics import capacity_in
from binoc_vcs.sdk.items import IN_MEMORY, reading

LINE_SUFFIXES = (".jsonl", ".ndjson")
_AHEAD = 64
"""So many characters after the first line tell whether there is a second."""
_BLANK = object()
_FOOTPRINT = Footprint(3, 200, (b",", b"[", b"{"))


class Json:
    descriptor = Descriptor(
        name="binoc.parse.json", suffixes=records.JSON_SUFFIXES, formats=(DOCUMENT,)
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        if _is_shard_of_lines(node):
            return None
        item, name, capacity = node.item, self.descriptor.name, capacity_in(context)
        size = item.size() or item.local_path().stat().st_size
        encoding = decoding.require(item)
        if size > IN_MEMORY:
            from binoc_vcs.rules.parse.long_lists import reading as long_list

            declared = table_settings(node, context).parse.records_path
            if table := long_list.table(item, encoding, declared, capacity):
                whole = partial(_whole, item, encoding, capacity)
                return records.StreamedDocument(DOCUMENT, name, table=table, read_whole=whole)
        if (value := _whole(item, encoding, capacity)) is _BLANK:
            return None
        return Artifact(DOCUMENT, name, value, data=are_plenty_in(value))


class JsonLines:
    descriptor = Descriptor(
        name="binoc.parse.jsonl", suffixes=LINE_SUFFIXES, formats=(TABLE,), data=True
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        item, capacity = node.item, capacity_in(context)
        capacity.check_start(item)
        encoding = decoding.require(item)
        each = partial(each_line, item, encoding, capacity)
        size, table = item.size(), None
        if large := size is None or size > IN_MEMORY:
            from binoc_vcs.rules.parse.long_lists import lines

            with encoding.open(item) as stream:
                table = lines.table(capacity.lines(stream))
        table = replace(
            table or records.table(each, "JSON", large=large),
            form=encoding.form,
            guesses=encoding.guesses,
            type_digest=lambda: typed.digest(map(documents.canonical, each())),
        )
        return Artifact(TABLE, self.descriptor.name, table)


class JsonShard:
    """Spark and others write shards of JSON Lines under the extension of JSON."""

    descriptor = Descriptor(name="binoc.parse.json_shard", suffixes=(".json",), formats=(TABLE,))

    def parse(self, node: Node, context: Context) -> Artifact | None:
        return JsonLines().parse(node, context) if _is_shard_of_lines(node) else None


def _whole(item: Item, encoding: decoding.Encoding, capacity: Capacity) -> Any:
    with reading(item), encoding.open(item) as stream:
        capacity.check_whole(item, _FOOTPRINT)
        text = stream.read()
        return documents.check_depth(json_text.loads(text)) if text.strip() else _BLANK


def _is_shard_of_lines(node: Node) -> bool:
    """Whether a file is named as a shard, and its first line is a whole record."""
    if not shard_names.holding(node.path):
        return False
    with decoding.require(node.item).open(node.item) as stream:
        if (first := stream.readline(1)) == "[":  # a list may fill its file with one line
            return False
        first, more = (
            first + stream.readline(DEFAULT.max_row_bytes),
            bool(stream.read(_AHEAD).strip()),
        )
    try:
        record = json.loads(first)
    except (ValueError, RecursionError):
        return False
    # A line that stands alone may also be a document that wraps a list of records.
    return isinstance(record, dict) and (
        more or not any(isinstance(v, list) for v in record.values())
    )


def each_line(
    item: Item, encoding: decoding.Encoding, capacity: Capacity = DEFAULT
) -> Iterator[records.Record]:
    """The records of JSON Lines."""
    with encoding.open(item) as stream:
        yield from json_text.records_on(capacity.lines(stream))
