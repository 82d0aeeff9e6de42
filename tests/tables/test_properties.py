"""Seeded random tables and edits, against an oracle that shares no code with the product."""

import csv
import random

import numpy as np
import pytest
from support import compare, counts, extracted, node, sides, to_csv

import binoc_vcs
from binoc_vcs.rules.parse import blocks, delimited
from binoc_vcs.tables import sequences
from binoc_vcs.tables.align import keyed, parameters
from binoc_vcs.tables.analyse import tally
from binoc_vcs.tables.read import rows

AWKWARD = ["", " ", "a,b", 'say "hi"', "two\nlines", "cr\rhere", "é", "007", "1.50", "x;y", "NA"]


def random_cell(dice, column):
    if dice.random() < 0.1:
        return dice.choice(AWKWARD)
    return [f"w{dice.randrange(9999)}", str(dice.randrange(500) / 10), dice.choice("abc")][
        column % 3
    ]


def random_pair(seed, most=60):
    dice = random.Random(seed)
    width = dice.randint(2, 6)

    def row(key):
        return [f"k{key}", *(random_cell(dice, column) for column in range(width))]

    old = [row(key) for key in range(dice.randint(3, most))]
    rate = dice.choice([0.02, 0.1, 0.3])
    new = [
        [r[0], *(random_cell(dice, n) if dice.random() < rate else c for n, c in enumerate(r[1:]))]
        for r in old
        if dice.random() > 0.1
    ]
    for key in range(dice.randint(1, 5)):
        new.insert(dice.randint(0, len(new)), row(f"new{key}"))
    if dice.random() < 0.4:
        dice.shuffle(new)
    return ["id", *(f"field_{c}" for c in "abcdef"[:width])], old, new


def oracle(old, new):
    before, after = ({row[0]: row for row in side} for side in (old, new))
    both = [key for key in before if key in after]
    changed = [sum(a != b for a, b in zip(before[k], after[k], strict=True)) for k in both]
    return {
        "rows_added": len(after) - len(both),
        "rows_removed": len(before) - len(both),
        "rows_modified": sum(map(bool, changed)),
        "cells_changed": sum(changed),
        "rows_reordered": both != [key for key in after if key in before],
    }


def as_large(monkeypatch):
    """Send small files down every path that is meant for large ones."""
    monkeypatch.setattr(delimited, "IN_MEMORY", 0)
    monkeypatch.setattr(blocks, "BLOCK", 400)
    monkeypatch.setattr(keyed, "_MAX_HELD", 30)
    monkeypatch.setattr(rows, "MAX_HELD_CELLS", 70)


@pytest.mark.parametrize("seed", range(60))
def test_counts_under_a_declared_key_equal_the_oracle_and_extract(seed, tmp_path):
    header, old, new = random_pair(seed)
    folders = sides(tmp_path, to_csv([header, *old]), to_csv([header, *new]))
    changeset = binoc_vcs.diff(*folders, no_index=True, key=["id"])
    table, truth = counts(changeset), oracle(old, new)
    assert {field: table[field] for field in truth} == truth
    for aspect in ("rows_added", "rows_removed", "rows_modified", "cells_changed"):
        assert len(extracted(changeset, "t.csv", aspect)) - 1 == table[aspect]
    known = {row[0] for row in old}
    assert extracted(changeset, "t.csv", "rows_added") == [
        header,
        *(r for r in new if r[0] not in known),
    ]


@pytest.mark.parametrize("seed", range(60))
def test_without_a_key_the_rows_still_add_up(seed, tmp_path):
    header, old, new = random_pair(seed)
    drop = seed % 2
    texts = (to_csv([row[drop:] for row in (header, *side)]) for side in (old, new))
    changeset = binoc_vcs.diff(*sides(tmp_path, *texts), no_index=True)
    table = counts(changeset)
    assert (table["rows_before"], table["rows_after"]) == (len(old), len(new))
    assert table["rows_before"] + table["rows_added"] - table["rows_removed"] == table["rows_after"]
    assert len(extracted(changeset, "t.csv", "cells_changed")) - 1 == table["cells_changed"]
    assert drop or table["key"] == ["id"]


@pytest.mark.parametrize("seed", range(40))
def test_the_large_implementation_agrees_with_the_small_one(seed, monkeypatch, tmp_path):
    header, old, new = random_pair(seed, most=120)
    renamed = [*header[:-1], "other"] if seed % 3 == 0 else header
    if seed % 5 == 0:
        new[-1] = [*new[-1], "surplus"]
        new[0] = new[0][:-1]
    drop = seed % 4 == 1
    texts = [to_csv([row[drop:] for row in side]) for side in ([header, *old], [renamed, *new])]
    folders = sides(tmp_path, *texts)

    def everything():
        changeset = binoc_vcs.diff(*folders, no_index=True, key=["id"] * (seed % 4 == 2))
        return changeset.root, extracted(changeset, "t.csv", "cells_changed")

    small = everything()
    as_large(monkeypatch)
    assert everything() == small


@pytest.mark.parametrize("seed", range(8))
def test_the_shortcut_for_numbers_changes_no_statement(seed, monkeypatch):
    dice = random.Random(seed)
    old = [round(dice.uniform(-50, 50), 4) for _ in range(900)]
    ways = [lambda v: round(v, 2), lambda v: f"{v:.6f}", lambda v: round(v * 1.3 + 1, 3), round]
    weights = [dice.random() ** 3 for _ in ways]
    new = [dice.choices(ways, weights)[0](v) for v in old]
    texts = [to_csv([("id", "v"), *enumerate(side)]) for side in (old, new)]
    small = node(compare(*texts)).details
    monkeypatch.setattr(delimited, "IN_MEMORY", 0)
    assert len(old) > tally._FIRST
    assert node(compare(*texts)).details == small


@pytest.mark.parametrize("seed", range(60))
def test_saving_in_another_dialect_is_format_only(seed):
    dice = random.Random(seed)
    header, old, _ = random_pair(seed)
    dialect = {
        "delimiter": dice.choice(";\t|"),
        "quoting": dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    lines = [to_csv([row], **dialect).removesuffix("\r\n") for row in (header, *old)]
    text = dice.choice(["\n", "\r\n", "\r"]).join(lines)
    encoded = text.encode(dice.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    found = node(compare(to_csv([header, *old]), encoded))
    assert {"binoc.format-only", "binoc.delimiter-change"} <= found.tags
    assert all(edit["verb"].startswith("form.") for edit in found.details["edits"])


@pytest.mark.parametrize("seed", range(20))
def test_deleting_rows_among_twins_is_never_a_reorder(seed, monkeypatch):
    monkeypatch.setattr(sequences, "_WINDOW", [64, 8192][seed % 2])
    dice = random.Random(seed)
    old = [[dice.choice("abc"), dice.choice("xy"), dice.choice(["1.5", "2.5"])] for _ in range(300)]
    new = [row for row in old if dice.random() > 0.03]
    table = counts(compare(*(to_csv([["p", "q", "r"], *side]) for side in (old, new))))
    assert (table["rows_removed"], table["rows_added"]) == (len(old) - len(new), 0)
    assert not table["rows_reordered"]


@pytest.mark.parametrize("all_pairs", [parameters.ALL_PAIRS, 1000])
def test_a_shuffled_table_with_no_key_and_every_row_edited_is_matched(all_pairs, monkeypatch):
    monkeypatch.setattr(parameters, "ALL_PAIRS", all_pairs)
    dice = np.random.default_rng(1)
    old = dice.integers(0, 400, (800, 8)) + 0.5
    new = old.copy()
    for _ in range(2):
        new[np.arange(800), dice.integers(0, 8, 800)] += 1000
    texts = (to_csv([list("abcdefgh"), *side.tolist()]) for side in (old, dice.permutation(new)))
    table = counts(compare(*texts))
    assert (table["rows_modified"], table["cells_changed"]) == (800, (old != new).sum())


def test_unrelated_tables_of_few_values_get_no_cell_story():
    dice = np.random.default_rng(1)
    texts = (to_csv([list("abcdefghijkl"), *dice.integers(0, 3, (300, 12)).tolist()]) for _ in "ab")
    found = node(compare(*texts))
    assert "binoc.row-correspondence-uncertain" in found.tags
    assert found.details["table"]["cells_changed"] == 0


def test_columns_that_are_unique_by_accident_pair_no_unrelated_rows():
    dice = random.Random(1)

    def rows():
        return [
            (f"n{dice.randrange(200)}", f"c{dice.randrange(100)}", *(dice.random() for _ in "xyz"))
            for _ in range(900)
        ]

    table = counts(compare(*(to_csv([("name", "city", *"xyz"), *rows()]) for _ in "ab")))
    assert (table["key"], table["cells_changed"]) == (None, 0)


def test_a_changeset_stays_small_however_large_the_change():
    texts = (
        to_csv([("id", "v"), *((n, f"{p}{n * 7919}{p}") for n in range(30_000))]) for p in "ab"
    )
    changeset = compare(*texts)
    assert counts(changeset)["cells_changed"] == 30_000
    assert len(binoc_vcs.render(changeset, "json")) < 20_000
