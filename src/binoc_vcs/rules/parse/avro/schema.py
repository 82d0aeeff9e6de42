"""What an Avro schema says: the types of its fields, and the notes on them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Schema = Any
"""A type in Avro's JSON: a name, a list that is a union, or an object."""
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


def branches(schema: Schema) -> list[Schema]:
    """The types of a union, or else the one type."""
    return schema if isinstance(schema, list) else [schema]


def type_name(schema: Schema, defined: dict[str, str]) -> str:
    """A type, named as those of Parquet are. `defined` gathers the types that have names."""
    if isinstance(schema, list):
        return " or ".join(type_name(s, defined) for s in schema if s != "null") or "Null"
    if isinstance(schema, str):
        return defined.get(schema.rpartition(".")[2]) or _TYPE_NAMES.get(schema, schema.title())
    kind, logical = schema["type"], schema.get("logicalType")
    if kind in ("record", "error"):
        fields = (f"{f['name']!r}: {type_name(f['type'], defined)}" for f in schema["fields"])
        name = f"Struct({{{', '.join(fields)}}})"
    elif kind == "array":
        name = f"List({type_name(schema['items'], defined)})"
    elif kind == "map":
        name = f"Map(String, {type_name(schema['values'], defined)})"
    elif logical == "decimal":
        name = f"Decimal(precision={schema.get('precision')}, scale={schema.get('scale', 0)})"
    else:
        name = type_name(logical if logical in (*_TYPE_NAMES, "date", "uuid") else kind, defined)
    if "name" in schema:
        defined[schema["name"].rpartition(".")[2]] = name
    return name


def notes(schema: Schema) -> dict[str, Any]:
    """What a field or a type says beside its structure: its doc, default, symbols and the like."""
    found: dict[str, Any] = {}
    for branch in branches(schema):
        if isinstance(branch, Mapping):
            own = branch.keys() - {*_STRUCTURE, "precision", "scale"}
            found |= {key: branch[key] for key in sorted(own) if branch[key] is not None}
            for inner in ("type", "items", "values"):
                found = notes(branch.get(inner)) | found
            found |= {f["name"]: said for f in branch.get("fields", ()) if (said := notes(f))}
    return found
