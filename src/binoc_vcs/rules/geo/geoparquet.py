"""Geometry in Parquet and Arrow: the columns of GeoParquet and GeoArrow, and Parquet's own."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import polars as pl
import pyarrow as pa
from pyarrow import types

from binoc_vcs.rules.geo import layers
from binoc_vcs.rules.parse.arrow import leaves, nested
from binoc_vcs.sdk.data import geometry

_TYPE = re.compile(r"geoarrow\.(\w+)\(|Geo(?:metry|graphy)\(")
_ENCODINGS = ("wkb", *(name.lower() for name in geometry.TYPES))


def encodings(about: Mapping[str, Any], column_types: Mapping[str, str]) -> dict[str, str]:
    """By the name of each such column: "wkb", or a GeoArrow type such as "polygon"."""
    typed = ((name, _TYPE.match(kind)) for name, kind in column_types.items())
    found = {name: match[1] or "wkb" for name, match in typed if match}
    found |= {
        name: str(said.get("encoding")).lower()
        for name, said in layers.described_columns(about).items()
    }
    return {
        name: kind for name, kind in found.items() if kind in _ENCODINGS and name in column_types
    }


def coverings(about: Mapping[str, Any], schema: pa.Schema) -> set[str]:
    """The columns that repeat the bounds of each geometry, as an index.

    Some versions of GeoParquet declare such a column, and others only have it.
    """
    described = layers.described_columns(about)
    found = {field.name for field in schema if described and _is_usual_covering(field)}
    for said in described.values():
        match said:
            case {"covering": {"bbox": {"xmin": [str(column), _]}}}:
                found.add(column)
    return found


def _is_usual_covering(field: pa.Field) -> bool:
    is_box = field.name == "bbox" and types.is_struct(field.type)
    return is_box and {inner.name for inner in field.type} == {"xmin", "ymin", "xmax", "ymax"}


def cells(array: pa.Array, encoding: str, spell_leaf: nested.SpellLeaf) -> pl.Series:
    stored = getattr(array, "storage", array)
    binary = (types.is_binary, types.is_large_binary, types.is_binary_view)
    if encoding == "wkb" and any(test(stored.type) for test in binary):
        return geometry.prefix(encoding) + leaves.series(stored).bin.encode("base64")
    spelled = nested.cells(array, spell_leaf)
    native = encoding != "wkb" and nested.is_nested(array.type)
    return geometry.prefix(encoding) + spelled if native else spelled
