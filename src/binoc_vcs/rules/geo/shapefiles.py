"""A shapefile with its sidecars as one table, and a DBF file on its own."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from binoc_vcs.rules import extras
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Diagnostic,
    Item,
    Node,
    words,
)
from binoc_vcs.sdk.data import TABLE, Table, column_names, geometry, table_settings
from binoc_vcs.sdk.data.artifacts import Batch, Cell
from binoc_vcs.sdk.items import IN_MEMORY, reading

if TYPE_CHECKING:
    from binoc_vcs.rules.geo.dbf import Dbf

SUFFIXES = (".shp", ".dbf")
_SIDECARS = (".dbf", ".prj", ".cpg", ".shx", ".sbn", ".sbx", ".qix")
"""The attributes, the reference system, the encoding, and four indexes."""
_SIGNATURE = struct.pack(">i", 9994)
_HEADER, _LENGTH_AT, _BOUNDS_AT = 100, 24, 36
_RECORD = struct.Struct(">II")
"""Two numbers, of which the second is a length. Lengths and offsets count 16-bit words."""
_NULL_SHAPE = bytes(4)
_BATCH_ROWS = 2000
_CUT = "the shapefile is corrupt or cut short"
_NO_ATTRIBUTES = Diagnostic(
    "suggestion", "binoc.dbf_missing", "Read without a dbf file, so it has only its shapes"
)


class Shapefile:
    descriptor = Descriptor(
        name="binoc.parse.shapefile",
        suffixes=(".shp",),
        formats=(TABLE,),
        data=True,
        sidecars=_SIDECARS,
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        extras.require("geo", "Shapefiles")
        item, beside = node.item, node.item.sidecars
        size = item.local_path().stat().st_size
        with item.local_path().open("rb") as stream:
            header = stream.read(_HEADER)
        if not header.startswith(_SIGNATURE):
            raise DamagedError("it is not a shapefile")
        if size < max(_HEADER, end := 2 * int.from_bytes(header[_LENGTH_AT : _LENGTH_AT + 4])):
            raise DamagedError(_CUT)
        dbf = _dbf(beside[".dbf"], node, context) if ".dbf" in beside else None
        columns = column_names([*(dbf.columns if dbf else ()), "geometry"])
        described = {
            "crs": beside[".prj"].read().decode("utf-8-sig", "replace").strip()
            if ".prj" in beside
            else None,
            "bbox": list(struct.unpack_from("<4d", header, _BOUNDS_AT)),
        }
        table = Table(
            columns=columns,
            read=lambda: _batches(_rows(item, end, dbf)),
            format="shapefile",
            large=size + (dbf.size if dbf else 0) > IN_MEMORY,
            types={**(dbf.types if dbf else {}), columns[-1]: "geometry"},
            form=_form(dbf) if dbf else {},
            about={"geo": {"columns": {columns[-1]: described}}},
            guesses=dbf.guesses if dbf else [_NO_ATTRIBUTES],
            type_digest=None if dbf and dbf.memos else lambda: "",
        )
        return Artifact(TABLE, self.descriptor.name, table)


class DbfFile:
    descriptor = Descriptor(
        name="binoc.parse.dbf", suffixes=(".dbf",), formats=(TABLE,), data=True, sidecars=(".cpg",)
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        if node.item.belongs_to:
            return None
        dbf = _dbf(node.item, node, context)
        table = Table(
            columns=dbf.columns,
            read=lambda: _batches(row for row in dbf.records() if row is not None),
            format="DBF",
            large=dbf.size > IN_MEMORY,
            types=dbf.types,
            form=_form(dbf),
            guesses=dbf.guesses,
            type_digest=None if dbf.memos else lambda: "",
        )
        return Artifact(TABLE, self.descriptor.name, table)


def _dbf(item: Item, node: Node, context: Context) -> Dbf:
    from binoc_vcs.rules.geo.dbf import Dbf

    return Dbf(item, node.item.sidecars.get(".cpg"), table_settings(node, context).parse.encoding)


def _form(dbf: Dbf) -> dict[str, str]:
    return {"encoding": dbf.encoding.name}


def _batches(rows: Iterable[list[Cell]]) -> Iterator[Batch]:
    rows = iter(rows)
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield batch


def _rows(item: Item, end: int, dbf: Dbf | None) -> Iterator[list[Cell]]:
    with reading(item):
        shapes = _shapes(item, end)
        if not dbf:
            yield from ([shape] for shape in shapes)
            return
        try:
            for record, shape in zip(dbf.records(), shapes, strict=True):
                if record is not None:
                    yield [*record, shape]
        except ValueError as error:
            total = words.count(sum(1 for _ in _shapes(item, end)), "shape")
            raise DamagedError(
                f"it has {total}, but its DBF file has {words.count(dbf.count, 'record')}"
            ) from error


def _shapes(item: Item, end: int) -> Iterator[Cell]:
    """In the order of the index, if there is one: an edit may put a shape last and leave a gap."""
    index = item.sidecars.get(".shx")
    starts = (2 * start for start, _ in _RECORD.iter_unpack(_entries(index))) if index else None
    with item.local_path().open("rb") as stream:
        stream.seek(_HEADER)
        for start in starts or iter(lambda: min(stream.tell(), end), end):
            stream.seek(start)
            length = 2 * int.from_bytes(stream.read(_RECORD.size)[4:])
            if not (start >= _HEADER and length and start + _RECORD.size + length <= end):
                raise DamagedError(f"{_CUT}, or its shx file is another's" if index else _CUT)
            record = stream.read(length)
            yield None if record.startswith(_NULL_SHAPE) else geometry.stored_cell("shp", record)


def _entries(index: Item) -> bytes:
    data = index.read()
    if (
        not data.startswith(_SIGNATURE)
        or len(data) < _HEADER
        or (len(data) - _HEADER) % _RECORD.size
    ):
        raise DamagedError("its shx file is corrupt or cut short")
    return data[_HEADER:]
