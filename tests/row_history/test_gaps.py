"""Versions that cannot be used are stepped over, and shown."""

import pytest
from row_history_support import CODES, RENAMED, History

MARKED = CODES.replace("PER,", "<<<<<<< ours\nPER,").replace("TCD,", "=======\n>>>>>>> b\nTCD,")
ACCIDENTS = {
    "the table was deleted": {"t.csv": None, "README": "Gone"},
    "the table was emptied": "code,name,capital,area\n",
    "the table was emptied;": "",
    "this version cannot be read: it is HTML": "<html>Not found</html>",
    "this version is damaged: replaced by what looks like": "404: Not Found",
    "this version is damaged: cut off": CODES[:60],
    "this version is damaged: merge markers": MARKED,
}


@pytest.mark.parametrize("cause", ACCIDENTS)
def test_an_accident_adds_no_rows(empty, cause):
    history = History(empty, CODES, ACCIDENTS[cause], RENAMED)
    assert set(history.blame().items()) >= {("TUR", 3), ("LAO", 1)}
    assert history.events(row="LAO") == [(1, "add", "LAO", None, None, None)]
    assert [e[0] for e in history.events(value="Turkey")] == [3, 1]
    shown = history.run("log", "t.csv", "--row", "TUR")
    assert f"#2  2024-01-02  author2  [{cause}" in shown
    life, blamed = history.run("log", "t.csv"), history.run("blame", "t.csv")
    assert "  gap  " in life and f"At #2, {cause.rstrip(';')}" in blamed
    if cause.startswith("the table"):
        assert "; restored in #3]" in shown and "Restored; against #1: 1 cell changed" in life
        assert blamed.startswith("#3 ")
    else:
        assert "'Türkiye' [here or in the gap before]" in shown
        assert blamed.startswith("#3~")


def test_an_unreadable_first_version_may_have_had_the_row(empty):
    history = History(empty, "<html>", CODES)
    assert "added [perhaps earlier]" in history.run("log", "t.csv", "--row", "TUR")
    assert history.run("blame", "t.csv").startswith("#2^")
    assert "some versions cannot be read" in history.run("log", "t.csv", "--row", "MLI")


def test_a_table_that_began_without_rows_was_not_emptied(empty):
    history = History(empty, "code,name,capital,area\n", CODES)
    assert [(r["commit"], r["rows"]) for r in history.log()] == [(2, 6), (1, 0)]
    assert "emptied" not in history.run("log", "t.csv", "--row", "TUR")


@pytest.mark.parametrize("nothing", ["", "code,name,capital,area\n"])
def test_a_table_that_is_empty_now_lost_its_rows(empty, nothing):
    history = History(empty, CODES, nothing)
    assert history.blame() == {}
    assert [e[:3] for e in history.events(row="TUR")] == [(2, "remove", "TUR"), (1, "add", "TUR")]
    assert [e[:2] for e in history.events(value="Lima")] == [(2, "remove"), (1, "add")]


def test_blame_refuses_a_version_that_cannot_be_read(empty):
    history = History(empty, CODES, "<html>")
    assert history.run("blame", "t.csv").endswith("Name the last version that can be read: #1.")
    assert history.events(row="TUR") == [(1, "add", "TUR", None, None, None)]


def test_a_shallow_clone_says_where_it_ends(empty):
    history = History(empty, CODES, CODES.replace("784", "783"), RENAMED)
    history.id(1)
    history.repo = empty.clone("shallow", "--depth=2")
    assert history.blame() == dict.fromkeys(history.blame(), 2) | {"TUR": 3}
    for argv in (["log"], ["log", "--row", "PER"], ["log", "--column", "name"], ["blame"]):
        shown = history.run(*argv, "t.csv")
        assert "This clone is shallow" in shown and "New table" not in shown
    assert "#2^" in shown
    assert "added [perhaps earlier]" in history.run("log", "t.csv", "--row", "PER")
