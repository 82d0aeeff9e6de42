"""Tables of every kind, wherever they are kept."""

import csv
import gzip
import hashlib
import json
import shutil
import sqlite3

import pyarrow as pa
import pytest
from files import parquet, xlsx, zipped
from row_history_support import CODES, RENAMED, History
from support import to_csv


def rows(text):
    return list(csv.reader(text.splitlines()))


def records(text):
    return [row | {"area": int(row["area"])} for row in csv.DictReader(text.splitlines())]


def database(text):
    with sqlite3.connect(":memory:") as connection:
        connection.execute("CREATE TABLE other (x)")
        connection.execute("CREATE TABLE codes (code TEXT PRIMARY KEY, name, capital, area INT)")
        connection.executemany("INSERT INTO codes VALUES (?, ?, ?, ?)", rows(text)[1:])
    return connection.serialize()


def shards(text, count):
    header, *body = rows(text)
    names = (f"d/t-{n:05}-of-{count:05}.csv" for n in range(count))
    return {name: to_csv([header, *body[n::count]]) for n, name in enumerate(names)}


KINDS = {
    "t.parquet": lambda text: {"t.parquet": parquet(pa.Table.from_pylist(records(text)))},
    "t.json": lambda text: {"t.json": json.dumps({"codes": records(text)})},
    "t.csv.gz": lambda text: {"t.csv.gz": gzip.compress(text.encode())},
    "t.zip/in/t.csv": lambda text: {"t.zip": zipped(**{"in/t.csv": text, "a.txt": "Codes"})},
    "t.xlsx/>Codes": lambda text: {"t.xlsx": xlsx([["a", "b"], [1, 2]], Codes=rows(text))},
    "t.db/codes": lambda text: {"t.db": database(text)},
    "d": lambda text: shards(text, 2),
    "d/t-00001-of-00002.csv": lambda text: shards(text, 2),
}


def assert_the_story(history, path, first=1, edit=2):
    found = history.blame(path, column="name")
    assert found.pop(("TUR", "name")) == edit and list(found.values()) == [first] * 5
    assert history.events(path, row="TUR") == [
        (edit, "modify", "TUR", "name", "Turkey", "Türkiye"),
        (first, "add", "TUR", None, None, None),
    ]
    [told] = (r["summary"] for r in history.log(path) if r["commit"] == edit)
    assert "1 cell changed" in told


@pytest.mark.parametrize("path", KINDS)
def test_each_kind_of_table(empty, path):
    assert_the_story(History(empty, KINDS[path](CODES), KINDS[path](RENAMED)), path)


@pytest.mark.parametrize("path", ["t.parquet", "t.json", "t.csv.gz", "d"])
def test_a_new_format_takes_no_blame(empty, path):
    assert_the_story(History(empty, CODES, RENAMED, {"t.csv": None} | KINDS[path](RENAMED)), path)


def test_resharding_takes_no_blame(empty):
    anew = dict.fromkeys(shards(CODES, 2)) | shards(RENAMED, 3)
    assert_the_story(History(empty, shards(CODES, 2), shards(RENAMED, 2), anew), "d")


def test_rows_are_followed_into_the_files_that_they_were_gathered_or_split_from(empty):
    def halves(text, *names):
        header, *body = rows(text)
        return {name: to_csv([header, *body[n::2]]) for n, name in enumerate(names)}

    gathered = {"a.csv": None, "b.csv": None, "t.csv": RENAMED}
    history = History(empty, halves(CODES, "a.csv", "b.csv"), halves(RENAMED, "a.csv"), gathered)
    assert_the_story(history, "t.csv")
    assert history.log()[0]["summary"] == "Gathered from a.csv and b.csv"
    history.commit({"t.csv": None} | halves(RENAMED, "x.csv", "y.csv"))
    assert history.blame("x.csv") == {"TUR": 2, "TCD": 1, "NOR": 1}


def test_a_file_of_several_tables_lists_them(empty):
    history = History(empty, KINDS["t.db/codes"](CODES))
    for path in ("t.db", "t.db/code"):
        assert "'t.db/>codes'" in history.run("log", path)


def test_one_of_a_documents_lists_is_named_in_the_config(empty):
    def document(text):
        return {"t.json": json.dumps({"codes": records(text), "old": records(CODES)})}

    history = History(empty, document(CODES) | {".binoc.yaml": "check: {}"}, document(RENAMED))
    assert "parse.records_path" in history.run("log", "t.json")
    empty.write({".binoc.yaml": "dataset: {tables: {defaults: {parse: {records_path: codes}}}}"})
    assert_the_story(history, "t.json")


def test_nested_fields(empty):
    def nested(text, *codes):
        every = [
            {"code": r["code"], "name": {"common": r["name"], "city": r["capital"]}, "uses": []}
            for r in records(text)
        ]
        every[0]["uses"] = [{"currency": code} for code in codes]
        return {"t.json": json.dumps(every)}

    moved = RENAMED.replace("Ankara", "Bursa")
    history = History(
        empty, nested(CODES, "TRL"), nested(RENAMED, "TRL"), nested(moved, "TRL", "TRY")
    )
    fields = ["name.common", "name", "uses[].currency", "code"]
    assert list(history.blame("t.json", row="TUR", column=fields).values()) == [2, 3, 3, 1]
    assert history.events("t.json", row="TUR", column="name.common") == [
        (2, "modify", "TUR", "name.common", "Turkey", "Türkiye"),
        (1, "add", "TUR", "name.common", None, "Turkey"),
    ]
    assert history.events("t.json", value="TRY") == [
        (3, "modify", "TUR", "uses[1].currency", None, "TRY")
    ]
    assert "'name.common'" in history.run("log", "t.json", "--column", "name.comon")


def test_dvc_data_that_is_not_at_hand_is_a_gap(empty):
    from dvc.repo import Repo as Dvc

    versions = CODES, CODES.replace("Lima", "Cusco"), RENAMED.replace("Lima", "Cusco")
    with Dvc.init(empty.path) as dvc:
        for number, text in enumerate(versions, 1):
            empty.write({"data/t.csv": text})
            dvc.add(str(empty.path / "data"))
            empty.commit(message=f"Step {number}")
    history = History.of(empty)
    assert list(history.blame("data/t.csv").values()) == [3, 2, 1, 1, 1, 1]
    empty.write({"data/t.csv": versions[2].replace("Oslo", "Bergen")})
    assert history.blame("data/t.csv")["NOR"] == 0
    md5 = hashlib.md5(versions[1].encode()).hexdigest()
    (empty.path / ".dvc/cache/files/md5" / md5[:2] / md5[2:]).unlink()
    assert list(history.blame("data/t.csv", "HEAD").values()) == [3, 3, 1, 1, 1, 1]
    shown = history.run("log", "data/t.csv", "--row", "PER")
    assert "[here or in the gap before]" in shown and "[this version is not at hand" in shown


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_lfs_data_is_fetched_on_request(empty):
    empty.git("lfs", "install", "--local")
    empty.git("lfs", "track", "t.csv")
    for text in (CODES, RENAMED):
        empty.commit({"t.csv": text})
    assert_the_story(History.of(empty), "t.csv")
    history = History.of(empty.clone("clone"))
    assert "--fetch" in history.run("log", "t.csv")
    assert [e[0] for e in history.events(row="TUR", fetch=True)] == [2, 1]
