"""Which key is inferred. A column's name is a hint, and its values have the last word."""

import json
import random
from itertools import product

import pytest
from support import compare, counts, extracted, node, sides, to_csv

import binoc_vcs

TOWNS = ["Alder", "Brook", "Cinder", "Dune"]


def edited(header, rows, column=-1):
    """The counts after one cell is changed and the rows are shuffled."""
    after = [list(row) for row in rows]
    after[3][column] = "999999"
    random.Random(1).shuffle(after)
    return counts(compare(to_csv([header, *rows]), to_csv([header, *after])))


def scattered(count):
    dice = random.Random(2)
    return dice.sample(list({int(10 ** dice.uniform(0.5, 5)) for _ in range(3 * count)}), count)


@pytest.mark.parametrize("name", ["userid", "customerid", "Stationsnummer", "KundenNr", "ID"])
@pytest.mark.parametrize("place", [0, 2])
def test_whole_numbers_under_a_name_for_ids_are_a_key_in_any_place(name, place):
    header, rows = ["town", "sex", "n"], [[TOWNS[n % 4], "mf"[n % 2], n % 3] for n in range(30)]
    for row, cell in zip([header, *rows], [name, *scattered(30)], strict=True):
        row.insert(place, cell)
    assert edited(header, rows)["key"] == [name]


@pytest.mark.parametrize("name", ["deaths", "Todesfälle", "unpaid", "x"])
def test_a_count_is_no_key_though_it_is_unique_and_comes_first(name):
    rows = [[count, TOWNS[n % 4], n % 3] for n, count in enumerate(scattered(30))]
    table = edited([name, "town", "n"], rows)
    assert (table["key"], table["cells_changed"]) == (None, 1)


def test_numbers_in_even_steps_are_a_key_whatever_they_are_called():
    rows = [[TOWNS[n % 4], 100 + 10 * n, n % 3] for n in range(30)]
    assert edited(["town", "depth", "n"], rows)["key"] == ["depth"]


def test_fractions_are_no_key_whatever_they_are_called():
    rows = [[f"{n * 1.37:.2f}", TOWNS[n % 4], n % 3] for n in range(30)]
    assert edited(["id", "town", "n"], rows)["key"] is None


def test_a_key_of_four_parts_of_which_two_are_small_numbers():
    dice = random.Random(3)
    parts = product(TOWNS, range(1, 6), "mf", range(0, 50, 10))
    rows = [[*key, dice.randrange(9), dice.randrange(500)] for key in parts]
    header = ["town", "runde", "sex", "alter", "births", "people"]
    assert edited(header, rows)["key"] == header[:4]


def test_two_ids_beat_a_sentence_and_a_date_beats_a_note():
    rows = [[f"It is said in way {a} of {b}.", a, b, 1] for a in range(1, 9) for b in (5, 9)]
    assert edited(["text", "skill_id", "lang_id", "n"], rows)["key"] == ["skill_id", "lang_id"]
    rows = [[f"A day of {n} showers in all.", f"2031-03-{n:02}", 1] for n in range(1, 20)]
    assert edited(["note", "on", "n"], rows)["key"] == ["on"]


@pytest.mark.parametrize("declared", [(), ("ids.registry",)])
def test_a_nested_field_is_a_key(declared, tmp_path):
    old = [{"ids": {"registry": f"R{n:03}", "old": n % 2}, "seat": n % 3} for n in range(20)]
    new = [{"ids": r["ids"] | {"old": 7}, "seat": 8} if r is old[4] else r for r in old[::-1]]
    folders = sides(tmp_path, {"t.json": json.dumps(old)}, {"t.json": json.dumps(new)})
    changeset = binoc_vcs.diff(*folders, no_index=True, key=declared)
    table = counts(changeset, "t.json")
    assert (table["key"], table["rows_modified"]) == (["ids.registry"], 1)
    assert "R004" in binoc_vcs.render(changeset)
    assert extracted(changeset, "t.json", "cells_changed")[2] == ["R004", "seat", "1", "8"]


def test_row_numbers_do_not_join_two_unrelated_samples():
    def sample(seed):
        dice = random.Random(seed)
        rows = [[n, f"name {dice.random()}", dice.choice(TOWNS), dice.random()] for n in range(40)]
        return to_csv([["id", "name", "town", "score"], *rows])

    table = counts(compare(sample(1), sample(2)))
    assert (table["key"], table["cells_changed"]) == (None, 0)


def test_a_table_full_of_twins_has_no_key():
    rows = [[TOWNS[n % 4], "mf"[n // 4 % 2]] for n in range(40)]
    assert edited(["town", "sex"], rows)["key"] is None


def test_two_counts_that_happen_to_be_unique_together_are_no_key():
    dice = random.Random(4)
    rows = [[a, b, "x"] for a, b in dice.sample(list(product(range(12), range(12))), 30)]
    assert edited(["seen", "heard", "note"], rows)["key"] is None


def test_a_code_that_changed_in_many_rows_gives_way_to_a_name_that_did_not():
    rows = [[f"C{n * 37}", f"{TOWNS[n % 4]} {'abcdefghij'[n // 4]}", n / 7] for n in range(40)]
    after = [[f"X{code}" if n % 3 == 0 else code, *rest] for n, (code, *rest) in enumerate(rows)]
    header = [["code", "name", "n"]]
    assert counts(compare(to_csv(header + rows), to_csv(header + after)))["key"] == ["name"]


def test_a_new_key_is_remarked_on_in_a_very_wide_table():
    header = ["id", *(f"m{n}" for n in range(300))]
    rows = [[f"k{row}", *(row * 1000 + n for n in range(300))] for row in range(20)]
    old, new = [header, *rows], [header, ["other", *rows[0][1:]], *rows[1:]]
    changeset = compare(to_csv(old), to_csv(new), key=["id"])
    assert "binoc.key-change" in node(changeset).tags
