"""Parquet, Arrow and Feather: values of every type, metadata, and damage."""

import io
import json
import random
import struct
from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from files import cells, parquet
from pyarrow import feather
from support import compare, extracted, node, sides

import binoc_vcs
from binoc_vcs import sdk
from binoc_vcs.rules.parse import columnar
from binoc_vcs.rules.parse.arrow import leaves
from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import byte_count, text

NOON = datetime(2024, 6, 1, 12, tzinfo=UTC)
EXTENSION = "ARROW:extension:name"


def arrow(table):
    with pa.ipc.new_file(data := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    return data.getvalue()


def changed(old, new, name="t.parquet"):
    return node(compare({name: old}, {name: new}), name)


def examples(found):
    [block] = found.detail_blocks
    return [(example.locator["at"], example.before, example.after) for example in block.examples]


VALUES = [
    (pa.time64("ns"), 3_723_000_000_001, "01:02:03.000000001"),
    (pa.time32("ms"), 3_723_500, "01:02:03.500000"),
    (pa.duration("ns"), 86_400_000_000_001, "1 day, 0:00:00.000000001"),
    (pa.duration("s"), -1, "-1 day, 23:59:59"),
    (pa.timestamp("ns"), 1, "1970-01-01 00:00:00.000000001"),
    (pa.timestamp("ms"), 2**48, "+10889-08-02 05:31:50.656"),
    (pa.timestamp("us", "+05:30"), NOON, "2024-06-01 17:30:00+05:30"),
    (pa.timestamp("us", "-03:30"), NOON, "2024-06-01 08:30:00-03:30"),
    (pa.timestamp("s", "Europe/Paris"), NOON, "2024-06-01 14:00:00+02:00"),
    (pa.timestamp("ms", "Mars/Olympus"), 0, "1970-01-01 00:00:00+00:00"),
    (pa.date32(), -800_000, "-0221-09-04"),
    (pa.date64(), 86_400_000, "1970-01-02"),
    (pa.decimal256(50, 2), Decimal("9" * 47 + ".50"), "9" * 47 + ".50"),
    (pa.decimal128(12, 10), Decimal("1E-10"), "0.0000000001"),
    (pa.float16(), 1.5, "1.5"),
    (pa.float32(), 0.1, "0.1"),
    (pa.float64(), 2.0, "2"),
    (pa.uint64(), 2**64 - 1, "18446744073709551615"),
    (pa.binary(), b"ab", "⟦2 bytes⟧ 6162"),
    (pa.uuid(), bytes(range(16)), "00010203-0405-0607-0809-0a0b0c0d0e0f"),
    (pa.json_(), '{"a":1}', '{"a":1}'),
    (pa.dictionary(pa.int8(), pa.string()), "ash", "ash"),
    (pa.list_(pa.timestamp("ns")), [1, None], '["1970-01-01 00:00:00.000000001", null]'),
    (pa.list_(pa.float64()), [1.0, float("nan")], "[1.0, NaN]"),
    (pa.map_(pa.int8(), pa.string()), [(2, "b"), (1, "a")], '{"1": "a", "2": "b"}'),
    (
        pa.struct({"z": pa.binary(), "a": pa.list_(pa.bool_())}),
        {"z": b"a", "a": [True]},
        '{"a": [true], "z": "⟦1 byte⟧ 61"}',
    ),
]


@pytest.mark.parametrize(("name", "write"), [("t.parquet", parquet), ("t.arrow", arrow)])
@pytest.mark.parametrize(("kind", "value", "spelled"), VALUES, ids=[str(v[0]) for v in VALUES])
def test_a_value_keeps_every_digit(name, write, kind, value, spelled, capfd):
    file = sdk.Blob(name, write(pa.table({"v": pa.array([None, value, None], kind)})))
    table = columnar.read(file)
    assert cells(table) == [[None], [spelled], [None]]
    assert documents.is_nested(table.types["v"]) == pa.types.is_nested(kind)
    assert not capfd.readouterr().err


def test_int96_reaches_far_years_and_nanoseconds():
    far = pa.array([datetime(9999, 12, 31), datetime(1650, 1, 2, 3), None], pa.timestamp("us"))
    fine = pa.array([[1], [], [-1]], pa.list_(pa.timestamp("ns")))
    data = parquet(pa.table({"far": far, "fine": fine}), flavor="spark", store_schema=False)
    assert cells(columnar.read(sdk.Blob("t.parquet", data))) == [
        ["9999-12-31 00:00:00", '["1970-01-01 00:00:00.000000001"]'],
        ["1650-01-02 03:00:00", "[]"],
        [None, '["1969-12-31 23:59:59.999999999"]'],
    ]


def test_int96_with_negative_nanoseconds_as_older_arrow_wrote_them():
    table = pa.table({"at": [datetime(1950, 1, 2, 3)]})
    data = parquet(table, flavor="spark", compression="none", write_statistics=False)
    hour, day = 3600 * 10**9, 2_433_284
    data = data.replace(
        struct.pack("<qi", 3 * hour, day), odd := struct.pack("<qi", -21 * hour, day + 1)
    )
    assert odd in data
    assert cells(columnar.read(sdk.Blob("t.parquet", data))) == [["1950-01-02 03:00:00"]]


def test_infinity_and_intervals_as_duckdb_writes_them(tmp_path, capfd):
    values = "'infinity'::TIMESTAMP, '-infinity'::DATE, INTERVAL '14 months 3 days 1.5 seconds'"
    duckdb.sql(f"COPY (SELECT {values}, [INTERVAL 1 DAY]) TO '{tmp_path}/t.parquet'")
    table = columnar.read(sdk.Blob("t.parquet", (tmp_path / "t.parquet").read_bytes()))
    assert cells(table) == [["infinity", "-infinity", "P14M3DT1.500S", '["P0M1DT0S"]']]
    assert not capfd.readouterr().err


def test_extension_types_are_read_by_their_storage():
    def field(name, kind, extension, described):
        return pa.field(
            name, kind, metadata={EXTENSION: extension, "ARROW:extension:metadata": described}
        )

    tensor = pa.fixed_shape_tensor(pa.int8(), [1, 2])
    fields = [
        field("scan", pa.binary(), "lab.scan", '{"unit": "mm"}'),
        field("month", pa.int64(), "pandas.period", '{"freq": "M"}'),
        pa.field("grid", tensor),
    ]
    columns = [[b"\x01"], [648], tensor.wrap_array(pa.array([[1, 2]], tensor.storage_type))]
    table = columnar.read(sdk.Blob("t.parquet", parquet(pa.table(columns, pa.schema(fields)))))
    assert cells(table) == [["⟦1 byte⟧ 01", "2024-01", "[1, 2]"]]
    assert table.types["scan"] == "lab.scan(Binary)"
    assert table.about_columns["scan"]["extension"] == {"unit": "mm"}


def test_unions_and_runs_survive_batches_and_picking(monkeypatch):
    def table(last):
        members = [pa.array([1, 2, 3]), pa.array(["a", "b", last])]
        kinds, places = pa.array([0, 1] * 3, pa.int8()), pa.array([0, 0, 1, 1, 2, 2], pa.int32())
        runs = pa.RunEndEncodedArray.from_arrays([4, 6], ["x", "y"])
        union = pa.UnionArray.from_dense(kinds, places, members)
        return arrow(pa.table({"id": range(6), "v": union, "run": runs}))

    monkeypatch.setattr(columnar, "_LARGE_CELLS", 0)
    monkeypatch.setattr(columnar, "_BATCH_CELLS", 3)
    rows = cells(columnar.read(sdk.Blob("t.arrow", table("c"))))
    assert [v + run for _, v, run in rows] == ["1x", "ax", "2x", "bx", "3y", "cy"]
    assert changed(table("c"), table("d"), "t.arrow").details["table"]["cells_by_column"] == {
        "v": 1
    }


@pytest.mark.filterwarnings("ignore:Feather V1")
def test_feather_v1():
    feather.write_feather(pa.table({"id": [1], "tree": ["ash"]}), data := io.BytesIO(), version=1)
    assert cells(columnar.read(sdk.Blob("t.feather", data.getvalue()))) == [["1", "ash"]]


def test_bytes_are_told_from_text_and_extracted_as_hex(tmp_path):
    def table(last):
        return {"t.parquet": parquet(pa.table({"id": [1, 2], "b": [b"a" * 999, last]}))}

    [[_, long], [_, short]] = cells(columnar.read(sdk.Blob("t.parquet", table(b"ab")["t.parquet"])))
    assert (byte_count(long), byte_count(short), byte_count(text(short))) == (999, 2, None)
    changeset = binoc_vcs.diff(*sides(tmp_path, table(b"ab"), table(b"ac")), no_index=True)
    assert extracted(changeset, "t.parquet", "cells_changed")[1] == ["2", "b", "6162", "6163"]


def test_a_vast_text_is_compared_by_its_hash(monkeypatch):
    monkeypatch.setattr(leaves, "_MAX_TEXT", 300)
    file = sdk.Blob("t.parquet", parquet(pa.table({"v": ["ash", None, "a" * 301]})))
    [short], [missing], [vast] = cells(columnar.read(file))
    assert (short, missing, byte_count(vast)) == ("ash", None, 301)


def test_the_same_instants_in_another_zone_change_only_the_zone():
    def zoned(zone, hours=(0, 1, 2)):
        at = pa.array([3600 * hour for hour in hours], pa.timestamp("ms", zone))
        return parquet(pa.table({"id": [1, 2, 3], "at": at}))

    found = changed(zoned("UTC"), zoned("Asia/Kolkata"))
    assert found.summary == "The time zone of 'at' changed from UTC to Asia/Kolkata"
    assert changed(zoned("UTC"), zoned("+05:30", (0, 1, 3))).details["table"]["cells_changed"] == 1


TREES = pa.table({"id": [1, 2], "tree": ["ash", "elm"]})


def test_metadata_that_is_json_is_compared_by_path():
    def labelled(*names):
        about = {"info": {"features": {"label": {"names": names}}}, "fingerprint": str(names)}
        return parquet(TREES.replace_schema_metadata({"huggingface": json.dumps(about)}))

    found = changed(labelled("neg", "pos"), labelled("pos", "neg"))
    assert found.tags & {"binoc.metadata-change", "binoc.format-only"} == {"binoc.metadata-change"}
    assert examples(found) == [
        ("$.huggingface.info.features.label.names", '["neg", "pos"]', '["pos", "neg"]')
    ]


def test_the_metadata_of_a_column_is_compared():
    def measured(unit, nullable):
        field = pa.field("id", pa.int64(), nullable, {"unit": unit})
        return arrow(TREES.cast(TREES.schema.set(0, field)))

    assert examples(changed(measured("m", True), measured("ft", False), "t.arrow")) == [
        ("column id['not null']", "false", "true"),
        ("column id.unit", "m", "ft"),
    ]


def test_another_writer_and_its_stamps_are_format_only():
    index = {"kind": "range", "name": None, "start": 0, "stop": 2, "step": 1}
    stamps = {
        "pandas": json.dumps({"pandas_version": "3.0", "index_columns": [index]}),
        "org.apache.spark.version": "4.0",
        "writer.model.name": "example",
    }
    old = parquet(TREES, store_schema=False, compression="gzip")
    found = changed(old, parquet(TREES.replace_schema_metadata(stamps), row_group_size=1))
    assert found.summary == "Saved differently; data identical"
    assert "binoc.format-only" in found.tags

    stamps["pandas"] = json.dumps({"index_columns": [index], "attributes": {"licence": "CC0"}})
    found = changed(old, parquet(TREES.replace_schema_metadata(stamps)))
    assert examples(found) == [("$['pandas attrs']", None, '{"licence": "CC0"}')]


def test_a_failed_checksum_is_damage_and_encryption_is_not():
    data = parquet(TREES, write_page_checksum=True, compression="none", write_statistics=False)
    assert changed(data, data.replace(b"elm", b"oak")).details["unread"] == {"to": "damaged"}
    encrypted = b"PARE" + data[4:-4] + b"PARE"
    assert changed(data, encrypted).details["unread"] == {"to": "unsupported"}


@pytest.mark.parametrize(("name", "write"), [("t.parquet", parquet), ("t.arrow", arrow)])
def test_corrupt_bytes_never_fail_a_rule_or_print(name, write, capfd):
    table = pa.table({str(kind): pa.array([value, None], kind) for kind, value, _ in VALUES[::3]})
    data, dice = write(table), random.Random(0)
    for _ in range(60):
        corrupt = bytearray(data)
        corrupt[dice.randrange(len(data))] ^= 1 + dice.randrange(255)
        errors = [
            d for d in changed(data, bytes(corrupt), name).diagnostics if d.severity == "error"
        ]
        assert all(error.message.startswith("Could not read the new version (") for error in errors)
    assert not capfd.readouterr().err
