"""Changes with a simple cause are told by it, and coincidences are not taken for one."""

import pytest
from stories_support import changeset, edited, lines, told, zoo
from support import compare, counts, node

ZOO = zoo()
BY_TAG = "dataset: {tables: {defaults: {row_identity: {columns: [tag]}}}}"


@pytest.mark.parametrize(
    ("change", "where", "headline"),
    [
        (
            lambda r: {"kg": r["cm"], "cm": r["kg"]},
            slice(None),
            "'kg' and 'cm' exchanged their values in all 24 rows",
        ),
        (
            lambda r: {"kg": "", "cm": r["kg"], "born": r["cm"]},
            slice(4, 7),
            "The values of 'kg' and 'cm' slid one column to the right, overwriting 'born', "
            "in 3 rows: Echidna (Z128), Fossa (Z135) and Gerbil (Z142)",
        ),
        (lambda r: {"cm": r["cm"] / 100}, slice(None), "'cm' was divided by 100 in all 24 rows"),
        (lambda r: {"born": ""}, slice(None), "'born' was cleared: all 24 values are gone"),
        (
            lambda r: {"kg": "", "cm": "", "born": ""},
            slice(3, 4),
            "Dingo (Z121) lost its values in 3 columns: kg, cm and born",
        ),
    ],
)
def test_a_cause_is_the_headline(change, where, headline, size):
    assert told(ZOO, edited(ZOO, change, where))[0] == headline


def test_an_offset_on_large_numbers_is_no_factor():
    old = edited(ZOO, lambda r: {"cm": 5_550_000 + r["cm"]})
    assert told(old, edited(old, lambda r: {"cm": r["cm"] + 7000}))[:2] == [
        "24 cells changed in 24 rows",
        "'cm' changed in 24 of 24 rows: all up, each by 7,000",
    ]


def test_a_row_of_placeholders_has_no_values_to_lose():
    old, new = (
        edited(ZOO, lambda r, v=v: dict.fromkeys(("kg", "cm", "born"), v), slice(1))
        for v in ("NA", "")
    )
    assert told(old, new)[0] == "3 cells changed in 1 row"


def numbered(rows):
    return [
        {"id": n + 1, "name": r["name"], "kg": r["kg"], "zone": r["zone"]}
        for n, r in enumerate(rows)
    ]


def test_renumbered_ids():
    old, new = numbered(ZOO), numbered(ZOO[:2] + ZOO[3:])
    assert told(old, new)[0] == "1 row removed (24 → 23); 'id' was renumbered in 21 of 23 rows"
    declared = told(old, new, config=BY_TAG.replace("tag", "id"))
    assert "the key 'id' was probably renumbered" in declared[0]
    assert declared[1].startswith("Removed:")  # and no pattern among rows that are strangers


def test_a_pivot_still_shows_the_value_that_changed():
    years = "2020", "2021", "2022"
    long = [{"name": r["name"], "year": y, "cm": r["cm"] + int(y) % 7} for r in ZOO for y in years]
    wide = [{"name": r["name"]} | {y: r["cm"] + int(y) % 7 for y in years} for r in ZOO]
    assert told(wide, long)[0].endswith("became 'year' and 'cm' (values unchanged)")
    headline, example = told(long, edited(wide, lambda r: {"2021": 7}, slice(1)))
    assert headline.startswith("Pivoted from long to wide")
    assert example == "Changed: Aardvark, year 2021: cm '41' → '7'"


def test_a_column_is_split_and_joined():
    whole = [{"tag": r["tag"], "born": r["born"]} for r in ZOO]
    parts = [{"tag": r["tag"]} | dict(zip("ymd", r["born"].split("-"), strict=True)) for r in ZOO]
    assert told(whole, parts) == ["'born' was split into 'y', 'm' and 'd'"]
    assert told(parts, whole) == ["'y', 'm' and 'd' were joined into 'born'"]


def test_a_new_category_is_told_though_a_pattern_has_some_of_its_rows():
    new = edited(ZOO, lambda r: {"zone": "west"}, slice(7))
    assert "'zone': new value 'west' (7 rows)" in told(ZOO, new)


def test_a_declared_key_keeps_its_counts_and_remarks_on_a_new_key():
    found = told(ZOO, edited(ZOO, lambda r: {"tag": "Q1"}, slice(3, 4)), config=BY_TAG)
    assert found[0] == "1 row added; 1 row removed (still 24)"
    assert found[1].endswith("under a new key: Dingo (Z121) → Dingo (Q1)")


def test_removing_a_duplicate_adds_no_row():
    found = changeset([*ZOO, ZOO[4]], ZOO, config=BY_TAG)
    assert node(found).summary == "1 row removed, a duplicate (25 → 24)"
    assert counts(found)["rows_added"] == 0


def test_dates_that_moved_alike_by_chance_are_no_pattern():
    old = [r | {"born": f"2020-03-{10 + n // 3}"} for n, r in enumerate(ZOO)]
    new = edited(old, lambda r: {"born": r["born"].replace("-03-", "-04-")})
    assert told(old, new)[1] == "'born' changed in 24 of 24 rows"


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_noise_is_one_sentence_and_the_examples_are_real(suffix):
    old = [{"name": r["name"], "e": [r["kg"] / k for k in range(3, 19)]} for r in ZOO]
    new = edited(old, lambda r: {"e": [x * (1 + 1e-9) for x in r["e"]]})
    new[6]["e"][4] = 7.5
    headline, example = told(old, new, suffix)
    assert headline.startswith("23 cells in 'e' moved only by float noise (at most 1")
    assert example.startswith("Changed: Gerbil: e[4] ") and example.endswith("'7.5'")


def test_a_mark_without_a_letter_is_spelled_out():
    new = edited(ZOO, lambda r: {"zone": r["zone"] + "\ufe0f"})
    assert r"ufe0f'" in told(ZOO, new)[1]


def test_counts_that_all_changed_were_not_renumbered():
    old = [{"name": r["name"], "n": 1000 * r["cm"] + n} for n, r in enumerate(ZOO)]
    assert told(old, edited(old, lambda r: {"n": r["n"] + 1}))[0] == "24 cells changed in 24 rows"


def test_coordinates_that_moved_by_metres_are_no_noise():
    old = [{"name": r["name"], "lat": round(45 + r["kg"] / 7, 6)} for r in ZOO]
    new = edited(old, lambda r: {"lat": round(r["lat"] + 3e-5, 6)}, slice(8))
    assert told(old, new)[0] == "8 cells changed in 8 rows"


def test_an_added_row_is_no_exception_to_a_cause():
    new = edited([*ZOO, ZOO[0] | {"tag": "Q1", "name": "Yak"}], lambda r: {"cm": r["cm"] * 10})
    assert told(ZOO, new)[0].endswith("'cm' was multiplied by 10 in all 24 rows that stayed")


def test_quoting_a_comma_mends_a_ragged_row():
    old, new = (f"name,kg,cm\nKudu,1,2\nIbex,3,4\n{n},5,6\n" for n in ("Yak, wild", '"Yak, wild"'))
    assert "Rows with more or fewer cells than the header went from 1 to 0" in lines(
        compare(old, new)
    )
