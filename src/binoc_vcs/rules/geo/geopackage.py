"""What a GeoPackage adds to a SQLite database: a catalogue, indexes, and geometries as blobs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from binoc_vcs.rules.parse import typed
from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.artifacts import Cell

if TYPE_CHECKING:
    from sqlite3 import Connection

_CATALOGUE = "gpkg_contents"
_UPKEEP = re.compile(
    r"gpkg_(contents|geometry_columns|spatial_ref_sys|extensions|ogr_contents)$|rtree_"
    r"|trigger_(insert|delete)_feature_count_|gpkg_.*_(insert|update)$",
    re.IGNORECASE,
)
"""The indexes, the triggers that maintain them, and what is told with each layer."""
_ENVELOPE_BYTES = (0, 32, 48, 48, 64)
_HEADER, _EXTENDED = 8, 1 << 5


def without_upkeep(database: Connection, objects: list[Any]) -> list[Any]:
    """Of the type, name and SQL of each object, those that are news. An unused table is not."""
    if not is_one(database):
        return objects

    def is_news(kind: str, name: str) -> bool:
        if _UPKEEP.match(name):
            return False
        standard = kind == "table" and re.fullmatch(r"gpkg_\w+", name)
        return not standard or bool(_rows(database, f"SELECT 1 FROM {name} LIMIT 1"))

    return [row for row in objects if is_news(*row[:2])]


def about(database: Connection, table: str) -> dict[str, Any]:
    """What the catalogue says of a layer, with its geometry described as GeoParquet would."""
    query = f"SELECT * FROM {_CATALOGUE} WHERE table_name = ? COLLATE NOCASE"
    if not (is_one(database) and (entries := _rows(database, query, table))):
        return {}
    entry = entries[0]
    query = "SELECT * FROM gpkg_geometry_columns WHERE table_name = ? COLLATE NOCASE"
    has_columns = _has_table(database, "gpkg_geometry_columns")
    [column, *_] = (has_columns and _rows(database, query, table)) or [entry]
    found = {"description": entry.get("description") or None}
    found["title"] = entry.get("identifier") if entry.get("identifier") != table else None
    if entry.get("data_type") != "attributes":
        bounds = [entry.get(name) for name in ("min_x", "min_y", "max_x", "max_y")]
        described = {"crs": _system(database, column.get("srs_id")), "bbox": bounds}
        found["geo"] = {"columns": {column.get("column_name", ""): described}}
    return {name: value for name, value in found.items() if value}


def cell(value: Any) -> Cell:
    """A geometry without its header, whose envelope and reference system only repeat others."""
    if isinstance(value, bytes) and value.startswith(b"GP") and len(value) > _HEADER:
        flags = value[3]
        if (envelope := flags >> 1 & 0b111) < len(_ENVELOPE_BYTES) and not flags & _EXTENDED:
            return geometry.stored_cell("wkb", value[_HEADER + _ENVELOPE_BYTES[envelope] :])
    return typed.cell(value)


def _system(database: Connection, number: Any) -> dict[str, Any] | None:
    query = "SELECT * FROM gpkg_spatial_ref_sys WHERE srs_id = ?"
    [row, *_] = _rows(database, query, number) or [{}]
    if (definition := row.get("definition", "undefined")) == "undefined" and number in (
        None,
        0,
        -1,
    ):
        return None
    code = {"authority": row.get("organization"), "code": row.get("organization_coordsys_id")}
    return {"name": row.get("srs_name"), "id": code, "wkt": definition}


def is_one(database: Connection) -> bool:
    return _has_table(database, _CATALOGUE) and _has_table(database, "gpkg_spatial_ref_sys")


def _has_table(database: Connection, name: str) -> bool:
    return bool(_rows(database, "SELECT 1 FROM sqlite_master WHERE name = ?", name))


def _rows(database: Connection, query: str, *values: object) -> list[dict[str, Any]]:
    cursor = database.execute(query, values)
    names = [column[0].lower() for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]
