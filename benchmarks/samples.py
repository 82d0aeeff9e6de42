"""Write one seeded table, or something of its size, in every format that we read."""

import gzip
import json
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from xml.sax.saxutils import escape

import fastavro
import h5py
import numpy as np
import polars as pl
import pyarrow
import pyreadstat
import shapefile
import xlwt
import yaml
from PIL import Image

OFFICE = "urn:oasis:names:tc:opendocument:xmlns"


def records(frame):
    return frame.cast({pl.Date: pl.String}).to_dicts()


def texts(frame):
    return [frame.columns, *frame.cast(pl.String).rows()]


def grid(frame):
    """Numbers in the order of the ids, so that only edits move them."""
    return np.repeat(frame.sort("id")["qty"].to_numpy()[:, None], 400, axis=1)


def point(record):
    return [record["id"] % 1000 / 10, record["id"] // 1000 / 100]


def avro(frame, path):
    types = {pl.Int64: "long", pl.Float64: "double"}
    fields = [{"name": name, "type": types.get(t, "string")} for name, t in frame.schema.items()]
    with path.open("wb") as file:
        fastavro.writer(file, {"type": "record", "name": "t", "fields": fields}, records(frame))


def xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("t")
    for number, row in enumerate(texts(frame)):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(path)


def ods(frame, path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in texts(frame)
    )
    spaces = " ".join(f'xmlns:{name}="{OFFICE}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="t">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def sqlite(frame, path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE t ({', '.join(frame.columns)})")
        marks = ", ".join("?" * frame.width)
        database.executemany(f"INSERT INTO t VALUES ({marks})", texts(frame)[1:])


def geojson(frame, path):
    features = [
        {"type": "Feature", "properties": r, "geometry": {"type": "Point", "coordinates": point(r)}}
        for r in records(frame)
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def shp(frame, path):
    with shapefile.Writer(path) as writer:
        for name in frame.columns:
            writer.field(name, "C", 40)
        for record in records(frame):
            writer.record(*record.values())
            writer.point(*point(record))


def xml(frame, path):
    rows = (
        f"<row>{''.join(f'<{name}>{escape(str(v))}</{name}>' for name, v in r.items())}</row>\n"
        for r in records(frame)
    )
    path.write_text(f"<rows>\n{''.join(rows)}</rows>\n")


def toml(frame, path):
    tables = (
        "[[row]]\n" + "".join(f"{name} = {json.dumps(v)}\n" for name, v in record.items())
        for record in records(frame)
    )
    path.write_text("".join(tables))


def settings(frame, path):
    """A document with no records in it."""
    path.write_text(json.dumps({f"key {r['id']}": r["qty"] for r in records(frame)}))


def zipped(frame, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("t.csv", frame.write_csv())


def tarred(frame, path):
    frame.write_csv(member := path.with_name("t.csv"))
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.add(member, member.name)
    member.unlink()


def hdf5(frame, path):
    with h5py.File(path, "w") as file:
        file["qty"] = grid(frame)


def prose(frame, path):
    path.write_text(
        "".join(f"Tree {r['id']} is {r['note']} ({r['qty']}).\n" for r in records(frame))
    )


def zstd(frame, path):
    path.write_bytes(pyarrow.compress(frame.write_csv().encode(), "zstd", asbytes=True))


def statistical(write):
    return lambda frame, path: write(frame.cast({pl.Date: pl.String}), path)


WRITERS = {
    # The file's name: a usual number of rows, and its writer.
    "t.csv": (200_000, pl.DataFrame.write_csv),
    "t.csv.gz": (100_000, lambda f, p: p.write_bytes(gzip.compress(f.write_csv().encode(), 1))),
    "t.csv.zst": (100_000, zstd),
    "t.zip": (100_000, zipped),
    "t.tar.gz": (100_000, tarred),
    "t.parquet": (200_000, pl.DataFrame.write_parquet),
    "t.arrow": (200_000, pl.DataFrame.write_ipc),
    "t.avro": (20_000, avro),
    "t.xlsx": (5000, pl.DataFrame.write_excel),
    "t.xls": (5000, xls),
    "t.ods": (5000, ods),
    "t.sqlite": (20_000, sqlite),
    "t.dta": (20_000, statistical(pyreadstat.write_dta)),
    "t.sav": (20_000, statistical(pyreadstat.write_sav)),
    "t.jsonl": (30_000, pl.DataFrame.write_ndjson),
    "t.json": (30_000, pl.DataFrame.write_json),
    "settings.json": (30_000, settings),
    "t.yaml": (1500, lambda f, p: p.write_text(yaml.dump(records(f), Dumper=yaml.CDumper))),
    "t.toml": (3000, toml),
    "t.xml": (3000, xml),
    "t.geojson": (10_000, geojson),
    "t.shp": (10_000, shp),
    "t.npy": (10_000, lambda f, p: np.save(p, grid(f))),
    "t.h5": (10_000, hdf5),
    "t.png": (5000, lambda f, p: Image.fromarray(grid(f).astype(np.uint8)).save(p)),
    "t.md": (30_000, prose),
}
