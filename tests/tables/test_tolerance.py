"""Numbers that count as equal under a declared tolerance."""

import json

import pytest
from support import compare, counts, extracted, node, sides, to_csv

import binoc_vcs
from binoc_vcs.sdk.data.semantics import Bound
from binoc_vcs.tables.tolerance import within


def config(tolerance):
    return f"dataset: {{tables: {{defaults: {{tolerance: {tolerance}}}}}}}"


@pytest.mark.parametrize(
    ("bound", "old", "new", "equal"),
    [
        (Bound(absolute=0.01), "1.01", "1.02", True),
        (Bound(absolute=0.01), "1.01", "1.0200001", False),
        (Bound(relative=0.01), "99", "100", True),
        (Bound(relative=0.5), "0", "1e-30", False),
        (Bound(absolute=5), "007", "008", False),
        (Bound(relative=0.1), "12345678901234567", "12345678901234568", False),
        (Bound(absolute=5), "", "0", False),
    ],
)
def test_within(bound, old, new, equal):
    assert within(bound, old, new) == within(bound, new, old) == equal


def readings(shift):
    rows = [(f"S{n}", 9_000_000 + n, 2020, f"{n + 1.01:.2f}", n + 0.5) for n in range(30)]
    if shift:
        rows = [(*r[:3], f"{float(r[3]) + 0.01:.2f}", r[4] * (1 + 1e-9)) for r in rows]
        rows[3] = (*rows[3][:4], 77)
        rows[4] = (rows[4][0], rows[4][1] + 1, 2021, *rows[4][3:])
    return to_csv([("site", "owner_id", "year", "lat", "level"), *rows])


def test_spared_cells_are_in_no_count_example_or_extract(size, tmp_path):
    declared = config("{relative: 1e-3, columns: {lat: {absolute: 0.01}}}")
    changeset = binoc_vcs.diff(
        *sides(tmp_path, readings(0), readings(1), declared), no_index=True, key="site"
    )
    assert counts(changeset)["cells_by_column"] == {"owner_id": 1, "year": 1, "level": 1}
    assert node(changeset).details["cells_within_tolerance"] == 59
    assert "59 more cells differ only within the tolerance" in node(changeset).summary
    assert [row[:2] for row in extracted(changeset, "t.csv", "cells_changed")[1:]] == [
        ["S3", "level"],
        ["S4", "owner_id"],
        ["S4", "year"],
    ]
    assert len(extracted(changeset, "t.csv", "rows_modified")) == 3


def test_nested_numbers_and_vectors():
    def document(e, real=0):
        rows = [
            {
                "id": f"k{n}",
                "at": {"x": n + 1 + e, "code": "7"},
                "v": [1.5 + e, 2.5 + real * (n == 2)],
            }
            for n in range(6)
        ]
        return {"t.json": json.dumps(rows)}

    found = node(compare(document(0), document(1e-9, 1), config("{relative: 1e-6}")), "t.json")
    assert found.details["table"]["cells_by_column"] == {"v": 1}
    own = config("{columns: {at.x: {absolute: 1e-6}}}")
    assert counts(compare(document(0), document(1e-9), own), "t.json")["cells_by_column"] == {
        "v": 6
    }


def test_a_table_that_differs_only_within_it_says_so():
    before = "id,v\na,1.5\nb,2.5\n"
    found = node(compare(before, before.replace("1.5", "1.5001"), config("{absolute: 1e-3}")))
    assert (found.summary, "binoc.cell-change" in found.tags) == (
        "1 cell differs only within the tolerance",
        False,
    )


@pytest.mark.parametrize(
    ("tolerance", "said"),
    [
        ("{relative: -1}", "relative must be a number, 0 or more"),
        ("{absolute: small}", "absolute must be a number"),
        ("{relative: .nan}", "relative must be a number"),
        ("{relative: 5}", "For 1%, write 0.01"),
        ("{columns: {lat: {relativ: 1e-6}}}", "Did you mean 'relative'"),
    ],
)
def test_a_bad_value_is_refused(tolerance, said):
    with pytest.raises(binoc_vcs.BinocError, match=said):
        compare("a\n1\n", "a\n2\n", config(tolerance))


def test_the_option_is_recorded_so_that_extract_agrees(repo):
    repo.binoc("diff", "v1", "v2", "--tolerance", "0.05", "-o", "json:../c.json")
    assert repo.binoc("extract", "../c.json", "data/t.csv", "cells_changed").count("\n") == 1
    assert "such as 1e-6" in repo.error("diff", "--tolerance", "nan")


def test_a_bare_number_is_refused_with_the_keys_to_use():
    with pytest.raises(binoc_vcs.BinocError, match="keys there are relative, absolute, columns"):
        compare(readings(0), readings(1), config("1e-6"))
