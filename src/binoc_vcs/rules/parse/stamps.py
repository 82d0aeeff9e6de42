"""The key-value metadata of Parquet, Arrow and Avro, without what only describes the writing."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from binoc_vcs.sdk import TooLargeError
from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import bytes_cell

_NO_NEWS = (
    # Copies of the schema
    "ARROW:schema",
    "PARQUET:field_id",
    "_PL_CATEGORICAL",
    "avro.schema",
    "iceberg.schema",
    "parquet.avro.schema",
    "parquet.proto.",
    "thrift.",
    # The writer and its settings
    "avro.codec",
    "com.databricks.",
    "content_defined_chunking",
    "created_by",
    "org.apache.spark.",
    "parquet.writer.",
    "writer.",
)
_INNER_STAMPS = {"geo": "creator", "huggingface": "fingerprint"}
_SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata"


def news(metadata: Mapping[bytes, bytes]) -> dict[str, Any]:
    """The entries worth comparing. A value that is JSON is parsed, to be compared by path."""
    found = {key.decode(errors="backslashreplace"): _value(data) for key, data in metadata.items()}
    found |= _from_pandas(found.pop("pandas", None), found.pop("PANDAS_ATTRS", None))
    found |= _from_spark(found.get(_SPARK_SCHEMA))
    for key, stamp in _INNER_STAMPS.items():
        if isinstance(found.get(key), dict):
            found[key].pop(stamp, None)
    return {key: value for key, value in found.items() if not key.startswith(_NO_NEWS)}


def _value(data: bytes) -> Any:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return bytes_cell(data)
    try:
        value = documents.check_depth(documents.loads(text))
    except (json.JSONDecodeError, RecursionError, TooLargeError):
        return text
    return value if isinstance(value, dict | list) else text


def _from_pandas(described: Any, attributes: Any) -> dict[str, Any]:
    """What pandas alone records: the user's `attrs`, and an index that is kept as a range."""
    described = described if isinstance(described, dict) else {}
    kept = {"attrs": attributes or described.get("attributes")}
    indexes = described.get("index_columns")
    for index in indexes if isinstance(indexes, list) else ():
        if isinstance(index, dict):
            numbering = {key: index.get(key) for key in ("name", "start", "step")}
            if documents.canonical(list(numbering.values())) != "[null, 0, 1]":
                kept["index"] = numbering
    return {f"pandas {key}": value for key, value in kept.items() if value}


def _from_spark(schema: Any) -> dict[str, Any]:
    """What Spark alone records: the comments on columns."""
    try:
        notes = {field["name"]: field["metadata"] for field in schema["fields"]}
    except (KeyError, TypeError):
        return {}
    return {f"column {name}": note for name, note in notes.items() if note}
