"""What a file says of its geometry as a whole: the reference system and the bounds."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data import Table, documents

_WKT_NAME = re.compile(r'\s*(\w+)\s*[\[(]\s*"([^"]*)"')
_WKT_CODE = re.compile(r'(?:AUTHORITY|ID)\[\s*"(\w+)"\s*,\s*"?(\w+)"?\s*\]\s*\]\s*$')
_WKT_UNIT = re.compile(r'UNIT\[\s*"([^"]*)"')
_URN = re.compile(r"(EPSG|OGC|ESRI)[:/](?:[\d.]*[:/])?(\w+)$", re.IGNORECASE)
_WGS84 = ("EPSG:4326", "OGC:CRS84", "GCS_WGS_1984", "WGS 84", "WGS84", "WGS 84 (CRS84)")
"""All these formats put longitude first, so the order of the axes in a definition is no matter."""
_MERCATOR = re.compile(r"(?:pseudo|web|world).mercator", re.IGNORECASE)
"""Its metres are those of the ground only at the equator."""
_DERIVED = ("crs", "bbox", "encoding", "geometry_types", "covering", "orientation")
"""What GeoParquet says of a column that is told here, or that follows from its geometries."""


@frozen
class System:
    """A coordinate reference system."""

    name: str = ""
    code: str = ""
    unit: str = ""
    """Either "degree" or "metre", or empty if it is neither or not known."""
    definition: str = ""

    def __str__(self) -> str:
        both = f"{self.name} ({self.code})" if self.name and self.code else ""
        return both or self.name or self.code or "an unnamed one"


WGS84 = System("WGS 84", "EPSG:4326", "degree")


@frozen
class Layer:
    """One column of geometry."""

    system: System | None = None
    bounds: tuple[float, ...] = ()
    """The least x and y, and the greatest, as the file states them."""


def of(table: Table) -> dict[str, Layer]:
    """By column. Raster tiles have the name ""."""
    about = table.about
    if _is_geojson(about):
        return {"geometry": _layer(about)}
    found = {
        name: _layer(described)
        for name, said in table.about_columns.items()
        if (described := _described_by_type(table, name, said)) is not None
    }
    return found | {name: _layer(said) for name, said in described_columns(about).items()}


def rest(table: Table) -> tuple[dict[str, Any], dict[str, Mapping[str, Any]]]:
    """`about` and `about_columns`, without what `of` gives and what only follows from the rows."""
    about, columns = dict(table.about), dict(table.about_columns)
    if _is_geojson(about):
        return _without(about, ("crs", "bbox")), columns
    for name, said in columns.items():
        if (described := _described_by_type(table, name, said)) is not None:
            own = _without(described, (*_DERIVED, "crs_type", "Type"))
            columns[name] = _without(said, ("extension", "geometry")) | own
    for name, said in described_columns(about).items():
        columns[name] = {**columns.get(name, {}), **_without(said, _DERIVED)}
    return _without(about, ("geo",)) if described_columns(about) else about, columns


def _is_geojson(about: Mapping[str, Any]) -> bool:
    return about.get("type") == "FeatureCollection"


def described_columns(about: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """What GeoParquet's metadata says of each geometry column. Other readers give the same."""
    match about:
        case {"geo": {"columns": dict(columns)}}:
            return {name: said for name, said in columns.items() if isinstance(said, dict)}
    return {}


def _described_by_type(table: Table, name: str, said: Mapping[str, Any]) -> dict[str, Any] | None:
    """The metadata of a column of GeoArrow's types or of Parquet's own."""
    if table.types.get(name) != "geometry":
        return None
    found = said.get("extension") or said.get("geometry") or {}
    return found if isinstance(found, dict) else {}


def _without(mapping: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name not in names}


def _layer(said: Mapping[str, Any]) -> Layer:
    """GeoJSON and GeoParquet mean WGS 84 unless they say otherwise."""
    try:
        box = [float(str(number)) for number in said.get("bbox") or ()]
    except (TypeError, ValueError):
        box = []
    corners = (*box[:2], *box[len(box) // 2 :][:2]) if len(box) >= 4 and any(box) else ()
    return Layer(_system(said["crs"]) if "crs" in said else WGS84, corners)


def _system(given: Any) -> System | None:
    """From WKT, PROJJSON, a code such as "EPSG:4326", or the `crs` of older GeoJSON."""
    match given:
        case None | "":
            return None
        case {"properties": {"name": str(name)}}:
            return _system(name)
        case {"type": "EPSG", "properties": {"code": code}}:
            return _system(f"EPSG:{code}")
        case dict():
            found = _from_json(given)
        case _:
            found = _from_text(str(given))
    if _MERCATOR.search(found.name):
        return replace(found, unit="")
    return WGS84 if (found.code or found.name) in _WGS84 else found


def _from_json(given: dict[str, Any]) -> System:
    identifier = given["id"] if isinstance(given.get("id"), dict) else {}
    authority = str(identifier.get("authority") or "NONE").upper()
    code = f"{authority}:{identifier.get('code')}" if authority != "NONE" else ""
    if "wkt" in given:
        found = _from_text(str(given["wkt"]))
        return System(
            found.name or str(given["name"]), code or found.code, found.unit, found.definition
        )
    match given:
        case {"coordinate_system": {"axis": [{"unit": "degree" | "metre" as unit}, *_]}}:
            pass
        case _:
            unit = ""
    definition = documents.canonical(_without(given, ("$schema",)), by_value=True)
    return System(str(given.get("name", "")), code, unit, definition)


def _from_text(text: str) -> System:
    if not (named := _WKT_NAME.match(text)):
        urn = _URN.search(text)
        return System(code=f"{urn[1]}:{urn[2]}".upper()) if urn else System(text)
    code, units = _WKT_CODE.search(text), _WKT_UNIT.findall(text)
    unit = "metre" if units and units[-1].lower() in ("metre", "meter") else ""
    unit = "degree" if named[1].upper().startswith("GEOG") else unit
    return System(named[2], f"{code[1]}:{code[2]}" if code else "", unit, "".join(text.split()))
