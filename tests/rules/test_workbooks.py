"""Workbooks: values in every format, stray cells, and what is known when no value changed."""

import io
import struct
import tracemalloc
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
import xlwt
from files import cells, xlsx, zipped
from openpyxl.comments import Comment
from openpyxl.styles import Font
from python_calamine import CalamineWorkbook
from support import compare, counts, node, summaries, to_csv

from binoc_vcs import sdk
from binoc_vcs.rules.parse import typed
from binoc_vcs.rules.parse.workbook import sheets
from binoc_vcs.sdk.data.semantics import Parse

TREES = [("id", "tree", "height"), (1, "ash", 21), (2, "elm", 27)]
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def read(data):
    return cells(sheets.table(sdk.Blob("t", data), "t", Parse(header=False, skip_rows=0)))


def ods(*rows):
    body = "".join(f"<table:table-row {repeat}>{row}</table:table-row>" for repeat, row in rows)
    content = f'<table:table table:name="t">{body}</table:table>'
    for tag in ("spreadsheet", "body", "document-content"):
        content = f"<office:{tag} {ODF}>{content}</office:{tag}>"
    return zipped(
        mimetype="application/vnd.oasis.opendocument.spreadsheet", **{"content.xml": content}
    )


def ods_cell(shown, **attributes):
    named = {
        "kind": "office:value-type",
        "formula": "table:formula",
        "repeat": "table:number-columns-repeated",
    }
    given = (
        f'{named.get(k) or "office:" + k.replace("_", "-")}="{v}"' for k, v in attributes.items()
    )
    return f"<table:table-cell {' '.join(given)}><text:p>{shown}</text:p></table:table-cell>"


def test_xlsx_values_are_those_that_calamine_reads():
    row = [
        *(1, -2.5, 1e21, True, " a\r\nb ", "_x0041_", "é <&>"),
        *(date(1900, 2, 28), date(2024, 2, 29), datetime(2024, 1, 2, 3, 4, 5, 678000)),
        *(time(23, 59, 59), timedelta(hours=50)),
    ]
    for options in ({}, {"constant_memory": True}, {"date_1904": True}):
        with xlsxwriter.Workbook(data := io.BytesIO(), options) as book:
            sheet = book.add_worksheet("t")
            for column, value in enumerate(row[:7] + row[7 + ("date_1904" in options) :]):
                shown = {
                    date: "d mmm yy",
                    datetime: "d/m/y h:mm",
                    time: "h:mm",
                    timedelta: "[h]:mm",
                }
                style = book.add_format({"num_format": shown.get(type(value), '0.0 "days"')})
                sheet.write(0, column, value, style)
        theirs = CalamineWorkbook.from_filelike(io.BytesIO(data.getvalue())).get_sheet_by_index(0)
        assert read(data.getvalue()) == [list(map(typed.cell, theirs.to_python()[0]))]


def test_xlsb_values():
    def record(kind, data=b""):
        head = [kind] if kind < 128 else [kind & 127 | 128, kind >> 7]
        return bytes([*head, len(data)]) + data

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell(kind, column, data, style=0):
        return record(kind, struct.pack("<II", column, style) + data)

    def links(kind, target):
        link = f'<Relationship Id="r" Type="/{kind}" Target="{target}"/>'
        return f"<Relationships>{link}</Relationships>"

    styles = [record(47, struct.pack("<HH", 0, format_id)) for format_id in (0, 14, 200)]
    row = [
        record(0, bytes(4)),
        cell(2, 0, struct.pack("<i", -125 << 2 | 3)),
        cell(5, 1, struct.pack("<d", 45293), style=1),
        cell(2, 2, struct.pack("<i", 501 << 2 | 2), style=2),
        cell(7, 3, bytes(4)),
        cell(11, 4, b"\x17"),
        record(15, bytes(4) + b"\x01"),
    ]
    parts = {
        "_rels/.rels": links("officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": links("worksheet", "sheet.bin"),
        "xl/workbook.bin": record(156, bytes(8) + text("r") + text("t")),
        "xl/sharedStrings.bin": record(19, b"\0" + text("ash")),
        "xl/styles.bin": record(44, b"\xc8\0" + text("00000")) + record(617) + b"".join(styles),
        "xl/sheet.bin": b"".join(row),
    }
    assert read(zipped(**parts)) == [["-1.25", "2024-01-02", "00501", "ash", "#REF!", "true"]]


def test_xls_values_and_error_cells():
    book = xlwt.Workbook()
    sheet = book.add_sheet("t")
    sheet.write(0, 0, date(2024, 1, 2), xlwt.easyxf(num_format_str="D-MMM-YY"))
    sheet.write(0, 1, 501, xlwt.easyxf(num_format_str="00000"))
    sheet.row(0).set_cell_error(2, "#DIV/0!")
    sheet.write(0, 3, "ash")
    book.save(data := io.BytesIO())
    expected = [["2024-01-02", "00501", "#DIV/0!", "ash"]]
    assert read(data.getvalue()) == expected

    strings = struct.pack("<II", 1, 1) + b"\x03\0\0ash"
    miscounted = data.getvalue().replace(strings, struct.pack("<II", 9, 9) + strings[8:])
    assert miscounted != data.getvalue()
    assert read(miscounted) == expected


def test_ods_values_and_error_cells():
    row = [
        ods_cell("1,50", kind="float", value=1.5, repeat=2),
        ods_cell("00501", kind="float", value=501),
        ods_cell("#DIV/0!", kind="string", string_value="", formula="of:=1/0"),
        ods_cell("#REF!", kind="float", value=0, formula="of:=[.#REF!]"),
        ods_cell('a<text:s text:c="2"/><text:span>b</text:span>', kind="string"),
        ods_cell("2 Jan", kind="date", date_value="2024-01-02"),
        ods_cell("50:00", kind="time", time_value="PT50H00M00S"),
    ]
    expected = ["1.5", "1.5", "00501", "#DIV/0!", "#REF!", "a  b", "2024-01-02", "2 days, 2:00:00"]
    assert read(ods(('table:number-rows-repeated="2"', "".join(row)))) == [expected] * 2


@pytest.mark.parametrize(
    ("mask", "shown"),
    [("00000", "00501"), ("00000\\-0000", "00501-1234"), ("000-00-0000", "005-01-1234")],
)
def test_a_code_shown_with_its_zeros_raises_no_alarm(mask, shown):
    def masked(sheet):
        sheet["B2"] = int(shown.replace("-", ""))
        sheet["B2"].number_format = mask

    before = {"t.csv": f"town,zip\nAyr,{shown}\nEly,{shown}\n"}
    after = {"t.xlsx": xlsx([("town", "zip"), ("Ayr", None), ("Ely", shown)], masked)}
    found = node(compare(before, after), "t.xlsx/>t")
    assert found.details["table"]["cells_changed"] == 0
    assert "binoc.leading-zeros-lost" not in found.tags


def test_zeros_that_are_really_lost_raise_the_alarm():
    old, new = (
        {"t.xlsx": xlsx([("id", "town", "zip"), (1, "Ayr", code)])} for code in ("00501", 501)
    )
    assert "binoc.leading-zeros-lost" in node(compare(old, new), "t.xlsx/>t").tags


@pytest.mark.parametrize(
    ("place", "column"), [("Z1048576", 26), ("XFD6000", 16384), ("XFD1048576", 16384)]
)
def test_a_stray_cell_costs_little(place, column):
    old, new = {"t.xlsx": xlsx(TREES)}, {"t.xlsx": xlsx(TREES, lambda s: s.__setitem__(place, "x"))}
    found = counts(compare(old, new), "t.xlsx/>t")
    assert (found["rows_added"], found["columns_added"]) == (1, [f"column_{column}"])
    tracemalloc.start()
    compare(old, new)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 << 20


def test_repeats_in_ods_cost_little_if_blank_and_are_refused_if_vast():
    million = 'table:number-rows-repeated="1048570"'
    blank, filled = ods_cell("", repeat=16380), ods_cell("x", repeat=16380)
    stray = ods(("", ods_cell("a")), (million, blank), ("", blank + ods_cell("x")))
    assert read(stray) == [["a", ""], ["", "x"]]
    vast = compare({}, {"t.ods": ods((million, filled))})
    assert node(vast, "t.ods").details["unread"] == {"to": "too large"}


def test_styling_is_format_only():
    def restyled(sheet):
        sheet["A1"].font = Font(bold=True)
        sheet.column_dimensions["B"].width = 30
        sheet.freeze_panes = "A2"
        sheet.parent.properties.lastModifiedBy = "someone else"

    found = node(compare({"t.xlsx": xlsx(TREES)}, {"t.xlsx": xlsx(TREES, restyled)}), "t.xlsx")
    assert found.summary == "Saved differently; data identical"
    assert "binoc.format-only" in found.tags


@pytest.mark.parametrize(
    "change",
    [
        lambda sheet: setattr(sheet["B2"], "comment", Comment("felled", "surveyor")),
        lambda sheet: setattr(sheet["B2"], "hyperlink", "#t!A1"),
        lambda sheet: setattr(sheet.parent.properties, "title", "Trees"),
        lambda sheet: sheet.parent.defined_names.add(
            openpyxl.workbook.defined_name.DefinedName("top", attr_text="t!$C$2")
        ),
    ],
    ids=["comment", "link", "property", "name"],
)
def test_what_is_not_read_is_not_format_only(change):
    found = node(compare({"t.xlsx": xlsx(TREES)}, {"t.xlsx": xlsx(TREES, change)}), "t.xlsx")
    assert "no cell value did" in found.summary
    assert "binoc.format-only" not in found.tags


def test_formulas_in_ods_are_compared_but_not_with_those_of_xlsx():
    def book(formula):
        return {"t.ods": ods(("", ods_cell("v")), ("", ods_cell("a", formula=formula)))}

    changeset = compare(book("of:=[$t.B2:.B3]"), book("of:=[.$B$2]"))
    [example] = node(changeset, "t.ods/>t").detail_blocks[0].examples
    assert (example.before, example.after) == ("=t!B2:B3", "=$B$2")
    converted = compare({"t.ods": xlsx([["v"], ["a"]])}, book("of:=[.B2]"))
    assert "a formula" in summaries(converted)["t.ods"]


def test_a_number_that_became_text_in_a_mixed_column_is_told():
    old, new = ({"t.xlsx": xlsx([("id", "v"), (1, a), (2, b)])} for a, b in ((5, "6"), ("5", 6)))
    assert summaries(compare(old, new)) == {
        "t.xlsx/>t": "A cell's type changed, but no cell value did"
    }


@pytest.mark.parametrize("other", ["sparse", "dense", "csv"])
def test_a_sheet_that_is_read_without_its_blanks_gives_the_same_counts(other, monkeypatch):
    def diagonal(count, last):
        rows = [[f"r{n}", *[""] * 40] for n in range(count)]
        for n, row in enumerate(rows):
            row[1 + n % 40] = last if n == 7 else "x"
        return [["id", *(f"c{n}" for n in range(40))], *rows]

    before, rows = {"t.xlsx": xlsx(diagonal(60, "x"))}, diagonal(20 if other == "dense" else 60, "")
    after = {"t.csv": to_csv(rows)} if other == "csv" else {"t.xlsx": xlsx(rows)}

    def tables():
        found = (n.details.get("table") for n in compare(before, after).root.walk())
        return list(filter(None, found))

    expected = tables()
    monkeypatch.setattr(sheets, "_LARGE_CELLS", 1000)
    monkeypatch.setattr(sheets, "is_sparse", lambda held, spanned: True)
    assert tables() == expected
    assert [table["cells_by_column"] for table in expected] == [{"c7": 1}]
