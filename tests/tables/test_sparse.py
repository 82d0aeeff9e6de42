"""Memory follows the cells that exist, and leaving the missing ones out changes no result."""

import json
import random
import tracemalloc

import numpy as np
import pytest
from support import compare, counts, node

from binoc_vcs.sdk.data import sparse
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.read.cells import WIDE, ListCells


@pytest.mark.parametrize("width", [3, 40, WIDE + 1])
@pytest.mark.parametrize("seed", range(3))
def test_sparse_columns_behave_as_lists(seed, width):
    dice = random.Random(seed)
    texts = ["", " ", "a", "A ", "1.50", *[None] * 20]
    lists = ListCells([dice.choices(texts, k=30) for _ in range(width)], 30)
    thin = ListCells([sparse.Sparse(dict(sparse.existing(c)), 30) for c in lists.columns], 30)
    rows, columns = np.array(dice.choices(range(30), k=12)), dice.choices(range(width + 2), k=5)
    for step in (
        lambda cells: cells,
        lambda cells: cells.take(rows),
        lambda cells: cells.take(rows[:0]),
        lambda cells: cells.first(7),
        lambda cells: cells.select(columns),
        lambda cells: cells.followed_by([lists.select([0]), cells]),
    ):
        ours, theirs = step(thin), ListCells.of(step(lists).rows()).select(range(step(thin).width))
        assert ours.rows() == theirs.rows()
        assert ours.differences(theirs) == {}
        assert (ours.hashes() == theirs.hashes()).all()
        assert len(set(ours.hashes())) == len(set(ours.rows()))
        assert (ours.loose_hashes() == theirs.loose_hashes()).all()
        assert (ours.blanks() == theirs.blanks()).all()
        assert (ours.contains("a") == theirs.contains("a")).all()


def ragged(rows, width, value="x", last="w"):
    lines = [f"{n},{value if n == 5 else 'x'}" for n in range(rows)]
    lines.insert(rows // 2, ",".join(["w"] * width + [last]))
    return "\n".join(["id,v", *lines, ""])


def test_a_change_at_the_end_of_one_long_row_is_found(size):
    found = compare({"t.csv": ragged(3000, 100)}, {"t.csv": ragged(3000, 100, "y", "z")})
    assert counts(found)["cells_by_column"] == {"v": 1, "column_101": 1}


def test_short_rows_under_a_wide_header(size):
    header = ",".join(f"c{n}" for n in range(WIDE))
    old, new = (ragged(1000, 1, value).replace("id,v", header) for value in "xy")
    assert counts(compare({"t.csv": old}, {"t.csv": new}))["cells_by_column"] == {"c1": 1}


def test_one_long_row_does_not_widen_the_others():
    compare({"t.csv": ragged(9, 3)}, {"t.csv": ragged(9, 3, "y")})  # imports
    tracemalloc.start()
    try:
        compare({"t.csv": ragged(10_000, 500)}, {"t.csv": ragged(10_000, 500) + "a,b\n"})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * 10_000 * 500


def test_records_that_each_have_a_field_of_their_own(size, monkeypatch):
    monkeypatch.setattr(parameters, "MAX_FIELDS", 20)
    old = [{"id": n, f"k{n}": "a"} for n in range(400)]
    new = [*old[:300], {"id": 300, "k300": "b"}, *old[302:]]
    found = compare(*({"t.jsonl": "\n".join(map(json.dumps, side))} for side in (old, new)))
    assert node(found, "t.jsonl").details["table"]["cells_by_column"] == {"k300": 1}
    assert counts(found, "t.jsonl")["rows_removed"] == 1


def test_rows_that_differ_only_in_fields_beyond_the_weighed_ones_are_not_paired(monkeypatch):
    monkeypatch.setattr(parameters, "MAX_FIELDS", 5)
    kept = [{f"k{n}": "a"} for n in range(40)]
    versions = [*kept, {"k30": "b", "k31": "c"}], [{"k35": "d", "k36": "e"}, *kept]
    found = compare(*({"t.jsonl": "\n".join(map(json.dumps, side))} for side in versions))
    assert counts(found, "t.jsonl")["rows_modified"] == 0
