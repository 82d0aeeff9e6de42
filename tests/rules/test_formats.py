import bz2
import gzip
import io
import json
import lzma
import sqlite3
import sys
from contextlib import closing
from datetime import date, datetime

import files
import polars as pl
import pyreadstat
import pytest
import xlwt
import yaml
from files import tarred, zipped, zstd
from odf import opendocument, table, text
from support import EDITED, TREES, compare, counts, extracted, node, sides, summaries, to_csv

import binoc_vcs
from binoc_vcs.rules.parse import columnar, stats
from binoc_vcs.sdk import Blob

HEADER = ("id", "tree", "height")
OLD = [
    (1, "ash", 21.5),
    (2, "birch", 14.0),
    (3, "cedar", 33.25),
    (4, "elm", None),
    (5, "fir", 40.0),
]
NEW = [(1, "ash", 21.5), (3, "cedar", 35.0), (4, "elm", 27.0), (5, "fir", 40.0), (6, "oak", 30.0)]


def frame(rows):
    return pl.DataFrame(rows, HEADER, orient="row")


def records(rows):
    return frame(rows).to_dicts()


def xlsx(path, rows, header=HEADER, **more):
    path.write_bytes(files.xlsx([header, *rows], **more))


def xls(path, rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("t")
    for y, row in enumerate([HEADER, *rows]):
        for x, value in enumerate(row):
            sheet.write(y, x, value)
    book.save(path)


def ods(path, rows):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="t")
    for row in [HEADER, *rows]:
        sheet.addElement(line := table.TableRow())
        for value in row:
            typed = (
                {"valuetype": "string"}
                if isinstance(value, str)
                else {"valuetype": "float", "value": value}
            )
            line.addElement(cell := table.TableCell(**({} if value is None else typed)))
            if value is not None:
                cell.addElement(text.P(text=value))
    document.spreadsheet.addElement(sheet)
    document.save(path)


def sqlite(path, rows, more=""):
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, tree TEXT, height REAL)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
        database.executescript(more)


def packed(pack):
    return lambda path, rows: path.write_bytes(pack(frame(rows).write_csv().encode()))


WRITERS = {
    "t.csv": packed(bytes),
    "t.txt": lambda path, rows: frame(rows).write_csv(path, separator="\t"),
    "t.csv.gz/>t.csv": packed(gzip.compress),
    "t.csv.bz2/>t.csv": packed(bz2.compress),
    "t.csv.xz/>t.csv": packed(lzma.compress),
    "t.csv.zst/>t.csv": packed(zstd),
    "t.tar.zst/>t.csv": packed(lambda data: zstd(tarred("w", **{"t.csv": data}))),
    "t.zip/>t.csv": packed(lambda data: zipped(**{"t.csv": data})),
    "t.tar.gz/>t.csv": packed(lambda data: tarred("w:gz", **{"./t.csv": data})),
    "t.parquet": lambda path, rows: frame(rows).write_parquet(path),
    "t.feather": lambda path, rows: frame(rows).write_ipc(path, compression="zstd"),
    "t.arrows": lambda path, rows: frame(rows).write_ipc_stream(path),
    "t.avro": lambda path, rows: frame(rows).write_avro(path, "deflate"),
    "t.jsonl": lambda path, rows: frame(rows).write_ndjson(path),
    "t.json": lambda path, rows: path.write_text(json.dumps({"v": 1, "rows": records(rows)})),
    "t.yaml": lambda path, rows: path.write_text(yaml.safe_dump(records(rows), sort_keys=False)),
    "t.xlsx/>t": xlsx,
    "t.xlsm/>t": xlsx,
    "t.xls/>t": xls,
    "t.ods/>t": ods,
    "t.sqlite/>t": sqlite,
    "t.dta": lambda path, rows: pyreadstat.write_dta(frame(rows), path),
    "t.sav": lambda path, rows: pyreadstat.write_sav(frame(rows), path),
    "t.xpt": lambda path, rows: pyreadstat.write_xport(frame(rows), path),
}


@pytest.fixture
def saved(tmp_path):
    """The file that a writer makes, as `compare` takes it."""

    def save(path, rows, writer=None, **options):
        file = tmp_path / path.partition("/")[0]
        file.unlink(missing_ok=True)
        (writer or WRITERS[path])(file, rows, **options)
        return {file.name: file.read_bytes()}

    return save


@pytest.mark.parametrize("path", WRITERS)
def test_one_edit_gives_the_same_counts_in_every_format(path, saved, tmp_path):
    changeset = binoc_vcs.diff(*sides(tmp_path, saved(path, OLD), saved(path, NEW)), no_index=True)
    assert counts(changeset, path) == {
        "rows_before": 5,
        "rows_after": 5,
        "rows_added": 1,
        "rows_removed": 1,
        "rows_modified": 2,
        "cells_changed": 2,
        "cells_by_column": {"height": 2},
        "columns_added": [],
        "columns_removed": [],
        "columns_renamed": {},
        "columns_reordered": False,
        "rows_reordered": False,
        "key": ["id"],
        "matched_by": "schema-key" if "sqlite" in path else "inferred-key",
    }
    assert extracted(changeset, path, "rows_added")[1][:2] == ["6", "oak"]


@pytest.mark.parametrize("path", [path for path in WRITERS if not path.endswith(("csv", "txt"))])
def test_a_conversion_changes_no_cell(path, saved):
    spelled = "id,tree,height\n1,ash,21.50\n2,birch,14.0\n3,cedar,33.25\n4,elm,\n5,fir,40\n"
    found = node(compare(spelled, saved(path, OLD)), path)
    assert (found.action, found.details["table"]["cells_changed"]) == ("move", 0)
    assert {"binoc.format-only", "binoc.serialization-change"} <= found.tags


def test_dates_and_truths_survive_a_conversion_and_extract_keeps_the_spelling(tmp_path):
    old = (
        "id,at,ok,n\n1,2024-01-02T03:04:05,True,1.50\n2,2024-01-03T00:00:00,False,2.50\n3,,True,7\n"
    )
    pl.read_csv(old.replace("2.50", "9.5").encode(), try_parse_dates=True).write_parquet(
        data := io.BytesIO()
    )
    changeset = binoc_vcs.diff(*sides(tmp_path, old, {"t.parquet": data.getvalue()}), no_index=True)
    assert extracted(changeset, "t.parquet", "cells_changed")[1:] == [["2", "n", "2.50", "9.5"]]


@pytest.mark.parametrize(
    "path", [p for p in WRITERS if not p.endswith(("t.txt", ".yaml")) and p != "t.csv"]
)
def test_a_file_that_is_cut_short_is_an_error_and_no_removal(path, saved):
    [(name, data)] = saved(path, OLD).items()
    changeset = compare({name: data}, {name: data[: len(data) // 3]})
    [error] = changeset.diagnostics
    assert error.message.startswith("Could not read"), error
    assert {node.action for node in changeset.root.walk()} == {"modify"}


@pytest.mark.parametrize("path", ["t.sqlite/>t", "t.xpt", "t.arrows"])
def test_a_file_that_lacks_only_its_last_bytes_is_an_error(path, saved):
    [(name, data)] = saved(path, OLD).items()
    assert "cut short" in compare({name: data}, {name: data[:-45]}).diagnostics[0].message


def test_what_cells_do_not_show_is_never_called_identical():
    lines = '{"id": 1, "v": %s}\n{"id": 2, "v": %s}\n'
    changeset = compare({"t.jsonl": lines % ('"1"', 2)}, {"t.jsonl": lines % (1, '"2"')})
    assert "no cell value did" in summaries(changeset)["t.jsonl"]
    spaced = '<v xml:space="preserve">%s</v>'
    changeset = compare({"d.xml": spaced % " 1"}, {"d.xml": spaced % "1 "})
    assert summaries(changeset) == {"d.xml": "1 value changed"}


def test_unlike_documents_are_no_records_and_one_edit_to_many_is_one_claim():
    before, after = ({f"{n}.yaml": f"a: {n}\n---\nb: {b}\n" for n in range(3)} for b in (2, 3))
    [claim] = compare(before, after).claims
    assert claim.summary.endswith("1 value changed")


def test_copies_in_two_formats_share_a_claim_though_they_spell_numbers_differently():
    def copies(rows):
        lines = "".join(f"{n},{tree},{height:.2f}\n" for n, tree, height in rows)
        return {"t.csv": "id,tree,height\n" + lines, "t.json": json.dumps(records(rows))}

    [claim] = compare(copies(NEW[:3]), copies(NEW)).claims
    assert claim.summary == "In both t.csv and t.json: 2 rows added (3 → 5)"


def test_archives_have_limits_that_name_their_setting():
    nested = zipped(**{"t.csv": TREES})
    for _ in range(9):
        nested = zipped(**{"z.zip": nested})
    assert "max_archive_depth" in compare({}, {"z.zip": nested}).diagnostics[0].message
    for setting, given in (
        ("max_gzip_bytes", {"t.gz": gzip.compress(b"x" * 999)}),
        ("max_archive_total_bytes", {"t.zip": zipped(a="x" * 60, b="x" * 60)}),
    ):
        config = f"dataset: {{correspondence: {{{setting}: 100}}}}"
        assert setting in compare({}, given, config).diagnostics[0].message


def test_a_repacked_archive_is_no_change_and_a_renamed_stream_keeps_its_member():
    assert not compare(*({"t.gz": gzip.compress(b"x", mtime=n)} for n in (1, 2))).changed
    changeset = compare(
        {"a.csv.gz": gzip.compress(TREES.encode())}, {"b.csv.gz": gzip.compress(EDITED.encode())}
    )
    assert summaries(changeset)["b.csv.gz"] == "Moved from a.csv.gz"
    assert counts(changeset, "b.csv.gz/>b.csv")["cells_changed"] == 1


def test_a_changed_type_is_reported_as_such(saved):
    def floats(path, rows):
        frame(rows).cast({"id": pl.Float64}).write_parquet(path)

    changeset = compare(saved("t.parquet", OLD), saved("t.parquet", OLD, floats))
    assert summaries(changeset) == {"t.parquet": "Column changed type: 'id' (Int64 → Float64)"}


def test_a_conversion_respects_types_whatever_a_column_is_called(saved):
    def typed(path, _):
        releases = [datetime(2024, 1, day, 10) for day in (1, 2, 3)]
        pl.DataFrame(
            {"id": [1, 2, 3], "release": releases, "version": [1.0, 2.5, 1.1]}
        ).write_parquet(path)

    def changed(last):
        rows = [(n, f"2024-01-0{n}T10:00:00", v) for n, v in enumerate(("1.0", "2.5", last), 1)]
        text = to_csv([("id", "release", "version"), *rows])
        changeset = compare({"t.csv": text}, saved("t.parquet", None, typed))
        return counts(changeset, "t.parquet")["cells_by_column"]

    assert changed("1.1") == {}
    assert changed("1.10") == {"version": 1}


def test_bytes_equal_their_hex_in_a_format_without_bytes():
    blobs = [b"ab", b"\xfe\x10", bytes(300), b"", b"zz"]
    after = {"t.parquet": files.parquet(pl.DataFrame({"id": range(5), "b": blobs}).to_arrow())}
    before = to_csv([("id", "b"), *enumerate(["6162", "FE10", "00" * 300, "", "7a7b"])])
    assert counts(compare(before, after), "t.parquet")["cells_changed"] == 1


@pytest.mark.parametrize("old", ["NaN", "Infinity", "-Infinity"])
def test_what_is_not_a_finite_number_is_not_zero(old):
    changeset = compare({"d.json": f'{{"a": {old}}}'}, {"d.json": '{"a": 0}'})
    assert summaries(changeset) == {"d.json": "1 value changed"}


@pytest.mark.parametrize(
    ("above", "kind"),
    [
        ("sep=,\n", "tabular"),
        ("Trees of the park\n", "tabular"),
        ("Trees of the park\nSource: the survey, 2024\n\n", "tabular"),
        ("A line of the manual.\n" * 5, "text"),
    ],
)
def test_a_file_with_a_vague_name_may_have_a_title_above_its_table(above, kind):
    changeset = compare({"t.dat": above + TREES}, {"t.dat": above + EDITED})
    assert node(changeset, "t.dat").item_type == kind


def test_a_key_that_is_an_object_names_its_row_as_written():
    old, new = (json.dumps([{"k": {"a": "x"}, "v": 1}, {"k": {"a": "y"}, "v": v}]) for v in (2, 3))
    [block] = node(compare({"t.json": old}, {"t.json": new}, key=["k"]), "t.json").detail_blocks
    assert block.examples[0].fields == {"row": '{"a": "y"}'}


def test_nested_and_binary_parquet_values(saved):
    def nested(path, last):
        pl.DataFrame(
            {"id": [1, 2], "v": [[1], [last]], "s": [{"a": 1}, None], "b": [b"\xff", b""]}
        ).write_parquet(path)

    changeset = compare(saved("t.parquet", 2, nested), saved("t.parquet", 3, nested))
    assert counts(changeset, "t.parquet")["cells_by_column"] == {"v": 1}


def test_sheets_show_banners_dates_and_whole_numbers_as_the_user_sees_them(saved, tmp_path):
    def book(last):
        return saved(
            "t.xlsx/>t", [(), ("id", "day"), (1, date(2024, 1, 2)), (2, last)], header=["Survey"]
        )

    folders = sides(tmp_path, book(date(2024, 1, 3)), book(date(2024, 5, 6)))
    changeset = binoc_vcs.diff(*folders, no_index=True)
    assert extracted(changeset, "t.xlsx/>t", "cells_changed")[1] == [
        "2",
        "day",
        "2024-01-03",
        "2024-05-06",
    ]
    assert extracted(changeset, "t.xlsx/>t", "content_left")[:2] == [
        ["id", "day"],
        ["1", "2024-01-02"],
    ]


def test_a_folder_of_tables_becomes_a_workbook(saved):
    crops = [("site", "crop"), ("North", "oats"), ("South", "rye")]
    before = {"d/t.csv": frame(OLD).write_csv(), "d/crops.csv": to_csv(crops)}
    changeset = compare(before, saved("t.xlsx/>t", OLD, crops=crops))
    assert summaries(changeset)["t.xlsx"] == "Converted from the folder d"
    assert [counts(changeset, f"t.xlsx/>{name}")["cells_changed"] for name in ("t", "crops")] == [
        0,
        0,
    ]


def test_a_database_reports_its_schema(saved):
    more = "CREATE INDEX by_tree ON t (tree DESC); ALTER TABLE t ADD note TEXT; CREATE TABLE u (a)"
    assert summaries(compare(saved("t.sqlite/>t", OLD), saved("t.sqlite/>t", OLD, more=more))) == {
        "t.sqlite": "Index 'by_tree' added",
        "t.sqlite/>t": "Column added: 'note'",
        "t.sqlite/>u": "New table (1 column, 0 rows)",
    }


def test_labels_are_compared_and_a_missing_extra_is_named(saved, monkeypatch):
    def labelled(path, word):
        labels = {"column_labels": {"tree": word}, "variable_value_labels": {"id": {1: word}}}
        pyreadstat.write_sav(frame(OLD), path, **labels)

    old, new = (saved("t.sav", word, labelled) for word in ("Kind", "Species"))
    assert summaries(compare(old, new)) == {"t.sav": "Metadata: 2 values changed"}
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    changeset = compare(old, new)
    assert summaries(changeset)["t.sav"].startswith("Bytes changed")
    assert "pip install pyreadstat" in changeset.diagnostics[0].message


def test_records_path_picks_among_several_lists():
    old, new = (
        {"t.json": json.dumps({"a": [{"x": 1}], "b": records(rows)})} for rows in (OLD, NEW)
    )
    config = "dataset: {tables: {entries: {t: {parse: {records_path: $.b}}}}}"
    assert counts(compare(old, new, config), "t.json")["rows_added"] == 1
    assert "table" not in node(compare(old, new), "t.json").details


def test_a_number_that_becomes_text_is_not_called_identical():
    old, new = ({"t.json": json.dumps([{"v": 1}, {"v": "a"}, {"v": v}])} for v in (2, "2"))
    assert summaries(compare(old, new)) == {"t.json": "1 value changed"}


def test_hundreds_of_renamed_and_edited_files_are_all_found():
    def text(n, last):
        return "".join(f"line {n} {k}\n" for k in range(8)) + last

    changeset = compare(
        {f"a{n}.log": text(n, "x") for n in range(500)},
        {f"b{n}.log": text(n, "y") for n in range(500)},
    )
    assert all(child.sources[0].path == "a" + child.path[1:] for child in changeset.root.children)
    assert len(changeset.root.children) == 500


def test_an_error_cell_is_a_value(saved):
    old, new = (saved("t.xlsx/>t", [(1, "ash", cell)]) for cell in (None, "#REF!"))
    assert "blank → '#REF!'" in binoc_vcs.render(compare(old, new))


def test_large_parquet_gives_what_small_parquet_does(saved, monkeypatch):
    rows = [(n, f"tree {n}", n / 4) for n in range(300)]
    edited = [(n, tree, height + (n % 7 == 0)) for n, tree, height in reversed(rows) if n % 50]
    old, new = saved("t.parquet", rows), saved("t.parquet", edited)
    small = compare(old, new).root
    monkeypatch.setattr(columnar, "_LARGE_CELLS", 0)
    monkeypatch.setattr(columnar, "_BATCH_CELLS", 60)
    assert compare(old, new).root == small
    assert small.children[0].details["table"]["cells_changed"] == 42


@pytest.mark.parametrize("rows", [2, 3, 7, 8])
def test_a_statistics_file_is_read_whole_in_batches(rows, monkeypatch, tmp_path):
    pyreadstat.write_dta(pl.DataFrame({"n": list(range(rows))}), str(tmp_path / "t.dta"))
    monkeypatch.setattr(stats, "_FIRST_ROWS", 3)
    batches = stats._batches(Blob("t.dta", (tmp_path / "t.dta").read_bytes()), 4)
    assert [cell for batch in batches for (cell,) in batch] == list(map(str, range(rows)))
