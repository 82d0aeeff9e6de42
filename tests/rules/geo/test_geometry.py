"""Geometry is told as geometry, and alike in every format."""

import json
import re
import sys

import pyarrow as pa
import pytest
import shapely
from files import parquet
from geo_support import FIELDS, METRES, WELLS, geojson, geoparquet, gpkg, said, shp, square
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity
from support import compare, extracted, node, sides

import binoc_vcs
from binoc_vcs.rules.geo import descriptions
from binoc_vcs.sdk.data import geometry
from binoc_vcs.tables.geometry import differences, shapes, tally

every_format = pytest.mark.parametrize("write", [shp, geojson, geoparquet, gpkg])
NOTCHED = shapely.Polygon([(3, 0), (4, 0), (4, 1), (3.5, 0.5), (3, 1)])


def story(old, new, config=None):
    headline, *rest = said(compare(old, new, config))
    rest = [re.sub(r" \(fid \d\)", "", line) for line in rest]
    return [headline.partition(": ")[2], *(line for line in rest if "stated bounds" not in line)]


@every_format
def test_a_point_that_moved_within_the_bounds(write):
    assert story(write(WELLS), write(WELLS | {"Birch": shapely.Point(3.51, 0.5)})) == [
        "1 geometry moved by 1.11 km",
        "Geometry: Birch: geometry moved 1.11 km east, to 3.51, 0.5",
    ]


@every_format
def test_polygons_that_moved_were_reshaped_came_and_were_cleared(write):
    changed = {"Birch": NOTCHED, "Cedar": square(6, -1), "Elm": None, "Oak": square(20, 0)}
    headline, *rest = story(write(FIELDS), write(FIELDS | changed))
    assert "1 geometry reshaped (4 → 5 vertices); 1 geometry moved by 111 km" in headline
    assert "Birch: geometry reshaped: 4 → 5 vertices, area -25%" in rest
    assert "Cedar: geometry moved 111 km south" in rest
    assert "Elm: geometry (polygon of 4 vertices near 9.5, 0.5) → " in "".join(rest)
    assert "geometry (polygon of 4 vertices near 20.5, 0.5)" in "".join(rest)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("POINT (1 2)", "POINT (2 1)", "had x and y exchanged"),
        ("POINT (1.23456 2.34567)", "POINT (1.235 2.346)", "rounded to 3 decimals"),
        ("POINT Z (1 2 3)", "POINT Z (1 2 4)", "changed only in heights or measures"),
        ("POINT (1 2)", "MULTIPOINT (1 2)", "written differently, with the same shape"),
        ("POINT (1 2)", "LINESTRING (1 2, 3 4)", "changed type"),
        ("LINESTRING (0 0, 1 5)", "LINESTRING (1 5, 0 0)", "reversed in direction"),
        ("LINESTRING (0 0, 1 5)", "LINESTRING (0 0, 1 6)", "reshaped"),
        ("POINT (1 2)", "POINT (1.00000000000001 2)", descriptions.PLAIN["noise"]),
        ("POINT (8.7 50.1)", "POINT (476000 5550000)", descriptions.PLAIN["projected"]),
        ("POINT (476000 5550000)", "POINT (8.7 50.1)", descriptions.PLAIN["unprojected"]),
        ("POINT (500 500)", "POINT (503 504)", "moved by 5 units"),
    ],
)
@pytest.mark.parametrize("write", [geojson, geoparquet])
def test_each_kind_of_change(write, old, new, words):
    before, after = (write(WELLS | {"Ash": shapely.from_wkt(text)}) for text in (old, new))
    assert story(before, after)[0] == f"1 geometry {words}"


@given(st.integers(0, 4), st.booleans(), st.booleans())
@settings(derandomize=True, max_examples=20)
def test_the_start_and_turn_of_a_ring_and_the_order_of_parts_are_spelling(start, turned, swapped):
    ring = list(NOTCHED.exterior.coords)[:-1]
    other = shapely.Polygon((ring[start:] + ring[:start])[:: -1 if turned else 1])
    both = [NOTCHED, square(9, 9)], [other, square(9, 9)][:: -1 if swapped else 1]
    old, new = (geometry.stored_cell("wkb", shapely.MultiPolygon(parts).wkb) for parts in both)
    assert differences.between(old, new).kind == "respelled"
    assert shapes.normal_cell(old) == shapes.normal_cell(new)


SHIFTED = {name: affinity.translate(shape, 5e5, 4e6) for name, shape in WELLS.items()}


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        (shp(WELLS), shp(SHIFTED, METRES), "Local_Grid"),
        (gpkg(WELLS), gpkg(SHIFTED, 27700, METRES), "Local_Grid (EPSG:27700)"),
        (
            geoparquet(WELLS),
            geoparquet(SHIFTED, crs={"name": "Grid", "id": {"authority": "EPSG", "code": 27700}}),
            "Grid (EPSG:27700)",
        ),
        (
            geojson(WELLS),
            geojson(SHIFTED, crs={"properties": {"name": "urn:ogc:def:crs:EPSG::27700"}}),
            "EPSG:27700",
        ),
    ],
)
def test_a_new_reference_system_moves_nothing(old, new, name):
    assert story(old, new)[0] == (
        f"Reference system changed from WGS 84 (EPSG:4326) to {name}; "
        "coordinates changed in 5 geometries"
    )


@pytest.mark.parametrize(
    ("prj", "far"),
    [
        (METRES, "30 m"),
        (METRES.replace("Local_Grid", "Web_Mercator"), "30 units"),
        ("", "30 units"),
    ],
)
def test_a_distance_is_in_metres_only_where_that_is_known(prj, far):
    moved = SHIFTED | {"Elm": affinity.translate(SHIFTED["Elm"], 0, 30)}
    assert story(shp(SHIFTED, prj), shp(moved, prj))[0] == f"1 geometry moved by {far}"


def test_many_rounded_geometries_are_told_once():
    old, new = (
        geojson({f"well {n}": shapely.Point(n + x, 0.5) for n in range(20)})
        for x in (0.12345, 0.123)
    )
    assert story(old, new) == ["20 geometries rounded to 3 decimals, by up to 50 m"]


def test_the_oldest_spelling_of_a_reference_system():
    old = geojson(WELLS, crs={"type": "EPSG", "properties": {"code": 4326}})
    new = geojson(WELLS | {"Fir": shapely.Point(12.5, 1.5)})
    assert story(old, new)[0] == "1 geometry moved by 111 km"


def test_a_column_of_bounds_is_no_news_even_if_it_is_not_declared():
    assert story(geoparquet(WELLS), geoparquet(WELLS, covering=None)) == [
        "Saved differently; data identical"
    ]


def test_a_newer_geopackage_standard_is_no_news():
    data = gpkg(WELLS)["t.gpkg"]
    newer = data[:60] + (10300).to_bytes(4) + data[64:]
    assert story({"t.gpkg": data}, {"t.gpkg": newer}) == ["Saved differently; data identical"]


def test_stated_bounds_are_a_headline_only_if_nothing_else_changed():
    old, new = (geoparquet(WELLS, bbox=[0, 0, east, 1]) for east in (13, 20))
    assert "bounds changed from (0, 0 to 13, 1) to (0, 0 to 20, 1)" in said(compare(old, new))[0]


@pytest.mark.parametrize("write", [geojson, geoparquet])
def test_a_layer_in_another_format_is_the_same_layer(write):
    [line] = said(compare(shp(FIELDS), write(FIELDS)))
    assert "converted from shapefile" in line
    assert "geometr" not in line


@every_format
def test_coordinates_within_a_tolerance_are_not_counted(write):
    moved = WELLS | {"Ash": shapely.Point(0.5000001, 0.5), "Fir": shapely.Point(12, 0.5)}
    config = "dataset: {tables: {defaults: {tolerance: {absolute: 0.001}}}}"
    headline = story(write(WELLS), write(moved), config)[0]
    assert headline.startswith("1 geometry moved by 55.6 km")
    assert "within the tolerance" in headline


def test_history_without_values_has_no_coordinate_or_distance(empty):
    empty.commit(shp(WELLS) | {".binoc.yaml": "history: {values: never}"})
    empty.commit(shp(WELLS | {"Fir": shapely.Point(12.75, 0.5)}))
    text = empty.binoc("changelog")
    assert "1 geometry moved" in text
    assert not any(secret in text for secret in ("Fir", "12.75", "km"))


@every_format
def test_an_extract_gives_geojson(write, tmp_path):
    both = sides(tmp_path, write(WELLS), write(WELLS | {"Fir": shapely.Point(12, 1)}))
    path = next(iter(write(WELLS))) + "/>t" * (write is gpkg)
    [_, (*_, new)] = extracted(binoc_vcs.diff(*both, no_index=True), path, "cells_changed")
    assert json.loads(new) == {"type": "Point", "coordinates": [12, 1]}


def test_an_outline_with_no_attributes_is_known_by_its_place():
    old = {n: square(3 * n, 0) for n in range(12)}
    new = dict(reversed((old | {1: NOTCHED, 5: square(40, 9)}).items()))
    headline = story(geojson(old), geojson(new))[0]
    assert headline.startswith("1 row added; 1 row removed (still 12); 1 geometry reshaped")
    assert story(geojson({1: square(3, 0)}), geojson({1: NOTCHED}))[0].startswith("1 geometry resh")


@pytest.mark.parametrize(
    "wrap", [lambda shape: shape, lambda s: {"type": "Feature", "geometry": s}]
)
def test_a_geometry_in_a_document_is_one_value(wrap):
    old, new = (
        {"t.geojson": json.dumps(wrap(s.__geo_interface__))} for s in (square(3, 0), NOTCHED)
    )
    headline, example = story(old, new)
    assert headline == "1 value changed"
    assert example.endswith(
        "(polygon of 4 vertices near 3.5, 0.5) → "
        "(polygon of 5 vertices near 3.5, 0.5; reshaped: 4 → 5 vertices, area -25%)"
    )


@pytest.mark.parametrize("coordinates", [[1], [[1, 2]], ["a", "b"], [1e999, 2], [1, None]])
def test_coordinates_that_make_no_sense_are_shown_as_written(coordinates):
    old, new = (
        [{"id": 1, "at": {"type": "Point", "coordinates": c}}] for c in ([3, 4], coordinates)
    )
    assert story({"t.json": json.dumps(old)}, {"t.json": json.dumps(new)})[0] == "1 value changed"


def test_geoarrow_points():
    def write(y):
        field = pa.field("at", pa.struct({"x": pa.float64(), "y": pa.float64()}))
        field = field.with_metadata({"ARROW:extension:name": "geoarrow.point"})
        columns = {"id": [1, 2], "at": [{"x": 0, "y": 0}, {"x": 5, "y": y}]}
        return {"t.parquet": parquet(pa.table(columns, pa.schema([("id", pa.int64()), field])))}

    assert story(write(1), write(2))[0] == "1 geometry in 'at' moved by 111 km"


def test_a_geopackage_tells_of_its_layers_and_not_of_its_indexes():
    assert said(compare({}, gpkg(WELLS)))[0] == "t.gpkg: New database (1 table)"
    fewer = {name: shape for name, shape in WELLS.items() if name != "Ash"}
    assert story(gpkg(WELLS), gpkg(fewer))[0].startswith("1 row removed (5 → 4); 'fid' was renumb")
    assert story(gpkg(WELLS), gpkg(WELLS, title="Wells"))[0] == "Metadata: 1 value added"


def test_past_a_limit_geometries_are_only_counted(monkeypatch):
    monkeypatch.setattr(tally, "MAX_EXAMINED", 3)
    moved = {name: affinity.translate(shape, 0, 1) for name, shape in WELLS.items()}
    headline = story(geojson(WELLS), geojson(moved))[0]
    assert headline == "3 geometries moved by 111 km; 2 geometries changed (not examined)"


def test_without_the_extra_stored_geometry_is_bytes_and_geojson_is_told(monkeypatch):
    moved = WELLS | {"Fir": shapely.Point(12.5, 1.5)}
    stored, plain = ((write(WELLS), write(moved)) for write in (geoparquet, geojson))
    monkeypatch.setitem(sys.modules, "shapely", None)
    found = node(compare(*stored), "t.parquet")
    assert found.summary == "1 geometry changed in the stored bytes"
    assert any("`geo` extra" in remark.message for remark in found.diagnostics)
    assert story(*plain)[0] == "1 geometry moved by 111 km"
