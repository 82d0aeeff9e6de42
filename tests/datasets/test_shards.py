"""A table in several files is one table."""

import random

import pytest
from datasets_support import (
    WRITERS,
    as_csv,
    edited,
    headlines,
    reviews,
    sharded,
    tagged,
    the_set,
    totals,
)
from files import tarred, zipped
from support import compare, counts, extracted, node, sides, summaries, to_csv

import binoc_vcs
from binoc_vcs.rules.shards import counting, reading, sets
from binoc_vcs.sdk.data import shard_names

ROWS = reviews(0, 60)
DECLARED = "dataset: {tables: {entries: {t: {match: {source: {path: '%s'}}, shards: %s}}}}"


@pytest.fixture
def frugal(monkeypatch):
    """Unchanged shards are treated as if they were large."""
    monkeypatch.setattr(reading, "_needs_all", lambda *_: False)


def partitioned(rows, name="part-0"):
    groups = {}
    for row in rows:
        own = {column: cell for column, cell in row.items() if column != "label"}
        groups.setdefault(f"t/label={row['label']}/{name}.csv", []).append(own)
    return {path: as_csv(some) for path, some in groups.items()}


@pytest.mark.parametrize(
    ("path", "wildcard", "table"),
    [
        ("d/train-00003-of-00010.parquet", "d/train-*.parquet", "train"),
        ("train-00000-of-00001-a09b74b3ef9c3b56.parquet", "train-*.parquet", "train"),
        ("train/data-00000-of-00002.arrow", "train/data-*.arrow", "train"),
        ("c4-train.00001-of-01024.json.gz", "c4-train.*.json.gz", "c4-train"),
        ("t/part-00000-9f1c-c000.snappy.parquet", "t/part-*.parquet", "t"),
        ("t/part.0.parquet", "t/part.*.parquet", "t"),
        ("t/part-r-00000", "t/part-*", "t"),
        ("events_shard_12.jsonl", "events_shard_*.jsonl", "events"),
        ("t/y=2024/m=1/data_0.parquet", "t/*.parquet", "t"),
        ("t/y=2024/abcdef12-77aa-0.parquet", "t/*.parquet", "t"),
        ("t/region=eu/eu.csv", "t/*.csv", "t"),
        ("t/y=2024/orders.csv", "t/*orders*.csv", "orders"),
        ("t/split=train/part-0.csv", "t/split=train/part-*.csv", "split=train"),
        ("a.zip/>y=1/0.csv", "a.zip/>*.csv", "a.zip"),
    ],
)
def test_names_that_mean_shards(path, wildcard, table):
    named = shard_names.of(path)
    assert (named.start + named.pattern, named.table) == (wildcard, table)


@pytest.mark.parametrize(
    "path",
    ["2024-01-02.csv", "sales_001.csv", "part-time.csv", "counterpart-1.csv", "y=1/_SUCCESS"],
)
def test_names_that_do_not(path):
    assert shard_names.of(path) is None


@pytest.mark.parametrize("format", WRITERS)
def test_resharding_changes_no_row_and_every_file_keeps_its_node(format):
    before, after = sharded(ROWS, 2, format=format), sharded(ROWS, 3, format=format)
    changeset = compare(before, after)
    assert headlines(changeset) == [
        f"- **train-*.{format}** (2 → 3 shards): Re-sharded; no row changed"
    ]
    whole = the_set(changeset)
    assert (totals(whole), whole.tags >= {"binoc.resharded"}) == ((60, 60, 0, 0, 0), True)
    assert whole.details["shards"] == {"before": 2, "after": 3}
    assert [node(changeset, path).action for path in (*before, *after)] == 2 * ["remove"] + 3 * [
        "add"
    ]


@pytest.mark.parametrize("streamed", [False, True])
def test_random_edits_are_counted_as_in_one_file_and_each_shard_adds_up(streamed, monkeypatch):
    monkeypatch.setattr(sets, "IN_MEMORY", 0 if streamed else sets.IN_MEMORY)
    dice = random.Random(1)
    for _ in range(6):
        new = edited(ROWS, *dice.sample(range(60), 4), label="neu")
        new = [row for row in new if dice.random() > 0.1] + reviews(100, 100 + dice.randrange(5))
        format, name = dice.choice(["csv", "jsonl", "parquet"]), "part-{n}"
        changeset = compare(*(sharded(r, dice.randint(2, 4), name, format) for r in (ROWS, new)))
        assert the_set(changeset).details["table"] == counts(compare(as_csv(ROWS), as_csv(new)))
        for shard in (n for n in changeset.root.walk() if n.in_set and "table" in n.details):
            before, after, added, removed, _ = totals(shard)
            assert before + added - removed == after


def test_a_shard_on_both_sides_has_counts_and_extracts_of_its_own(tmp_path):
    new = edited(ROWS, 25, 40, label="neu")[10:]  # five rows of the second shard slide to the first
    a, b = sides(tmp_path, sharded(ROWS, 2), sharded(new, 2))
    changeset = binoc_vcs.diff(a, b, no_index=True)
    first, second = sharded(ROWS, 2)
    assert totals(the_set(changeset)) == (60, 50, 0, 10, 2)
    assert [totals(node(changeset, p)) for p in (first, second)] == [
        (30, 25, 5, 10, 1),
        (30, 25, 0, 5, 1),
    ]

    def ids(path, aspect):
        return [int(row[0]) for row in extracted(changeset, path, aspect)[1:]]

    assert ids("train-*.csv", "rows_removed") == list(range(10))
    assert ids("train-*.csv", "cells_changed") == [25, 40]
    assert ids("train-*.csv", "content") == list(range(10, 60))
    assert ids(first, "rows_added") == ids(second, "rows_removed") == list(range(30, 35))
    assert ids(second, "cells_changed") == [40]
    assert b"".join(binoc_vcs.extract(changeset, first)) == (b / first).read_bytes()


def test_partition_keys_are_columns(repo):
    flipped = {"pos": "neg", "neg": "pos"}[ROWS[3]["label"]]
    repo.commit(partitioned(ROWS, "part-0-aa1"))
    repo.git("rm", "-rq", "t")
    repo.commit(partitioned(edited(ROWS, 3, label=flipped), "part-0-bb2"))
    whole = the_set(repo.diff("HEAD~", "HEAD"))
    assert (whole.path, whole.details["table"]["cells_by_column"]) == ("t/*.csv", {"label": 1})
    assert "binoc.row-reorder" not in whole.tags
    cells = extracted("HEAD", "t", "cells_changed", repo=repo.path)
    assert cells[1:] == [["3", "label", ROWS[3]["label"], flipped]]


def test_a_new_partition_is_new_rows_and_a_renamed_one_is_changed_cells():
    old = partitioned(ROWS)
    grown = compare(old, old | partitioned([row | {"label": "neu"} for row in reviews(60, 65)]))
    assert totals(the_set(grown)) == (60, 65, 5, 0, 0)
    assert (len(headlines(grown)), tagged(grown, "resharded")) == (1, [])
    renamed = compare(old, {path.replace("=neg", "=a%2Fb"): data for path, data in old.items()})
    assert len(headlines(renamed)) == 1
    assert "from 'neg' to 'a/b'" in binoc_vcs.render(renamed)


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ({"t.csv": as_csv(ROWS)}, partitioned(ROWS), "Now partitioned by 'label'; no row changed"),
        ({"train.csv": as_csv(ROWS)}, sharded(ROWS, 3), "(1 → 3 shards): Re-sharded; no row"),
        (sharded(ROWS, 3), {"train.csv": as_csv(ROWS)}, "(3 → 1 shard): Re-sharded; no row"),
        (sharded(ROWS, 2), sharded(ROWS, 2, format="parquet"), "Converted from CSV to Parquet"),
        (
            sharded(ROWS, 2, "a/t-{n}-of-2"),
            sharded(ROWS, 3, "b/t-{n}-of-3"),
            "Moved from a/t-*.csv",
        ),
        (sharded(ROWS, 2, "t/part-{n}-a1"), sharded(ROWS, 2, "t/part-{n}-b2"), "no row changed"),
        ({}, sharded(ROWS, 3, "new/part-{n}"), "(3 shards): New table (3 columns, 60 rows)"),
        (sharded(ROWS, 3, "old/part-{n}"), {}, "(3 shards): Table removed (3 columns, 60 rows)"),
    ],
)
def test_a_new_layout_is_one_line(before, after, said):
    [line] = headlines(compare(before, after))
    assert said in line


@pytest.mark.parametrize("pack", [zipped, lambda **files: tarred("w:gz", **files)])
def test_shards_in_an_archive(pack, tmp_path):
    name = "d.zip" if pack is zipped else "d.tgz"
    old, new = sharded(ROWS, 3), sharded(edited(ROWS, 3, label="neu"), 3)
    changeset = binoc_vcs.diff(
        *sides(tmp_path, {name: pack(**old)}, {name: pack(**new)}), no_index=True
    )
    assert totals(node(changeset, f"{name}/>train-*.csv")) == (60, 60, 0, 0, 1)
    assert len(extracted(changeset, f"{name}/>train-*.csv", "rows_modified")) == 2


def test_the_config_declares_shards_and_stops_detection():
    old, new = (sharded(ROWS, n, "days/2024-01-0{n}") | {"days/README.md": f"{n}"} for n in (2, 3))
    assert not tagged(compare(old, new), "resharded")
    declared = compare(old, new, DECLARED % ("days/**", "true"))
    assert (tagged(declared, "resharded"), len(headlines(declared))) == (["days/*.csv"], 2)
    assert tagged(compare(old, new, "dataset: {tables: {defaults: {shards: true}}}"), "resharded")
    stopped = compare(sharded(ROWS, 2), sharded(ROWS, 3), DECLARED % ("train-*", "false"))
    assert not any(found.in_set for found in stopped.root.walk())


def test_a_key_is_declared_under_the_name_of_the_table_and_holds_across_shards():
    config = "dataset: {tables: {entries: {train: {row_identity: {columns: [id]}}}}}"
    changeset = compare(sharded(ROWS, 3), sharded(edited(ROWS, 50, id=1), 3), config)
    assert the_set(changeset).details["table"]["matched_by"] == "declared-key"
    assert [d.code for d in changeset.diagnostics] == ["binoc.duplicate_key"]


def test_files_that_are_not_one_table_are_left_alone():
    other = "sku,price\na,1\nb,2\n"
    old = {"part-1.csv": as_csv(ROWS), "part-2.csv": other}
    assert list(summaries(compare(old, old | {"part-2.csv": other + "c,3\n"}))) == ["part-2.csv"]
    delta = sharded(ROWS, 2, "part-{n}") | {"_delta_log/0.json": "{}"}
    assert list(summaries(compare(delta, delta | {"part-2.csv": as_csv(ROWS)}))) == ["part-2.csv"]


@pytest.mark.parametrize("whole", [True, False])
def test_a_shard_whose_columns_disagree_is_named(whole, monkeypatch):
    monkeypatch.setattr(reading, "_needs_all", lambda *_: whole)
    old = sharded(ROWS, 3, "part-{n}", "parquet")
    odd = [{"id": str(row["id"]), "text": row["text"], "tag": "x"} for row in reviews(60, 65)]
    changeset = compare(old, old | {"part-3.parquet": WRITERS["parquet"](odd)})
    assert totals(the_set(changeset))[:3] == (60, 65, 5)
    assert changeset.diagnostics[0].message == (
        "The columns of part-3.parquet differ from those of part-0.parquet: "
        "'tag' is extra, 'label' is missing and 'id' is String, not Int64"
    )


def test_shards_without_a_header():
    def parts(count):
        rows = [(n, n * n, n / 8) for n in range(60)]
        return {f"part-{n}.csv": to_csv(rows[n::count]) for n in range(count)}

    assert totals(the_set(compare(parts(2), parts(3)))) == (60, 60, 0, 0, 0)


def test_an_emptied_or_missing_shard_is_an_alarm(frugal):
    old = sharded(ROWS, 3)
    first, *rest = old
    emptied = the_set(compare(old, old | {first: ""}))
    assert emptied.summary.startswith(f"Shard emptied: {first}; 20 rows removed")
    assert "binoc.table-emptied" in emptied.tags
    missing = the_set(compare(old, {path: old[path] for path in rest}))
    assert (totals(missing), "binoc.table-emptied" in missing.tags) == ((60, 40, 0, 20, 0), False)
    assert "3 shards, but there are only 2" in missing.diagnostics[0].message


def test_a_damaged_shard_is_named_and_no_row_is_said_to_be_lost():
    old = sharded(ROWS, 3, format="parquet")
    first = next(iter(old))
    changeset = compare(old, old | {first: old[first][:-20]})
    assert (tagged(changeset, "unreadable"), tagged(changeset, "row-removal")) == ([first], [])


def test_a_shard_that_was_only_saved_differently_says_so():
    old = sharded(ROWS, 3)
    first = next(iter(old))
    changeset = compare(old, old | {first: old[first].replace(b"\r\n", b"\n")})
    assert tagged(changeset, "format-only") == list(summaries(changeset)) == [first]


@pytest.mark.parametrize("format", WRITERS)
def test_unchanged_shards_are_only_counted(format, frugal):
    rows = edited(ROWS, 30, text='two\n"lines"')
    new = sharded(rows[:40], 2, "part-{n}", format) | {
        f"part-2.{format}": WRITERS[format](rows[41:])
    }
    whole = the_set(compare(sharded(rows, 3, "part-{n}", format), new))
    assert (totals(whole), "(60 → 59)" in whole.summary) == ((60, 59, 0, 1, 0), True)


def test_a_total_says_what_it_leaves_out(frugal, monkeypatch):
    monkeypatch.setattr(counting, "cost", lambda shard: counting.ALLOWANCE)
    whole = the_set(compare(sharded(ROWS, 4), sharded(edited(ROWS, 3, label="neu"), 4)))
    assert (totals(whole), whole.details["shards_uncounted"]) == ((15, 15, 0, 0, 1), 3)
    assert (
        whole.diagnostics[0].message == "Totals leave out 3 unchanged shards, which were not read"
    )


def test_one_shard_that_is_asked_for_is_told_alone(repo):
    repo.commit(sharded(ROWS, 2))
    repo.commit(sharded(ROWS[::-1], 2))
    first = next(iter(sharded(ROWS, 2)))
    assert list(summaries(repo.diff("HEAD~", "HEAD", paths=[first]))) == [first]
    [limited] = binoc_vcs.changelog("HEAD~..HEAD", repo=repo.path, paths=[first])
    assert [first in line for line in headlines(limited)] == [True]


def test_the_gate_judges_the_table_and_not_its_files(repo):
    repo.commit(sharded(ROWS, 2) | {".binoc.yaml": "check: {fail_on: row-removal}"}, "v3")
    repo.commit(sharded(ROWS + reviews(60, 70), 2))
    assert not repo.binoc("check", "v3", "HEAD")
    repo.commit(sharded(ROWS[1:], 2))
    faults = repo.binoc("check", "v3", "HEAD", status=1)
    assert ("train-*.csv" in faults, "-of-" in faults) == (True, False)
