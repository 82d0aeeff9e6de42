"""What a row is called."""

import json

import numpy as np
import pytest
from support import compare, node, to_csv

import binoc_vcs
from binoc_vcs.sdk.data import Table
from binoc_vcs.tables.naming import RowNamer
from binoc_vcs.tables.read.rows import Rows

TOWNS = ["Alder", "Brook", "Cinder", "Dune", "Ember", "Fjord"]
CODES = [town[:3].upper() for town in TOWNS]
ABROAD = [f"Saint-{town}" for town in TOWNS]
GREEK = ["Άλφα", "Βήτα", "Γάμμα", "Δέλτα", "Ζήτα", "Θήτα"]
REGIONS = ["North", "South", "East", "West", "Middle", "Isles"]


def first_name(columns, key=(), label=None, *, bulk=False):
    table = Table(
        columns=list(columns),
        read=lambda: [list(zip(*columns.values(), strict=True))],
        format="CSV",
    )
    return str(RowNamer(Rows(table, bulk=bulk), key, label).names(np.array([0]))[0])


@pytest.mark.parametrize("bulk", [False, True])
@pytest.mark.parametrize(
    ("others", "name"),
    [
        ({"region": REGIONS, "town": TOWNS}, "Alder (ALD)"),
        ({"region": REGIONS, "size": list("123456")}, "ALD"),
        ({"region_name": REGIONS, "notes": ABROAD}, "ALD"),
        ({"coast": ["Wet", "Dry"] * 3}, "ALD"),
        ({"capital": ABROAD, "official_name_fr": ABROAD, "official_name_en": TOWNS}, "Alder (ALD)"),
        ({"name": GREEK, "name_fr": TOWNS}, "Alder (ALD)"),
        ({"nom_en": ABROAD, "nom_fr": TOWNS, "pays": REGIONS}, "Alder (ALD)"),
        ({"de": ABROAD, "en": TOWNS}, "Alder (ALD)"),
        ({"owner_name": ABROAD, "site": TOWNS}, "Alder (ALD)"),
        ({"last_name": TOWNS, "first_name": ["Jo", "Al"] * 3}, "Jo Alder (ALD)"),
    ],
)
def test_a_row_is_called_by_its_own_name(others, name, bulk):
    assert first_name({"code": CODES, **others}, ["code"], bulk=bulk) == name


def test_a_name_that_goes_with_one_part_of_the_key_is_the_label():
    panel = {"code": CODES * 5, "name": TOWNS * 5, "year": [str(2000 + n // 6) for n in range(30)]}
    assert first_name(panel, ["code", "year"]) == "Alder (ALD, year 2000)"


def test_without_a_key_a_row_has_its_number():
    assert first_name({"town": TOWNS}) == "Alder (row 1)"
    assert first_name({"kind": ["Oak", "Elm"] * 3}) == "row 1"


def test_a_declared_label_overrides_and_an_empty_one_is_none():
    columns = {"code": CODES, "name": TOWNS, "region": REGIONS}
    assert first_name(columns, ["code"], ["region"]) == "North (ALD)"
    assert first_name(columns, ["code"], []) == "ALD"
    assert first_name(columns, ["code"], ["absent"]) == "Alder (ALD)"


@pytest.mark.parametrize(("label", "name"), [(None, "Dune"), ("name.official", "Saint-Dune")])
def test_a_nested_label(label, name):
    def document(bump):
        rows = [
            {"id": c, "area": r, "name": {"official": a, "common": t}, "n": 5 + bump * (c == "DUN")}
            for c, r, a, t in zip(CODES, REGIONS, ABROAD, TOWNS, strict=True)
        ]
        return {"t.json": json.dumps(rows)}

    config = label and f"dataset: {{tables: {{defaults: {{label: [{label}]}}}}}}"
    assert f"{name} (DUN): n '5' → '6'" in binoc_vcs.render(
        compare(document(0), document(1), config)
    )


def test_a_row_that_lost_its_label_is_called_as_it_was():
    before = to_csv([("code", "name", "n"), *zip(CODES, TOWNS, "123456", strict=True)])
    [block] = node(compare(before, before.replace("Dune", ""))).detail_blocks
    assert block.examples[0].fields["row"] == "Dune (DUN)"
