"""A Parquet or Arrow file as a table."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import types
from pyarrow._compute import call_function  # `pyarrow.compute` takes 0.1 s longer to import

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.geo import geoparquet
from binoc_vcs.rules.parse.arrow import leaves, nested, periods
from binoc_vcs.rules.parse.arrow.files import ArrowFile
from binoc_vcs.sdk.data import Table, column_names

_GATHERED_BYTES = 4 << 20
"""Picked rows are spelled together once they take so much memory."""


def table(file: ArrowFile, *, batch_cells: int, large_cells: int) -> Table:
    with file.named_errors():
        about, every = file.about(), enumerate(column_names(file.schema.names))
        coverings = geoparquet.coverings(about, file.schema)
        places = {name: n for n, name in every if name not in coverings}
        column_types = {name: file.column_type(place) for name, place in places.items()}
        shaped = geoparquet.encodings(about, column_types)
        width = max(1, len(places))
        unions = [place for place, field in enumerate(file.schema) if types.is_union(field.type)]
        return Table(
            columns=list(places),
            read=Reader(file, places, shaped, 1 + batch_cells // width),
            format=file.format,
            large=file.has_over(large_cells // width),
            types=column_types | dict.fromkeys(shaped, "geometry"),
            about=about,
            about_columns={name: file.about_column(place) for name, place in places.items()},
            # Only in a union may a cell have a type other than its column's.
            type_digest=None if unions else lambda: "",
        )


@frozen
class Reader:
    """Implements `Picker`, since spelling values costs more than decoding them, and `Zoned`."""

    file: ArrowFile
    places: Mapping[str, int]
    """The place in the file of each of the table's columns."""
    encodings: Mapping[str, str]
    """That of each column that holds geometry."""
    batch_rows: int
    utc: bool = False

    def __call__(self) -> Iterator[pl.DataFrame]:
        return map(self._spelled, self.file.batches(self.batch_rows))

    def pick(self, ascending: NDArray[Any]) -> Iterator[pl.DataFrame]:
        """Rows are gathered from several batches, since each spelling has a fixed cost."""
        waiting: list[pa.RecordBatch] = []
        for batch, rows in self._wanted(ascending):
            with self.file.named_errors():
                waiting.append(_taken(batch, rows))
                held = sum(part.get_total_buffer_size() for part in waiting)
            if held > _GATHERED_BYTES:
                yield from self._joined(waiting)
                waiting = []
        yield from self._joined(waiting)

    @property
    def zones(self) -> Mapping[str, str]:
        named = ((name, self.file.schema.field(n).type) for name, n in self.places.items())
        return {name: kind.tz for name, kind in named if types.is_timestamp(kind) and kind.tz}

    def in_utc(self) -> Reader:
        return replace(self, utc=True)

    def _wanted(self, ascending: NDArray[Any]) -> Iterator[tuple[pa.RecordBatch, NDArray[Any]]]:
        """The batches that hold any of these rows, and where."""
        start = 0
        for batch in self.file.batches(self.batch_rows):
            low, high = np.searchsorted(ascending, [start, start + len(batch)])
            if high > low:
                yield batch, ascending[low:high] - start
            start += len(batch)
            if high == len(ascending):
                return

    def _joined(self, batches: list[pa.RecordBatch]) -> Iterator[pl.DataFrame]:
        with contextlib.suppress(pa.ArrowException):  # as when their dictionaries would overflow
            batches = [pa.concat_batches(batches)] if len(batches) > 1 else batches
        return map(self._spelled, batches)

    def _spelled(self, batch: pa.RecordBatch) -> pl.DataFrame:
        with self.file.named_errors():
            return pl.DataFrame({str(n): self._cells(batch, c) for n, c in enumerate(self.places)})

    def _cells(self, batch: pa.RecordBatch, name: str) -> pl.Series:
        place = self.places[name]
        array, field = batch.column(place), self.file.schema.field(place)
        if not (types.is_primitive(array.type) or types.is_decimal(array.type)):
            array.validate(full=True)  # polars trusts the offsets, and that text is UTF-8
        if spell := periods.speller(field):
            return leaves.each(getattr(array, "storage", array), spell)
        in_utc = self.utc or nested.is_nested(field.type)
        spell_leaf = self.file.speller(place, in_utc=in_utc)
        if name in self.encodings:
            return geoparquet.cells(array, self.encodings[name], spell_leaf)
        return nested.cells(array, spell_leaf)


def _taken(batch: pa.RecordBatch, rows: NDArray[Any]) -> pa.RecordBatch:
    # `pa.array` would import pandas wherever that is installed.
    buffer = pa.py_buffer(rows.astype(np.int64))
    places = pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer])
    try:
        return call_function("take", [batch, places])
    except NotImplementedError:  # pyarrow cannot take rows from arrays of every type
        return pa.concat_batches([batch.slice(row, 1) for row in rows.tolist()])
