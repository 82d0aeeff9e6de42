"""An Avro file as a table. Decoding is slow, so it is done once, into a temporary Arrow file."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import IO, Any

import fastavro
import polars as pl
import pyarrow as pa

from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.rules.parse import stamps, times, typed
from binoc_vcs.rules.parse.arrow import files, reader
from binoc_vcs.rules.parse.avro import schema
from binoc_vcs.sdk import DamagedError, Item, UnsupportedError
from binoc_vcs.sdk.data import Table, column_names
from binoc_vcs.sdk.data.artifacts import Cell

_BATCH_CELLS = 200_000
_PLAIN = {
    str(kind): kind for kind in (pl.Int32, pl.Int64, pl.Float32, pl.Float64, pl.Boolean, pl.String)
}
_MOMENTS: dict[str, Any] = {
    "Date": pl.Date,
    **{f"Datetime({unit})": pl.Datetime(unit) for unit in ("ms", "us", "ns")},
    **{f"Datetime({unit}, UTC)": pl.Datetime(unit, "UTC") for unit in ("ms", "us", "ns")},
}
_UNCONVERTED = (*_MOMENTS, "Interval")
"""fastavro's conversions would refuse years beyond 9999, and take a month for 30 days."""


def table(item: Item, *, batch_cells: int, large_cells: int) -> Table:
    decoded = _Decoded(item)
    found = reader.table(files.ArrowFile(decoded), batch_cells=batch_cells, large_cells=large_cells)
    return replace(
        found,
        format="Avro",
        types=dict(zip(decoded.names, decoded.types, strict=True)),
        about=decoded.about,
        about_columns={
            name: {"not null": "null" not in schema.branches(field["type"])} | schema.notes(field)
            for name, field in zip(decoded.names, decoded.fields, strict=True)
        },
        type_digest=decoded.type_digest,
    )


class _Decoded(Item):
    """The records of an Avro file as an Arrow stream, in which unusual types are already text."""

    def __init__(self, file: Item) -> None:
        super().__init__(file.name)
        self.file = file
        with _opened(file) as records:
            metadata = {key.encode(): value.encode() for key, value in records.metadata.items()}
            root = json.loads(records.metadata["avro.schema"])
            self.has_fields = isinstance(root, dict) and root["type"] == "record"
            self.fields = root["fields"] if self.has_fields else [{"name": "value", "type": root}]
            self.names = column_names(field["name"] for field in self.fields)
            defined: dict[str, str] = {}
            self.types = [schema.type_name(field["type"], defined) for field in self.fields]
            own = schema.notes(root | {"fields": []}) if self.has_fields else {}
            self.about = stamps.news(metadata) | own

    def write_to(self, target: IO[bytes]) -> None:
        with pa.ipc.new_stream(target, self._arrow([[]] * len(self.names)).schema) as writer:
            for columns in self._batches():
                try:
                    batch = self._arrow(columns)
                except (TypeError, OverflowError, pl.exceptions.PolarsError) as error:
                    raise DamagedError("it is not valid Avro (a number is too wide)") from error
                writer.write_table(batch)

    def type_digest(self) -> str:
        """Stands for which type each value of a union has."""
        unions = [place for place, kind in enumerate(self.types) if " or " in kind]
        batches = self._batches() if unions else ()
        return typed.digest(type(v).__name__ for batch in batches for n in unions for v in batch[n])

    def _batches(self) -> Iterator[list[Sequence[Any]]]:
        """The values, by column."""
        with _opened(self.file) as records:
            root = records.writer_schema
            stored = [field["type"] for field in root["fields"]] if self.has_fields else [root]
            for kind, name in zip(stored, self.types, strict=True):
                for branch in schema.branches(kind) if name in _UNCONVERTED else ():
                    if isinstance(branch, dict):
                        branch.pop("logicalType", None)
            # Views of the dicts would keep each alive, which makes decoding half again as slow.
            rows = map(tuple, map(dict.values, records)) if self.has_fields else zip(records)
            while batch := list(islice(rows, 1 + _BATCH_CELLS // max(1, len(stored)))):
                yield list(zip(*batch, strict=True))

    def _arrow(self, columns: Sequence[Sequence[Any]]) -> pa.Table:
        series = map(_series, columns, self.types)
        return pl.DataFrame(dict(zip(self.names, series, strict=True))).to_arrow()


def _series(values: Sequence[Any], type_name: str) -> pl.Series:
    if type_name in _MOMENTS:
        return pl.Series(values, dtype=pl.Int64).cast(_MOMENTS[type_name])
    if type_name in _PLAIN:
        return pl.Series(values, dtype=_PLAIN[type_name])
    return pl.Series([_cell(value, type_name) for value in values], dtype=pl.String)


def _cell(value: Any, type_name: str) -> Cell:
    if type_name == "Interval" and isinstance(value, bytes):
        return times.packed_interval(value)
    return f"{value:f}" if isinstance(value, Decimal) else typed.cell(value)


@contextmanager
def _opened(item: Item) -> Iterator[Any]:
    with item.local_path().open("rb") as stream:
        if not fastavro.is_avro(stream):
            raise DamagedError("it is not an Avro file")
        stream.seek(0)
        try:
            yield fastavro.reader(stream)
        except MemoryError as error:
            raise DamagedError("it is not valid Avro (a length in it is impossible)") from error
        except Exception as error:
            if not is_about_content(error):
                raise
            if "codec" in str(error) and not isinstance(error, UnicodeError):
                raise UnsupportedError(f"its compression is not read ({error})") from error
            if str(error).startswith("Default value"):
                raise UnsupportedError("a default in its schema does not fit its type") from error
            if isinstance(error, OverflowError) or "ordinal must be" in str(error):
                raise UnsupportedError("it has a date outside the years 1 to 9999") from error
            cause = f" ({error})" if str(error) else ""
            raise DamagedError(f"it is not valid Avro, or is cut short{cause}") from error
