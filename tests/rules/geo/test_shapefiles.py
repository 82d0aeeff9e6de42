"""A shapefile and its sidecars are one table, wherever they are kept."""

import datetime
import io
import json
import shutil
import sys

import pytest
import shapefile
import shapely
from files import zipped
from geo_support import FIELDS, WELLS, said, shp
from hypothesis import given, settings
from hypothesis import strategies as st
from support import compare, extracted, node, sides, summaries

import binoc_vcs

DEEPER = shp(WELLS, depth=9)
ONE_CELL = ["t.shp: 1 cell changed", "Changed: Ash: depth '7' → '9'"]


def dbf(rows, encoding="utf-8"):
    with shapefile.Writer(dbf=(data := io.BytesIO()), encoding=encoding) as writer:
        for field in ("name", "C", 12), ("size", "N", 9, 3), ("day", "D"), ("open", "L"):
            writer.field(*field)
        for row in rows:
            writer.record(*row)
    return data.getvalue()


def test_a_changed_sidecar_keeps_its_node_and_is_told_by_the_table():
    changeset = compare(shp(WELLS), DEEPER)
    assert said(changeset) == ONE_CELL
    assert node(changeset, "t.dbf").details["set"] == "t.shp"


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ({}, shp(WELLS), "t.shp: New table (3 columns, 5 rows)"),
        (shp(WELLS), {}, "t.shp: Table removed (3 columns, 5 rows)"),
        (shp(WELLS), shp(WELLS, stem="u"), "u.shp: Moved from t.shp"),
        (shp(WELLS), shp(WELLS, stem="u", depth=9), "u.shp: Moved from t.shp; 1 cell changed"),
        (
            shp(WELLS),
            shp(WELLS) | shp(WELLS, stem="u", depth=9),
            "u.shp: New table (3 columns, 5 rows)",
        ),
        (shp(WELLS), shp(WELLS, ""), "t.shp: Reference system removed (it was WGS 84 (EPSG:4326))"),
        (shp(WELLS), shp(WELLS) | {"t.qix": "x"}, "t.shp: Saved differently; data identical"),
        (
            {"z.zip": zipped(**shp(WELLS))},
            {"z.zip": zipped(**DEEPER)},
            "z.zip/>t.shp: 1 cell changed",
        ),
        (
            *(
                {name.upper(): data for name, data in files.items()}
                for files in (shp(WELLS), DEEPER)
            ),
            "T.SHP: 1 cell changed",
        ),
    ],
)
def test_the_files_have_one_line(old, new, line):
    assert [entry for entry in said(compare(old, new)) if not entry.startswith("Changed")] == [line]


def test_a_reference_system_in_common_is_no_leak_between_splits():
    train = shp(WELLS, stem="train/a") | {"test/readme.txt": "x"}
    changeset = compare(train, train | shp({"Oak": shapely.Point(9, 9)}, stem="test/b"))
    assert not any("binoc.split-overlap" in found.tags for found in changeset.root.walk())


def test_two_shapefiles_that_are_named_directly(tmp_path):
    old, new = (folder / "t.shp" for folder in sides(tmp_path, shp(WELLS), DEEPER))
    assert said(binoc_vcs.diff(old, new, no_index=True)) == ONE_CELL
    (tmp_path / "alone").mkdir()
    assert not binoc_vcs.diff(shutil.copy(old, tmp_path / "alone"), new, no_index=True).changed


def test_naming_the_shp_covers_its_sidecars(empty):
    empty.commit(shp(WELLS) | {".binoc.yaml": "dataset: {include: ['*.shp']}"}, "v1")
    empty.commit(DEEPER, "v2")
    assert said(empty.diff("v1", "v2", paths=["t.shp"])) == ONE_CELL


@pytest.mark.parametrize("store", ["dvc", "git-lfs"])
def test_unchanged_parts_are_read_through_their_pointers(empty, store):
    if not shutil.which(store):
        pytest.skip(f"{store} is not installed")
    for command in ["init -q"] if store == "dvc" else ["install --local", "track t.*"]:
        empty.run(store, *command.split())
    for tag, files in ("v1", shp(WELLS)), ("v2", DEEPER):
        empty.write(files)
        if store == "dvc":
            empty.run("dvc", "add", "-q", *files)
        empty.commit(tag=tag)
    assert said(empty.diff("v1", "v2")) == said(empty.diff("v1", "v2", paths=["t.shp"])) == ONE_CELL
    assert said(empty.diff("v1")) == ONE_CELL
    assert "t.shp**: 1 cell changed" in empty.binoc("changelog")
    assert empty.json("log", "t.shp")[0]["summary"] == "1 cell changed"


def test_the_history_of_a_row_has_its_attributes_and_its_shape(empty):
    empty.commit(shp(WELLS))
    empty.commit(DEEPER)
    empty.commit(shp(WELLS | {"Ash": shapely.Point(0.5, 1)}, depth=9))
    moved, deepened, *_ = empty.json("log", "t.shp", "--row", "Ash")
    assert (deepened["column"], deepened["old"], deepened["new"]) == ("depth", "7", "9")
    assert json.loads(moved["new"]) == {"type": "Point", "coordinates": [0.5, 1]}
    told = empty.binoc("log", "t.shp", "--row", "Ash")
    assert "geometry (point at 0.5, 0.5) → (point at 0.5, 1)" in told


def test_the_driver_does_not_join_files_of_different_ages(empty):
    empty.commit(shp(WELLS), "v1")
    empty.commit(shp(WELLS | {"Oak": shapely.Point(1, 1)}), "v2")
    empty.binoc("install", "--driver")
    text = empty.git("diff", "v1", "v2")
    assert text.count("1 row added") == 2
    assert "Read without a dbf file" in text


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ({"t.shp": DEEPER["t.shp"][:-9]}, "corrupt or cut short"),
        ({"t.shp": "<html>Not found</html>"}, "it is not a shapefile"),
        ({"t.dbf": DEEPER["t.dbf"][:-20]}, "the DBF file is corrupt or cut short"),
        ({"t.dbf": dbf([("a", 1, None, None)])}, "it has 5 shapes, but its DBF file has 1 record"),
        ({"t.shx": shp(FIELDS)["t.shx"]}, "its shx file is another's"),
    ],
)
def test_damage_to_any_part_is_damage_to_the_table(broken, cause):
    found = node(compare(shp(WELLS), shp(WELLS) | broken), "t.shp")
    assert cause in found.diagnostics[0].message
    assert "binoc.unreadable" in found.tags


@given(st.sampled_from(["t.shp", "t.shx", "t.dbf"]), st.integers(0, 10**6), st.integers(0, 255))
@settings(derandomize=True, max_examples=80, deadline=None)
def test_no_changed_byte_makes_a_rule_fail(name, place, byte):
    data = bytearray((files := shp(FIELDS))[name])
    data[place % len(data)] = byte
    changeset = compare(files, files | {name: bytes(data)})
    assert not [d for d in changeset.diagnostics if d.message.startswith("The rule")]


def test_without_the_extra_the_bytes_are_told(monkeypatch):
    old = shp(WELLS)
    monkeypatch.setitem(sys.modules, "shapefile", None)
    headline, error = said(compare(old, DEEPER))
    assert headline.startswith("t.shp: Bytes changed") and "with its sidecars" in headline
    assert "pip install pyshp shapely" in error


def test_a_dbf_file_on_its_own(tmp_path):
    rows = [("Zoë", 1.5, datetime.date(2024, 3, 1), True), ("Bo", None, None, None)]
    both = sides(tmp_path, {}, {"t.dbf": dbf(rows)})
    assert extracted(binoc_vcs.diff(*both, no_index=True), "t.dbf", "rows_added") == [
        ["name", "size", "day", "open"],
        ["Zoë", "1.5", "2024-03-01", "true"],
        ["Bo", "", "", ""],
    ]


def test_a_record_that_is_marked_as_deleted_is_gone():
    data = dbf([("Al", 1, None, None), ("Bo", 2, None, None)])
    changeset = compare({"t.dbf": data}, {"t.dbf": data.replace(b" Bo", b"*Bo")})
    assert summaries(changeset) == {"t.dbf": "1 row removed (2 → 1)"}


def test_the_code_page_file_names_the_encoding():
    old, new = (
        {"t.dbf": dbf([("Омск", 1, None, None)], codec), "t.cpg": name}
        for codec, name in (("cp1251", "ANSI 1251"), ("utf-8", "UTF-8"))
    )
    [line] = said(compare(old, new))
    assert "UTF-8" in line and "data identical" in line
