"""Merge markers, failed downloads and truncation, each beside the sound changes that look alike."""

import gzip
import io
import json

import polars as pl
import pytest
from support import compare, node, to_csv

from binoc_vcs.changeset.tags import DAMAGE
from binoc_vcs.sdk import items

HEADER = ["site", "name", "count"]
ROWS = [[f"S{n:02}", f"Pond {chr(65 + n)}", 100 + n * 37] for n in range(12)]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
CSV = to_csv([HEADER, *ROWS], lineterminator="\n")
TEXTS = {
    "t.csv": CSV,
    "crlf.csv": to_csv([HEADER, *ROWS], quoting=1),
    "t.tsv": CSV.replace(",", "\t"),
    "t.txt": CSV.replace(",", ";"),
    "t.jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "t.json": json.dumps({"sites": RECORDS}, indent=1) + "\n",
    "t.yaml": "".join("- site: {}\n  name: {}\n  count: {}\n".format(*row) for row in ROWS),
    "t.xml": "<sites>\n" + "".join(f"<site>{row[1]}</site>\n" for row in ROWS) + "</sites>\n",
}
PAGE = "<!DOCTYPE html>\n<html><head><title>Sign in</title></head>\n<body></body></html>\n"


def damage(old, new, name="t.csv"):
    changeset = compare({} if old is None else {name: old}, {name: new})
    assert not any("The rule" in d.message for d in changeset.diagnostics)
    found = {tag for changed in changeset.root.walk() for tag in changed.tags if tag in DAMAGE}
    return {tag.removeprefix("binoc.") for tag in found}


def in_conflict(text, place, base=""):
    lines = text.splitlines(keepends=True)
    ours = lines[place]
    lines[place] = (
        f"<<<<<<< HEAD\n{ours}{base}=======\n{ours.upper()}>>>>>>> 1a2b3c4 (Fix, again)\n"
    )
    return "".join(lines)


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """A large file is streamed, and a marker or a cut may straddle two chunks."""
    if request.param == "large":
        monkeypatch.setattr(items, "CHUNK", 7)
        monkeypatch.setattr("binoc_vcs.rules.parse.delimited.IN_MEMORY", 0)


@pytest.mark.parametrize("name", TEXTS)
def test_markers_are_found_anywhere_and_only_when_they_appear(name, any_size):
    text = TEXTS[name]
    for broken in (
        in_conflict(text, 0),
        in_conflict(text, 4, "||||||| base\n"),
        in_conflict(text, -1),
    ):
        assert "conflict-markers" in damage(text, broken, name)
        assert not damage(broken, text, name)


def test_markers_name_their_rows_and_come_first():
    summary = node(compare(CSV, in_conflict(CSV, 4).replace("POND", "Pond"))).summary
    assert summary.startswith("Merge markers at lines 5, 7 and 9, around Pond D")


@pytest.mark.parametrize("left", ["<<<<<<< HEAD\n", ">>>>>>> theirs,,\n", "=======\n"])
def test_one_marker_that_was_overlooked_counts(left):
    assert damage(CSV, CSV.replace("S05", f"{left}S05")) == {"conflict-markers"}


def test_markers_in_other_wrappings():
    broken = in_conflict(CSV, 3)
    assert damage(None, broken) == {"conflict-markers"}
    assert damage(CSV.encode("utf-16"), broken.encode("utf-16")) == {"conflict-markers"}
    packed = (gzip.compress(text.encode()) for text in (CSV, broken))
    assert damage(*packed, "t.csv.gz") == {"conflict-markers"}


def test_what_only_looks_like_a_marker_is_none():
    quoted = to_csv([["S99", in_conflict("a\nb\n", 1), 1]], lineterminator="\n")
    assert not damage(CSV, CSV + quoted)
    assert not damage(CSV, CSV + "=======,Pond,1\n<<<<<<<,Pond,2\n")
    assert not damage("a\nb\n", in_conflict("a\nb\n", 1), "README.md")
    assert not damage(in_conflict(CSV, 3), in_conflict(CSV, 3) + "S99,Pond,1\n")


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    "reply",
    [
        PAGE,
        "<head><title>502 Bad Gateway</title></head>\n<body>\n<hr>\n</body>\n",
        '<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>',
        "404: Not Found",
        "error code: 1020\nRay 7d1\n",
        "Too Many Requests\n",
        '{"message": "API rate limit exceeded", "documentation_url": "/limits"}\n',
        '{"error": {"code": 403, "reason": "quota"}, "sites": null}',
    ],
)
def test_a_failed_download_is_unreadable(name, reply):
    assert "unreadable" in damage(TEXTS[name], reply, name)
    assert not damage(reply, TEXTS[name], name)


def test_a_failed_download_is_not_compared_cell_by_cell():
    summary = node(compare(CSV, "404: Not Found")).summary
    assert summary.endswith("error message of a failed download: '404: Not Found'")
    assert "table-emptied" in damage(CSV, "404: Not Found")
    assert damage(None, "404: Not Found") == damage(CSV, CSV + PAGE) == {"unreadable"}


@pytest.mark.parametrize("hollow", ["", "\n", "{}", '{"sites": []}'])
def test_a_document_without_its_records_is_damaged(hollow):
    assert damage(TEXTS["t.json"], hollow, "t.json") & {"table-emptied", "truncated"}


def test_data_about_errors_is_no_failed_download():
    log = '{"at": 1, "error": "disk"}\n{"at": 2, "error": "net"}\n'
    assert not damage(log, '{"at": 3, "error": "dns"}\n', "t.jsonl")
    assert not damage('{"title": "Hi"}', '{"title": "Hi", "message": "Welcome"}', "en.json")
    assert not damage(None, '{"error": "Not Found"}', "fixture.json")
    assert not damage("Conflict\nA\n", "Conflict\nA\nB\n")
    assert not damage("400,Bad Request\n404,Not Found\n", "404,Not Found\n410,Gone\n")
    assert not damage("id,html\n1,a\n", 'id,html\n1,a\n2,"\n<html>\n"\n')


@pytest.mark.parametrize("name", TEXTS)
def test_every_cut_within_a_row_is_truncation(name, any_size):
    text = TEXTS[name]
    row = text.index("Pond G")
    for end in (row, row + 3, text.index("\n", row) - 2, len(text.rstrip()) - 1):
        assert "truncated" in damage(text, text[:end], name), text[:end][-20:]
    assert "truncated" in damage(text, text[: row + 3] + "\n", name)
    assert "truncated" in damage(text, text[: row + 3].ljust(len(text), "\0"), name)
    assert not damage(text[: row + 3], text, name)


@pytest.mark.parametrize("name", ["t.csv", "crlf.csv", "t.tsv", "t.jsonl", "t.yaml"])
def test_whole_rows_that_went_are_no_truncation(name, any_size):
    kept = "".join(TEXTS[name].splitlines(keepends=True)[:6])
    for text in (kept, kept[:-1], kept.rstrip(), TEXTS[name].rstrip()):
        assert not damage(TEXTS[name], text, name)


def test_a_cut_names_its_row():
    summary = node(compare(CSV, CSV[: CSV.index("Pond G") + 2])).summary
    assert summary.startswith("Cut off at line 8, within Pond G (S06); ")


def test_cuts_that_are_harder_to_see():
    edited = CSV.replace("Pond A", "Pool A")
    assert damage(CSV, edited[: edited.index("Pond G") + 3]) == {"truncated"}
    notes = 'id,note\n1,a\n2,"first\nsecond"\n3,c\n'
    assert damage(notes, notes[: notes.index("second")]) == {"truncated"}
    assert damage(CSV.encode("utf-16"), CSV[:50].encode("utf-16")) == {"truncated"}
    assert damage('{"a": {"b": 1}}', "", "t.json") == {"truncated"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a,b\n1,2\n3,4.50", "a,b\n1,2\n3,4.5"),
        ("a,b\n1,2\n3,4.50\n", "a,b\n1,2\n3,4.5\n"),
        ("a,b\n1,2\n3,4,", "a,b\n1,2\n3,4"),
        ("a,b\n1,2\n3,4 \n", "a,b\n1,2\n3,4"),
        ("word\nant\nbeech\nbee\n", "word\nant\nbee"),
        ("a,b,c\n1,2,3\n4,5,6\n", "a,b\n1,2\n4,5"),
        ("a,b\n1,2.0\n3,4.0\n5,6.0\n", "a,b\n1,2\n3,4"),
    ],
)
def test_a_shorter_last_line_alone_is_no_truncation(old, new):
    assert not damage(old, new)


def test_binary_files_that_were_cut():
    stream = io.BytesIO()
    pl.DataFrame(RECORDS).write_parquet(stream)
    parquet, packed = stream.getvalue(), gzip.compress(CSV.encode())
    assert damage(parquet, parquet[:-40], "t.parquet") == {"truncated", "unreadable"}
    assert damage(packed, packed[:-40], "t.csv.gz") == {"unreadable"}
    assert "truncated" in damage(packed, b"", "t.csv.gz")
    assert damage(bytes(range(256)), bytes(range(99)), "weights.bin") == {"truncated"}


def test_a_table_that_went_is_tagged_and_no_other_file():
    gone = compare(
        {"t.csv": CSV, "t.json": TEXTS["t.json"], "README": "Hi\n", "a.csv": "k\n1\n"},
        {"b.csv": "k\n1\n"},
    )
    tagged = [changed.path for changed in gone.root.walk() if "binoc.table-removed" in changed.tags]
    assert tagged == ["t.csv", "t.json"]
