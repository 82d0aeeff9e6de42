"""What would take too much memory is refused, by the name of the key that allows it."""

import gzip
import io

import openpyxl
import pytest
from support import compare, node

SMALL = {"max_columns": 5, "max_row_bytes": 200, "max_memory_bytes": 5000, "max_sheet_cells": 5}
ROWS = "id,v\n" + "".join(f"{n},x\n" for n in range(150))
"""More than are sampled for the header."""


def workbook(value):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "v"], [1, "x"], [2, value]):
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


def versions(name, content):
    if callable(content):
        return [{name: content(value)} for value in "ab"]
    texts = [content.replace("@", value) for value in "ab"]
    return [{name: gzip.compress(t.encode()) if name.endswith(".gz") else t} for t in texts]


def limited(key, value):
    return f"dataset: {{capacity: {{{key}: {value}}}}}"


def errors(changeset):
    return [
        d.message for n in changeset.root.walk() for d in n.diagnostics if d.severity == "error"
    ]


def check_refusal(name, content, key):
    found = compare(*versions(name, content), limited(key, SMALL[key]))
    assert errors(found)
    assert all("(too large)" in e and e.endswith(f"dataset.capacity.{key}") for e in errors(found))
    assert not any("binoc.unreadable" in each.tags for each in found.root.walk())
    assert not errors(compare(*versions(name, content)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "a,b,c,d,e,f\n1,2,3,4,5,@\n"),
        ("t.csv", ROWS + "1,2,3,4,5,@\n"),
        ("t.jsonl", "".join(f'{{"k{n}": "@"}}\n' for n in range(6))),
        ("t.json", '[{"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": "@"}]'),
    ],
    ids=["header", "late row", "lines", "records"],
)
def test_columns(name, content, size):
    check_refusal(name, content, "max_columns")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", ROWS + "x" * 300 + ",@\n"),
        ("t.csv", ROWS.replace("\n", "\r") + "x" * 300 + ",@\r"),
        ("t.csv", ROWS + '@,"' + "x\n" * 150 + '"\n' + "ragged\n"),
        ("t.jsonl", f'{{"v": "{"@" * 300}"}}\n'),
        ("t.json", f'[{{"v": "{"@" * 900}"}}]'),
    ],
    ids=["line", "line ending in CR", "quoted cell", "lines", "record"],
)
def test_rows_of_a_streamed_file(name, content, monkeypatch):
    monkeypatch.setattr("binoc_vcs.rules.parse.delimited.IN_MEMORY", 0)
    monkeypatch.setattr("binoc_vcs.rules.parse.blocks.BLOCK", 50)
    monkeypatch.setattr("binoc_vcs.rules.parse.json.IN_MEMORY", 0)
    monkeypatch.setattr("binoc_vcs.rules.parse.long_lists.cutting.BLOCK", 50)
    check_refusal(name, content, "max_row_bytes")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", "[" + "1," * 100 + '"@"]'),
        ("t.json.gz", f'"{"@" * 2000}"'),
        ("t.yaml", "- @\n" * 20),
        ("t.xml", "<a>" + "<b/>" * 20 + "@</a>"),
        ("t.toml", "a = [" + "1," * 30 + '"@"]'),
        ("t.xlsx", workbook),
    ],
    ids=lambda value: value[:9] if isinstance(value, str) and value.startswith("t.") else "",
)
def test_what_is_read_whole(name, content):
    check_refusal(name, content, "max_memory_bytes")


def test_sheets():
    check_refusal("t.xlsx", workbook, "max_sheet_cells")


def test_a_refused_file_is_not_read_as_text_instead():
    config = limited("max_columns", 1)
    assert node(compare("a,b\n1,2\n", "a,b\n1,33\n", config)).summary.endswith(
        "(8 bytes → 9 bytes)"
    )


def test_raising_a_limit_reaches_the_old_version_too(repo):
    repo.commit({"t.csv": "a,b\n1,2\n", ".binoc.yaml": limited("max_columns", 1)})
    repo.commit({"t.csv": "a,b\n1,3\n", ".binoc.yaml": limited("max_columns", 2)})
    assert "b '3'" in repo.binoc("diff", "HEAD^", "HEAD")
