"""The claim for one change in many files."""

import json

import pytest
from stories_support import NAMES, WRITERS, edited, zoo
from support import compare, to_csv


def claims(before, after):
    return [claim.summary for claim in compare(before, after).claims]


def prices(year, *more, first="1"):
    rows = [("ALD", "Alder", first), *((f"B{n}", f"Brook {n}", year + n) for n in range(year % 9))]
    return to_csv([("code", "place", "price"), *rows, *more])


def test_a_row_that_all_files_gained_is_named_whatever_their_totals():
    years = range(2031, 2043)
    before = {f"{y}.csv": prices(y) for y in years}
    [claim] = claims(before, {f"{y}.csv": prices(y, ("ZEP", "Zephyr", y)) for y in years})
    assert claim.endswith(": 1 row added; the added row is Zephyr (ZEP)")
    [claim] = claims(before, {f"{y}.csv": prices(y, (f"Z{y}", "Zephyr", y)) for y in years})
    assert claim.endswith(": 1 row added; one added row is Zephyr (Z2031) in 2031.csv")


def test_two_texts_that_are_one_number_are_not_the_same_change():
    before = {"a.csv": prices(4), "b.csv": prices(4)}
    assert claims(before, {"a.csv": prices(4, first="2.10"), "b.csv": prices(4, first="2.10")})
    assert not claims(before, {"a.csv": prices(4, first="2.10"), "b.csv": prices(4, first="2.1")})


@pytest.mark.parametrize(
    ("column", "value", "same"),
    [("price", 2.1, True), ("price", "2.1", False), ("version", 2.1, False)],
)
def test_a_typed_number_equals_its_spelling_in_csv_unless_it_numbers_things(column, value, same):
    def files(text, typed):
        rows = [{"id": "a", column: typed}, {"id": "b", column: type(typed)(7.5)}]
        return {"t.csv": f"id,{column}\na,{text}\nb,7.5\n", "t.json": json.dumps(rows)}

    assert bool(claims(files("5.5", type(value)(5.5)), files("2.10", value))) == same


def test_lists_in_documents_are_grouped_whatever_their_totals():
    def documents(*more):
        each = ({"animals": [*zoo()[: 12 + n], *more], "others": zoo()} for n in range(10))
        return {f"{name}.json": json.dumps(d) for name, d in zip(NAMES, each, strict=False)}

    [claim] = claims(documents(), documents(zoo()[-1]))
    assert claim.endswith("in animals: 1 row added; the added row is Xerus (Z261)")


def test_a_cause_in_many_files_gives_one_row_as_an_example():
    def files(factor):
        each = (edited(zoo(), lambda r, n=n: {"cm": (r["cm"] + n) * factor}) for n in range(10))
        return {f"{name}.csv": WRITERS["csv"](t) for name, t in zip(NAMES, each, strict=False)}

    [claim] = claims(files(1), files(10))
    assert claim.endswith("by 10 in all 24 rows; one such row is Aardvark (Z100) in Aardvark.csv")
