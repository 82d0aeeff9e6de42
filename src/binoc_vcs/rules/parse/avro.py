"""Avro container files, read record by record with fastavro."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any

import fastavro
import numpy as np

from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.rules.parse import stamps, times, typed
from binoc_vcs.sdk import DamagedError, Item, UnsupportedError
from binoc_vcs.sdk.data import Table, column_names
from binoc_vcs.sdk.data.artifacts import Batch, Cell
from binoc_vcs.sdk.items import IN_MEMORY, reading

Schema = Any
"""A type in Avro's JSON: a name, a list that is a union, or an object."""
_BATCH_CELLS = 200_000
_STRUCTURE = ("name", "namespace", "type", "fields", "items", "values", "size", "logicalType")
_TYPE_NAMES = {
    "int": "Int32",
    "long": "Int64",
    "float": "Float32",
    "double": "Float64",
    "bytes": "Binary",
    "fixed": "Binary",
    "enum": "Categorical",
    "time-millis": "Time",
    "time-micros": "Time",
    "duration": "Interval",
    "timestamp-millis": "Datetime(ms, UTC)",
    "timestamp-micros": "Datetime(us, UTC)",
    "timestamp-nanos": "Datetime(ns, UTC)",
    "local-timestamp-millis": "Datetime(ms)",
    "local-timestamp-micros": "Datetime(us)",
    "local-timestamp-nanos": "Datetime(ns)",
}
_SPELLINGS: dict[str, Callable[[Any], Cell]] = {
    "Float32": lambda number: str(np.float32(number)).removesuffix(".0"),
    "Date": times.day,
    "Interval": times.packed_interval,
    **{f"Datetime({unit})": partial(times.timestamp, unit=unit) for unit in times.TICKS},
    **{f"Datetime({unit}, UTC)": partial(times.utc_timestamp, unit=unit) for unit in times.TICKS},
}
"""Columns of these types are spelled from what is stored. fastavro's conversions would refuse
years beyond 9999, and take a month for 30 days."""


def table(item: Item) -> Table:
    with _opened(item) as reader:
        metadata = {key.encode(): value.encode() for key, value in reader.metadata.items()}
        root = json.loads(reader.metadata["avro.schema"])
    is_record = isinstance(root, dict) and root["type"] == "record"
    fields = root["fields"] if is_record else [{"name": "value", "type": root}]
    names, defined = column_names(field["name"] for field in fields), dict[str, str]()
    types = [_type_name(field["type"], defined) for field in fields]
    spellings = [_SPELLINGS.get(kind, _cell) if is_record else _cell for kind in types]

    def records() -> Iterator[list[Any]]:
        with _opened(item) as reader:
            if is_record:
                _leave_unconverted(reader.writer_schema["fields"], types)
            yield from (list(found.values()) if is_record else [found] for found in reader)

    def read() -> Iterator[Batch]:
        rows = (
            [None if v is None else spell(v) for spell, v in zip(spellings, record, strict=True)]
            for record in records()
        )
        while batch := list(islice(rows, 1 + _BATCH_CELLS // max(1, len(names)))):
            yield batch

    def type_digest() -> str:
        unions = [place for place, kind in enumerate(types) if " or " in kind]
        rows = records() if unions else ()
        return typed.digest(type(row[place]).__name__ for row in rows for place in unions)

    return Table(
        columns=names,
        read=read,
        format="Avro",
        large=item.local_path().stat().st_size > IN_MEMORY,
        types=dict(zip(names, types, strict=True)),
        about=stamps.news(metadata) | (_notes(root | {"fields": []}) if is_record else {}),
        about_columns={
            name: {"not null": "null" not in _branches(field["type"])} | _notes(field)
            for name, field in zip(names, fields, strict=True)
        },
        type_digest=type_digest,
    )


@contextmanager
def _opened(item: Item) -> Iterator[Any]:
    with reading(item), item.local_path().open("rb") as stream:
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


def _leave_unconverted(fields: list[Schema], types: list[str]) -> None:
    """Take the logical types that `_SPELLINGS` covers out of the schema that a reader will use."""
    for field, kind in zip(fields, types, strict=True):
        for branch in _branches(field["type"]) if kind in _SPELLINGS else ():
            if isinstance(branch, dict):
                branch.pop("logicalType", None)


def _cell(value: Any) -> Cell:
    return f"{value:f}" if isinstance(value, Decimal) else typed.cell(value)


def _branches(schema: Schema) -> list[Schema]:
    return schema if isinstance(schema, list) else [schema]


def _type_name(schema: Schema, defined: dict[str, str]) -> str:
    """A type, named as those of Parquet are. `defined` gathers the types that have names."""
    if isinstance(schema, list):
        return " or ".join(_type_name(s, defined) for s in schema if s != "null") or "Null"
    if isinstance(schema, str):
        return defined.get(schema.rpartition(".")[2]) or _TYPE_NAMES.get(schema, schema.title())
    kind, logical = schema["type"], schema.get("logicalType")
    if kind in ("record", "error"):
        fields = (f"{f['name']!r}: {_type_name(f['type'], defined)}" for f in schema["fields"])
        name = f"Struct({{{', '.join(fields)}}})"
    elif kind == "array":
        name = f"List({_type_name(schema['items'], defined)})"
    elif kind == "map":
        name = f"Map(String, {_type_name(schema['values'], defined)})"
    elif logical == "decimal":
        name = f"Decimal(precision={schema.get('precision')}, scale={schema.get('scale', 0)})"
    else:
        name = _type_name(logical if logical in (*_TYPE_NAMES, "date", "uuid") else kind, defined)
    if "name" in schema:
        defined[schema["name"].rpartition(".")[2]] = name
    return name


def _notes(schema: Schema) -> dict[str, Any]:
    """What a field or a type says beside its structure: its doc, default, symbols and the like."""
    notes: dict[str, Any] = {}
    for branch in _branches(schema):
        if isinstance(branch, Mapping):
            own = branch.keys() - {*_STRUCTURE, "precision", "scale"}
            notes |= {key: branch[key] for key in sorted(own) if branch[key] is not None}
            for inner in ("type", "items", "values"):
                notes = _notes(branch.get(inner)) | notes
            notes |= {f["name"]: found for f in branch.get("fields", ()) if (found := _notes(f))}
    return notes
