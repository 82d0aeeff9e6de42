"""Cells that hold a geometry: as GeoJSON, or as a file stores it, to be decoded only if needed."""

from __future__ import annotations

import base64
import io
import json
import re
import struct
import warnings
from typing import Any

Geometry = dict[str, Any]
"""A GeoJSON geometry. A measure follows the height, and without one the height is NaN."""
TYPES = ("Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon")
COLLECTION = "GeometryCollection"
MARK = "⟦geometry "
PATTERN = rf'^{MARK}|^\{{"(bbox|coordinates|geometries)": '
"""Finds every geometry's cell, and few others."""
_STORED = re.compile(rf"{MARK}(\w+)⟧ ")
_SIMPLE = re.compile(rf'\{{"coordinates": \[[^"]*, "type": "(?:{"|".join(TYPES)})"\}}')
_MEMBERS = {"type", "coordinates", "geometries", "bbox"}
_GEOARROW = {name.lower(): name for name in TYPES}
_SHP_HEADER = 100


def prefix(encoding: str) -> str:
    """What precedes "wkb" or "shp" in base64, or a GeoArrow type such as "point" in JSON."""
    return f"{MARK}{encoding}⟧ "


def stored_cell(encoding: str, data: bytes) -> str:
    return prefix(encoding) + base64.b64encode(data).decode()


def is_stored(cell: str | None) -> bool:
    return bool(cell and cell.startswith(MARK))


def is_plainly_one(cell: str | None) -> bool:
    """A quick test that most geometries pass, and nothing else does."""
    return is_stored(cell) or bool(cell and _SIMPLE.fullmatch(cell))


def may_be_one(cell: str | None) -> bool:
    return bool(cell and re.match(PATTERN, cell))


def is_geometry(value: Any) -> bool:
    """Whether a value of a document is a GeoJSON geometry with nothing else in it."""
    if not (isinstance(value, dict) and value.keys() <= _MEMBERS):
        return False
    kind = value.get("type")
    if kind == COLLECTION:
        return isinstance(inner := value.get("geometries"), list) and all(map(is_geometry, inner))
    return kind in TYPES and isinstance(value.get("coordinates"), list)


def decode(cell: str | None) -> Geometry | None:
    """None if the cell is no geometry, if it is of a rare kind, or if the extra is missing."""
    if not (cell and may_be_one(cell)):
        return None
    try:
        if not (stored := _STORED.match(cell)):
            return value if is_geometry(value := json.loads(cell)) else None
        encoding, content = stored[1], cell[stored.end() :]
        if encoding in _GEOARROW:
            positions = json.loads(content, object_hook=_position)
            return {"type": _GEOARROW[encoding], "coordinates": positions}
        return (_from_wkb if encoding == "wkb" else _from_shp)(base64.b64decode(content))
    except MemoryError:
        raise
    except Exception:  # each library has its own errors, and the cell can be told as bytes
        return None


def text(cell: str) -> str:
    """A stored geometry as GeoJSON, or in hex if it cannot be decoded."""
    if found := decode(cell):
        return json.dumps(found, sort_keys=True)
    content = cell.partition("⟧ ")[2]
    return content if content.startswith(("[", "{")) else base64.b64decode(content).hex()


def _position(point: dict[str, float]) -> list[float]:
    rest = [point.get("z", float("nan")), point["m"]] if "m" in point else [point.get("z")]
    return [point["x"], point["y"], *(n for n in rest if n is not None)]


def _from_wkb(data: bytes) -> Geometry:
    import numpy as np
    import shapely

    def positions(simple: Any) -> Any:
        if simple.geom_type == "Polygon":
            return list(map(positions, shapely.get_rings(simple)))
        if simple.geom_type.startswith("Multi"):
            return list(map(positions, simple.geoms))
        measured = bool(simple.has_m)
        found = shapely.get_coordinates(simple, simple.has_z or measured, include_m=measured)
        return (np.ravel(found) if simple.geom_type == "Point" else found).tolist()

    def mapped(shape: Any) -> Geometry:
        if shape.geom_type == COLLECTION:
            return {"type": COLLECTION, "geometries": list(map(mapped, shape.geoms))}
        if shape.geom_type not in TYPES:
            raise NotImplementedError(shape.geom_type)
        return {"type": shape.geom_type, "coordinates": positions(shape)}

    with warnings.catch_warnings(action="ignore"):
        return mapped(shapely.from_wkb(data))


def _from_shp(record: bytes) -> Geometry:
    """pyshp reads only files, so the record is put in one. Lengths there count 16-bit words."""
    import shapefile

    body = struct.pack(">ii", 1, len(record) // 2) + record
    start = struct.pack(">i20xi", 9994, (_SHP_HEADER + len(body)) // 2) + struct.pack("<i", 1000)
    stream = io.BytesIO((start + record[:4]).ljust(_SHP_HEADER, b"\0") + body)
    shapefile.VERBOSE = False  # it would log each ring that runs the wrong way round
    with warnings.catch_warnings(action="ignore"):
        shape = next(shapefile.Reader(shp=stream).iterShapes())
    heights, measures = (list(getattr(shape, name, ())) for name in "zm")
    nan = [float("nan")] * len(shape.points)
    more = [heights] if heights else []
    if any(measure is not None for measure in measures):
        more = [heights or nan, [nan[0] if measure is None else measure for measure in measures]]
    shape.points = [(*xy[:2], *rest) for xy, *rest in zip(shape.points, *more, strict=True)]
    found: Geometry = json.loads(json.dumps(shape.__geo_interface__))
    return found
