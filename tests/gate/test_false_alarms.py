"""Sound changes that resemble accidents, each beside the accident."""

import json

import pytest
from support import compare, node

from binoc_vcs.changeset.tags import DAMAGE


def alarms(name, old, new):
    found = node(compare({name: old}, {name: new}), name)
    return {tag.removeprefix("binoc.") for tag in found.tags.intersection(DAMAGE)}


def trees(tag, height=1):
    elements = (f'<{tag} id="t{n}" height="{height if n == 3 else n}"/>' for n in range(12))
    return f"<park>{''.join(elements)}</park>"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (trees("plant"), set()),
        (trees("plant", 99), set()),
        (f"<park>{trees('tree')}</park>", set()),
        ("<park></park>", {"table-emptied"}),
    ],
    ids=["renamed", "renamed and edited", "wrapped", "gone"],
)
def test_xml_records_that_live_on_under_another_tag_are_not_emptied(new, expected):
    assert alarms("t.xml", trees("tree"), new) == expected


def test_the_new_tag_is_told():
    found = node(compare({"t.xml": trees("tree")}, {"t.xml": trees("plant", 99)}), "t.xml")
    assert found.summary == "In park.plant: the elements were renamed from 'tree', 1 cell changed"


@pytest.mark.parametrize(("other", "expected"), [("09", set()), ("009", {"leading-zeros-lost"})])
def test_a_code_that_takes_the_length_of_the_others_lost_no_zeros(other, expected):
    old = f"region,code\nNorth,{other}\nSouth,011\n"
    assert alarms("t.csv", old, old.replace("011", "11")) == expected


@pytest.mark.parametrize(("form", "expected"), [("plural", set()), ("form", {"header-repeated"})])
def test_a_record_repeats_the_header_only_if_it_spells_every_name(form, expected):
    old = [{"form": f"f{n}", "they": f"a{n}", "them": f"b{n}"} for n in range(4)]
    new = [*old, {"form": form, "they": "they", "them": "them"}]
    assert alarms("t.json", json.dumps(old), json.dumps(new)) == expected
