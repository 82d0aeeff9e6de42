"""Open a Parquet, Arrow or Feather file as a stream of record batches."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from typing import Any

import polars as pl
import pyarrow as pa

from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.rules.parse import stamps
from binoc_vcs.rules.parse.arrow import leaves, schema
from binoc_vcs.rules.parse.arrow.nested import SpellLeaf
from binoc_vcs.sdk import DamagedError, Item, TooLargeError, UnreadableError, UnsupportedError
from binoc_vcs.sdk.items import reading

_ARROW_FILE, _FEATHER_V1 = b"ARROW1", b"FEA1"
_PADDING = 8
"""Every message of an Arrow stream is padded to a multiple of so many bytes."""
_LACKING = ("not yet implemented", "not supported", "Map keys must be annotated as required")
"""Signs, in pyarrow's errors, of a file that other programs write and read."""


class ArrowFile:
    """A file in one of Arrow's own formats. `ParquetFile` overrides what differs."""

    format = "Arrow"

    def __init__(self, item: Item) -> None:
        self.item = item
        with self.opened() as stream:
            self.schema: pa.Schema = self._open(stream)[0]

    def about(self) -> dict[str, Any]:
        return stamps.news(self.schema.metadata or {})

    def column_type(self, place: int) -> str:
        return schema.column_type(self.schema.field(place))

    def about_column(self, place: int) -> dict[str, Any]:
        field = self.schema.field(place)
        return {"not null": not field.nullable} | schema.about_column(field)

    def has_over(self, rows: int) -> bool:
        """Whether the file has more than so many rows."""
        sizes = (batch.num_rows for batch in self.batches(rows + 1))
        return any(total > rows for total in accumulate(sizes))

    def batches(self, size: int) -> Iterator[pa.RecordBatch]:
        """The rows, at most `size` at a time."""
        with self.opened() as stream:
            for batch in self._open(stream)[1]:
                batch.validate()
                yield from (batch.slice(start, size) for start in range(0, batch.num_rows, size))

    def speller(self, place: int, *, in_utc: bool) -> SpellLeaf:
        """How to spell the leaves of one column, for one batch."""
        return partial(leaves.cells, in_utc=in_utc)

    @contextmanager
    def opened(self) -> Iterator[pa.NativeFile]:
        with self.named_errors(), pa.OSFile(os.fsencode(self.item.local_path())) as stream:
            yield stream

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        with reading(self.item):
            try:
                yield
            except (pa.ArrowMemoryError, pa.ArrowCapacityError) as error:
                raise TooLargeError("a part of it does not fit in memory") from error
            except Exception as error:
                if isinstance(error, pl.exceptions.PolarsError) or not is_about_content(error):
                    raise
                raise self._diagnosed(error) from error

    def _diagnosed(self, error: Exception) -> UnreadableError:
        cause = str(error).strip().partition("\n")[0]
        if "crypt" in cause.lower():
            return UnsupportedError(f"the {self.format} file is encrypted")
        if isinstance(error, KeyError):  # pyarrow has no class for the arrays of some types
            return UnsupportedError("it has a column of a type that is not read")
        if isinstance(error, NotImplementedError) or any(sign in cause for sign in _LACKING):
            return UnsupportedError(
                f"it uses a feature of {self.format} that is not read ({cause})"
            )
        return DamagedError(f"it is not valid {self.format}, or is cut short ({cause})")

    def _open(self, stream: pa.NativeFile) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        start = stream.read_at(len(_ARROW_FILE), 0)
        if start == _ARROW_FILE:
            file = pa.ipc.open_file(stream)
            return file.schema, map(file.get_batch, range(file.num_record_batches))
        if start.startswith(_FEATHER_V1):
            from pyarrow import feather

            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                table = feather.read_table(stream)
            return table.schema, iter(table.to_batches())
        stream.seek(0)
        reader = pa.ipc.open_stream(stream)
        if stream.size() % _PADDING and start.startswith(b"\xff" * 4):
            raise DamagedError("the Arrow stream is cut short")
        return reader.schema, iter(reader)
