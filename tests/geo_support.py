"""Write one layer of features in each format that holds geometry."""

import io
import json
import sqlite3
import struct

import pyarrow as pa
import shapefile
import shapely
from files import parquet

import binoc_vcs

DEGREES = 'GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984"],UNIT["Degree",0.0174532925199433]]'
METRES = f'PROJCS["Local_Grid",{DEGREES},PROJECTION["Transverse_Mercator"],UNIT["Meter",1.0]]'


def square(x, y, side=1):
    return shapely.box(x, y, x + side, y + side)


FIELDS = {name: square(3 * n, 0) for n, name in enumerate(("Ash", "Birch", "Cedar", "Elm", "Fir"))}
WELLS = {name: shape.centroid for name, shape in FIELDS.items()}


def shp(layer, prj=DEGREES, stem="t", depth=7):
    parts = {ending: io.BytesIO() for ending in ("shp", "shx", "dbf")}
    with shapefile.Writer(**parts) as writer:
        writer.field("name", "C", 20)
        writer.field("depth", "N", 8, 2)
        for name, shape in layer.items():
            writer.record(name, depth if name == "Ash" else 7)
            writer.shape(json.loads(shapely.to_geojson(shape))) if shape else writer.null()
    files = {f"{stem}.{ending}": data.getvalue() for ending, data in parts.items()}
    return files | ({f"{stem}.prj": prj} if prj else {})


def geojson(layer, **members):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name, "depth": 7} if isinstance(name, str) else {},
            "geometry": shape and shape.__geo_interface__,
        }
        for name, shape in layer.items()
    ]
    return {"t.geojson": json.dumps({"type": "FeatureCollection", **members, "features": features})}


def geoparquet(layer, **described):
    """With a covering: a column that repeats the bounds of each geometry."""
    corners = "xmin", "ymin", "xmax", "ymax"
    covering = {"bbox": {corner: ["bbox", corner] for corner in corners}}
    geo = {"columns": {"geometry": {"encoding": "WKB", "covering": covering, **described}}}
    columns = {
        "name": list(layer),
        "depth": [7] * len(layer),
        "geometry": [shape and shape.wkb for shape in layer.values()],
        "bbox": [s and dict(zip(corners, s.bounds, strict=True)) for s in layer.values()],
    }
    return {"t.parquet": parquet(pa.table(columns, metadata={"geo": json.dumps(geo)}))}


def gpkg(layer, code=4326, wkt=DEGREES, title="t"):
    database = sqlite3.connect(":memory:")
    database.executescript("""
        CREATE TABLE gpkg_spatial_ref_sys
            (srs_name, srs_id, organization, organization_coordsys_id, definition);
        CREATE TABLE gpkg_contents (table_name, data_type, identifier, last_change, srs_id);
        CREATE TABLE gpkg_geometry_columns (table_name, column_name, srs_id);
        CREATE TABLE gpkg_tile_matrix (table_name);
        CREATE TABLE t (fid INTEGER PRIMARY KEY, geometry GEOMETRY, name TEXT, depth REAL);
        CREATE VIRTUAL TABLE rtree_t_geometry USING rtree(id, minx, maxx);
    """)
    run = database.execute
    run("INSERT INTO gpkg_spatial_ref_sys VALUES ('', ?, 'EPSG', ?, ?)", (code, code, wkt))
    run("INSERT INTO gpkg_contents VALUES ('t', 'features', ?, ?, ?)", (title, str(layer), code))
    run("INSERT INTO gpkg_geometry_columns VALUES ('t', 'geometry', ?)", (code,))
    for number, (name, shape) in enumerate(layer.items(), 1):
        blob = shape and b"GP\0\3" + struct.pack("<i4d", code, *shape.bounds) + shape.wkb
        run("INSERT INTO t VALUES (?, ?, ?, 7)", (number, blob, name))
        if shape:
            run("INSERT INTO rtree_t_geometry VALUES (?, ?, ?)", (number, *shape.bounds[::2]))
    return {"t.gpkg": database.serialize()}


def said(changeset):
    """The lines of a report, without their bullets and the remark on how rows were matched."""
    lines = binoc_vcs.render(changeset).splitlines()
    bullets = (line.strip().removeprefix("- ") for line in lines if line.strip().startswith("- "))
    return [line.replace("**", "") for line in bullets if "Rows were matched" not in line]
