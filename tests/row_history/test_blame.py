"""What takes the blame, and what does not."""

import gc
import json
import random
import weakref

import pytest
from row_history_support import CODES, RENAMED, History, without
from support import to_csv

from binoc_vcs.rules.parse import delimited
from binoc_vcs.tables.read.rows import Rows

FIRST = dict.fromkeys(["TUR", "PER", "TCD", "FJI", "NOR", "LAO"], 1)


def config(settings):
    return {".binoc.yaml": f"dataset: {{tables: {{defaults: {settings}}}}}"}


def test_rows_and_cells(empty):
    history = History(empty, CODES, RENAMED, RENAMED.replace(",", ";").replace("784", "784,0"))
    assert history.blame() == FIRST | {"TUR": 2}
    assert history.blame("t.csv", "HEAD~2") == FIRST
    assert history.run("blame", "t.csv", "--row", "TUR", "--key", "code") == (
        "#1  2024-01-01  author1  code     'TUR'      (Step 1)\n"
        "#2  2024-01-02  author2  name     'Türkiye'  (Step 2)\n"
        "#1  2024-01-01  author1  capital  'Ankara'   (Step 1)\n"
        "#1  2024-01-01  author1  area     '784,0'    (Step 1)\n"
    )


def test_a_new_column_changes_only_the_rows_that_have_a_value_in_it(empty):
    noted = CODES.replace("\n", ",\n").replace("area,", "area,note").replace("784,", "784,big")
    history = History(empty, CODES, noted)
    assert history.blame() == FIRST | {"TUR": 2}
    assert set(history.blame(column="note").values()) == {2}
    history.commit(CODES)
    assert history.blame() == FIRST


def test_a_record_that_loses_its_own_field_changed(empty):
    plain = [{"id": n, "name": name} for n, name in enumerate(["ash", "elm", "oak"])]
    noted = [plain[0] | {"note": "dead"}, *plain[1:]]
    history = History(empty, {"t.json": json.dumps(noted)}, {"t.json": json.dumps(plain)})
    assert history.blame("t.json") == {"0": 2, "1": 1, "2": 1}


def test_ignored_columns_and_tolerance(empty):
    settings = config("{ignore_columns: [capital], tolerance: {relative: 0.01}}")
    edited = CODES.replace("Lima", "Cusco").replace("784", "785").replace("1284", "1500")
    history = History(empty, CODES, {"t.csv": edited} | settings)
    assert history.blame() == FIRST | {"TCD": 2}
    assert history.blame(column="capital", row="PER") == {("PER", "capital"): 2}
    assert [e[1] for e in history.events(row="PER") + history.events(row="TUR")] == ["add"] * 2


def test_ignored_commits_and_the_mailmap(empty):
    history = History(
        empty, CODES, RENAMED, RENAMED.replace("Türkiye", "TÜRKIYE") + "MLI,Mali,,9\n"
    )
    listing = f"# Capitals\n{history.id(3)}  # of all names\n"
    empty.write({".revs": listing, ".mailmap": "Steward <author2@example.org>\n"})
    empty.git("config", "blame.ignoreRevsFile", ".revs")
    assert history.blame() == FIRST | {"TUR": 2, "MLI": 3}
    shown = history.run("blame", "t.csv")
    assert shown.startswith("#2*  2024-01-02  Steward  TÜRKIYE (TUR)")
    assert "\n* a later commit changed the value" in shown
    empty.git("config", "--add", "blame.ignoreRevsFile", "")
    assert history.blame()["TUR"] == 3


def test_uncommitted_edits_are_marked(empty):
    history = History(empty, CODES)
    history.id(1)
    empty.write({"t.csv": RENAMED.replace("\n", "\r\n")})
    assert history.blame() == FIRST | {"TUR": 0}
    assert history.blame("t.csv", "HEAD") == FIRST
    first = history.run("blame", "t.csv").splitlines()[0]
    assert first.startswith("0000000") and "Not Committed Yet  Türkiye (TUR)" in first


def test_a_guess_is_marked_on_the_cells_that_rest_on_it(empty):
    history = History(empty, CODES, CODES.replace("TUR", "TRK"))
    lines = history.run("blame", "t.csv", "--row", "TRK", "--key", "code").splitlines()
    assert [line.split()[0] for line in lines if line] == ["#2", "#1?", "#1?", "#1?", "?"]


def test_it_reads_each_version_once_and_stops_when_all_is_settled(empty, monkeypatch):
    history = History(empty, CODES, *(CODES.replace("784", str(n)) for n in range(4)))
    real, read = delimited.read_file, []
    monkeypatch.setattr(delimited, "read_file", lambda i, *a: read.append(i.id) or real(i, *a))
    assert history.blame(row="TUR", column="area") == {("TUR", "area"): 5}
    assert len(read) == 2
    for command in (history.blame, history.log, lambda: history.log(row="TUR")):
        read.clear()
        command()
        assert len(read) == len(set(read)) == 5


def test_versions_are_freed_without_the_garbage_collector(empty, monkeypatch):
    history = History(empty, *(CODES.replace("784", str(n)) for n in range(12)))
    real, alive, most = Rows.__init__, weakref.WeakSet(), []

    def counted(self, *arguments, **options):
        alive.add(self)
        most.append(len(alive))
        real(self, *arguments, **options)

    monkeypatch.setattr(Rows, "__init__", counted)
    for command in (history.blame, history.log, lambda: history.log(column="area")):
        gc.collect()
        gc.disable()
        try:
            command()
        finally:
            gc.enable()
    assert len(most) >= 36 and max(most) < 7


@pytest.mark.parametrize("key", [(), ["id"]])
def test_the_shortcuts_for_long_tables(empty, key):
    chance = random.Random(1)
    rows = [[f"K{n}", *(str(chance.randrange(10**6)) for _ in "abc")] for n in range(1100)]
    history = History(empty, to_csv([["id", *"abc"], *rows]))

    def commit():
        return history.commit(to_csv([["id", *"abc"], *rows]))

    expected = {row[0]: 1 for row in rows}
    rows[5][1] = "edited"
    expected["K5"] = commit()
    rows.insert(3, ["new", "1", "2", "3"])
    del rows[-1], expected["K1099"]
    expected["new"] = commit()
    rows[9][0] = "rekeyed"
    del expected["K8"]
    expected["rekeyed"] = commit()
    chance.shuffle(rows)
    commit()
    assert history.blame(key=key) == expected
    assert history.blame(key=key, row="rekeyed", column="a") == {("rekeyed", "a"): 1}
    assert [e[0] for e in history.events(key=key, row="rekeyed")] == [4, 1]


def test_large_tables_give_the_same(empty, size):
    history = History(empty, CODES, RENAMED, without(RENAMED, "PER").replace(",", "\t"))
    assert history.blame() == {code: 1 + (code == "TUR") for code in FIRST if code != "PER"}
    assert [e[:2] for e in history.events(row="PER")] == [(3, "remove"), (1, "add")]
    assert [e[0] for e in history.events(value="Turkey")] == [2, 1]
    assert history.log()[1]["summary"] == "1 cell changed"
