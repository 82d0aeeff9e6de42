"""Digits that stand for things are neither respelled numbers nor revised ones."""

import pytest
from stories_support import NAMES, edited, told

VERSIONS = [f"1.{n + 1}" for n in range(len(NAMES))]


def column(name, cells):
    return [{"name": row, name: cell} for row, cell in zip(NAMES, cells, strict=False)]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("version", ["1.10", "2.25", "3.50"]),
        ("code", ["1.10", "2.25", "3.50"]),
        ("app", ["1.10", "1.2.3", "2.11"]),
        ("app", ["1.10", "1.9", "1.11", "2.0"]),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_a_version_that_lost_its_zero_changed(name, cells, suffix):
    old = column(name, cells)
    new = edited(old, lambda row: {name: "1.1"}, slice(1))
    assert told(old, new, suffix) == ["1 cell changed", f"Changed: Aardvark: {name} '1.10' → '1.1'"]
    assert told(new, old, suffix)[0] == "1 cell changed"


@pytest.mark.parametrize("cells", [["1.10", "2.25", "3.50"], ["1.10", "2.5", "3.05"]])
def test_an_amount_that_lost_its_zero_was_respelled(cells):
    old = column("price", cells)
    new = edited(old, lambda row: {"price": "1.1"}, slice(1))
    assert told(old, new)[0] == "1 cell changed, in spelling only"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("phone", range(5550000, 5550240, 10), range(5557000, 5557240, 10)),
        ("dial", [f"{n},840" for n in range(200, 224)], [f"{n},940" for n in range(200, 224)]),
        ("app", VERSIONS, [*VERSIONS[1:], "1.25"]),
    ],
)
def test_no_arithmetic_is_done_on_codes(name, old, new):
    assert told(column(name, old), column(name, new))[1] == f"'{name}' changed in 24 of 24 rows"
