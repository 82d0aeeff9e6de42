"""Avro: maps, unions, logical types, codecs and metadata."""

import io
import struct
from decimal import Decimal

import fastavro
import pytest
from files import cells
from support import compare, node

from binoc_vcs import sdk
from binoc_vcs.rules.parse import columnar
from binoc_vcs.sdk.data import documents

SPAN = {"type": "fixed", "name": "span", "size": 12, "logicalType": "duration"}


def avro(kind, values, doc=None, **options):
    field = {"name": "v", "type": kind} | ({"doc": doc} if doc else {})
    schema = {"type": "record", "name": "row", "fields": [{"name": "id", "type": "int"}, field]}
    rows = [{"id": n, "v": value} for n, value in enumerate(values)]
    fastavro.writer(data := io.BytesIO(), schema, rows, **options)
    return data.getvalue()


def changed(old, new):
    return node(compare({"t.avro": old}, {"t.avro": new}), "t.avro")


@pytest.mark.parametrize(
    ("kind", "value", "spelled"),
    [
        (
            {"type": "map", "values": "bytes"},
            {"b": b"", "a": b"a"},
            '{"a": "⟦1 byte⟧ 61", "b": "⟦0 bytes⟧ "}',
        ),
        (["null", "long", "string"], "ash", "ash"),
        (["null", "long", {"type": "array", "items": "long"}], [1, 2], "[1, 2]"),
        ("float", 0.1, "0.1"),
        (
            ["null", {"type": "long", "logicalType": "timestamp-millis"}],
            2**48,
            "+10889-08-02 05:31:50.656+00:00",
        ),
        (
            {"type": "long", "logicalType": "local-timestamp-nanos"},
            1,
            "1970-01-01 00:00:00.000000001",
        ),
        ({"type": "int", "logicalType": "date"}, 1, "1970-01-02"),
        (
            {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 8},
            Decimal("1E-8"),
            "0.00000001",
        ),
        (SPAN, struct.pack("<III", 1, 2, 3000), "P1M2DT3S"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_values(kind, value, spelled):
    table = columnar.read(sdk.Blob("t.avro", avro(kind, [value])))
    assert cells(table) == [["0", spelled]]
    assert documents.is_nested(table.types["v"]) == isinstance(value, list | dict)


@pytest.mark.parametrize("codec", ["deflate", "snappy", "zstandard", "bzip2", "xz", "lz4"])
def test_another_codec_is_format_only(codec):
    found = changed(avro("string", ["ash"]), avro("string", ["ash"], codec=codec))
    assert found.summary == "Saved differently; data identical"
    assert "binoc.format-only" in found.tags


def test_an_unknown_codec_is_unsupported():
    data = avro("string", ["ash"], codec="bzip2")
    assert changed(data, data.replace(b"bzip2", b"bzip9")).details["unread"] == {
        "to": "unsupported"
    }


def test_another_branch_of_a_union_is_not_format_only():
    found = changed(avro(["long", "string"], [1, "2"]), avro(["long", "string"], ["1", 2]))
    assert found.summary == "A cell's type changed, but no cell value did"
    assert "binoc.format-only" not in found.tags


def test_docs_and_metadata_are_itemised():
    old = avro("int", [1], "metres", metadata={"licence": "CC0"})
    [block] = changed(old, avro("int", [1], "feet", metadata={"licence": "MIT"})).detail_blocks
    assert [(e.locator["at"], e.after) for e in block.examples] == [
        ("$.licence", "MIT"),
        ("column v.doc", "feet"),
    ]
