"""Parquet, with the two of its types that Arrow has no equal for: INT96 and INTERVAL."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import polars as pl
import pyarrow as pa
from pyarrow import parquet, types

from binoc_vcs.rules.parse import stamps, times
from binoc_vcs.rules.parse.arrow import int96, leaves, nested
from binoc_vcs.rules.parse.arrow.files import ArrowFile
from binoc_vcs.sdk import Item

_BATCH_BYTES = 64 << 20
"""A batch of wide rows, such as images, holds about so many bytes."""
_INDEX_BYTES = 3
"""A column that takes fewer bytes a value than this is mostly indexes into its dictionary."""
_BUFFER = 1 << 20


class ParquetFile(ArrowFile):
    format = "Parquet"

    def __init__(self, item: Item) -> None:
        self.item = item
        with self.opened() as stream:
            file = _open(stream)
            self.schema, self.footer = file.schema_arrow, file.metadata
            stored = (file.schema.column(n) for n in range(len(file.schema)))
            self.stored = [list(islice(stored, _leaf_count(field.type))) for field in self.schema]
            """For each column, the Parquet columns that store its leaves."""
            self.groups = list(map(self.footer.row_group, range(self.footer.num_row_groups)))
            timestamps = [c.name for column in self.stored for c in column if _kind(c) == "INT96"]
            self.decoding_footer = (
                int96.footer_with_bytes(stream, timestamps) if timestamps else self.footer
            )

    def about(self) -> dict[str, Any]:
        return stamps.news({**(self.schema.metadata or {}), **(self.footer.metadata or {})})

    def column_type(self, place: int) -> str:
        if not nested.is_nested(self.schema.field(place).type):
            names = {"INT96": "Datetime(ns)", "INTERVAL": "Interval"}
            kind = _kind(self.stored[place][0])
            if kind in ("GEOMETRY", "GEOGRAPHY"):
                return f"{kind.title()}(Binary)"
            if kind in names:
                return names[kind]
        return super().column_type(place)

    def about_column(self, place: int) -> dict[str, Any]:
        shapes = [leaf for leaf in self.stored[place] if _kind(leaf).startswith("GEO")]
        described = {b"geometry": shapes[0].logical_type.to_json().encode()} if shapes else {}
        return super().about_column(place) | stamps.news(described)

    def has_over(self, rows: int) -> bool:
        return bool(sum(group.num_rows for group in self.groups) > rows)

    def batches(self, size: int) -> Iterator[pa.RecordBatch]:
        widest = max((g.total_byte_size // max(1, g.num_rows) for g in self.groups), default=0)
        size = min(size, 1 + _BATCH_BYTES // max(1, widest))
        with self.opened() as stream:
            file = _open(stream, metadata=self.decoding_footer, **self._layout())
            yield from file.iter_batches(size, use_threads=False)

    def speller(self, place: int, *, in_utc: bool) -> nested.SpellLeaf:
        kinds = iter(map(_kind, self.stored[place]))

        def spell(array: pa.Array) -> pl.Series:
            kind = next(kinds)
            if kind == "INT96":
                return int96.cells(array)
            if kind == "INTERVAL":
                return leaves.each(array, times.packed_interval)
            return leaves.cells(array, in_utc=in_utc)

        return spell

    def _layout(self) -> dict[str, Any]:
        """How pyarrow should hold text. It cannot do both of these at once."""
        if not self.groups or any(map(nested.is_nested, self.schema.types)):
            return {"binary_type": pa.large_binary()}  # else nested text overflows at 2 GiB
        chunks = zip(self.schema, map(self.groups[0].column, count()), strict=False)
        repetitive = [
            field.name
            for field, chunk in chunks
            if leaves.is_text(field.type) and chunk.has_dictionary_page
            if chunk.total_uncompressed_size < _INDEX_BYTES * chunk.num_values
        ]
        return {"read_dictionary": repetitive}  # so each distinct text is handled once


def _open(stream: pa.NativeFile, **options: Any) -> Any:
    return parquet.ParquetFile(
        stream,
        buffer_size=_BUFFER,
        pre_buffer=False,
        page_checksum_verification=True,
        arrow_extensions_enabled=True,
        **options,
    )


def _kind(column: Any) -> str:
    """The type of a Parquet column, in capitals, such as INT96, INTERVAL or GEOMETRY."""
    is_int96 = column.physical_type == "INT96"
    return "INT96" if is_int96 else str(column.logical_type).partition("(")[0].upper()


def _leaf_count(kind: pa.DataType) -> int:
    if isinstance(kind, pa.BaseExtensionType):
        return _leaf_count(kind.storage_type)
    if not types.is_nested(kind):
        return 1
    return sum(_leaf_count(kind.field(n).type) for n in range(kind.num_fields))
