"""Nested values are told by path, and records wherever a document has them."""

import json

import pytest
from stories_support import changeset, edited, lines, told, zoo
from support import compare, node

import binoc_vcs
from binoc_vcs.rules.table import nested_types

ZOO = zoo()
NESTED = [
    {
        "tag": r["tag"],
        "names": {"en": r["name"], "de": f"{r['name']}chen"},
        "diet": ["hay", "roots"],
        "visits": [{"date": f"2024-0{n}-11", "vet": "Ruiz", "kg": r["kg"] + n} for n in (1, 2, 3)],
    }
    for r in ZOO
]
BY_TAG = {r["tag"]: {k: v for k, v in r.items() if k != "tag"} for r in ZOO}


@pytest.mark.parametrize("suffix", ["json", "jsonl", "yaml", "parquet"])
def test_fields_and_items_are_told_by_path(suffix):
    new = edited(NESTED, lambda r: {"names": r["names"] | {"fr": f"le {r['names']['en']}"}})
    new[2]["diet"].append("figs")
    new[9]["visits"][1]["vet"] = "Abe"
    found = changeset(NESTED, new, suffix)
    assert lines(found) == [
        "Field added to all 24 rows: names.fr; 2 values changed in 2 rows",
        "For example: Aardvark (Z100): names.fr added: 'le Aardvark'",
        "Changed:",
        "Caracal (Z114): 'figs' added to diet",
        "Jackal (Z163), visits[2024-02-11]: vet 'Ruiz' → 'Abe'",
    ]
    table = node(found, f"t.{suffix}")
    assert table.details["fields"]["names.fr"] == {"added": 24, "removed": 0, "changed": 0}
    assert ("binoc.column-type-change" in table.tags) == (suffix == "parquet")


def test_a_nested_field_that_changed_type_is_named():
    old = [{"tag": r["tag"], "size": {"kg": r["kg"], "cm": r["cm"]}} for r in ZOO]
    new = edited(old, lambda r: {"size": r["size"] | {"cm": str(r["size"]["cm"])}})
    assert told(old, new, "parquet")[0].startswith(
        "Column changed type: 'size.cm' (Int64 → String)"
    )


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (
            "List(Struct({'a(': Int8, \"b'\": Struct({'c': Date})}))",
            "List(Struct({'a(': Int8, \"b'\": Struct({'c': Time, 'd': Null})}))",
            [("x[].b'.c", "Date", "Time"), ("x[].b'.d", None, "Null")],
        ),
        ("List(Int8)", "List(Int16)", None),
        ("Struct({'a': Int8, 'b': Date})", "Struct({'b': Date, 'a': Int8})", None),
        ("Struct({'a': Int8}) or Struct({'b': Int8})", "Struct({'a': Int8})", None),
    ],
)
def test_types_differ_at_their_innermost_field(old, new, found):
    assert list(nested_types.changes("x", old, new)) == (found or [("x", old, new)])


def test_what_only_came_was_added():
    new = edited(NESTED, lambda r: {"diet": [*r["diet"], "figs"]}, slice(2))
    assert told(NESTED, new, "json")[0] == "2 values added in 2 rows"
    assert told(new, NESTED, "json")[0] == "2 values removed in 2 rows"


def test_a_missing_field_is_not_called_blank():
    new = edited(ZOO, lambda r: {"note": f"see {r['tag']}"})
    assert "(such as missing → 'see Z107' in" in told([new[0], *ZOO[1:]], new, "json")[1]


def test_many_records_of_two_rows_make_a_pattern():
    def rounds(played):
        games = [{"id": f"G{n}", "score": n * n if played else None} for n in range(9)]
        return [{"name": name, "games": games} for name in ("First", "Second")]

    headline, pattern = told(rounds(False), rounds(True), "json")
    assert headline == "18 values changed in 2 rows"
    assert pattern.startswith("18 values in 'games[].score' were filled in")


def test_a_text_became_a_list():
    headline, pattern = told(ZOO, edited(ZOO, lambda r: {"zone": [r["zone"]]}), "json")
    assert headline.startswith("Column changed type: 'zone' (text → list)")
    assert pattern.startswith("24 values in 'zone' became lists")


@pytest.mark.parametrize("beside", [{}, {"order": ["Z107"], "version": 1}])
def test_an_object_of_records_is_a_table(beside):
    new = BY_TAG | {"Z107": BY_TAG["Z107"] | {"zone": "west"}}
    assert told(beside | BY_TAG, beside | new, "json") == [
        "1 cell changed",
        "Changed: Badger (Z107): zone 'south' → 'west'",
    ]


def test_what_stands_beside_the_records_is_still_compared():
    new = BY_TAG | {"Z107": BY_TAG["Z107"] | {"zone": "west"}}
    for old_rest, said in (({"version": 1}, "changed"), ({}, "added")):
        found = told(old_rest | BY_TAG, new | {"version": 2}, "json")
        assert found[0] == f"1 cell changed; elsewhere: 1 value {said}"


def test_records_whose_fields_are_all_optional_are_a_table():
    old = {f"type{n}": {"abc"[n % 3]: n} for n in range(30)}
    assert told(old, old | {"new": {"a": 1}}, "json")[0] == "1 row added (30 → 31)"


def test_each_list_of_a_document_is_a_table():
    old = {"animals": ZOO, "zones": [{"id": 1, "name": "north"}, {"id": 2, "name": "south"}]}
    new = {"animals": ZOO[1:], "zones": [*old["zones"], {"id": 3, "name": "west"}]}
    headline, *examples = told(old, new, "yaml")
    assert headline == "In animals: 1 row removed (24 → 23); in zones: 1 row added (2 → 3)"
    assert examples[1] == "Added to zones: west (id 3)"


def test_regrouped_and_flattened_records():
    rest = [{k: v for k, v in r.items() if k != "zone"} for r in ZOO]
    grouped = {ZOO[n]["zone"]: rest[n::3] for n in range(3)}
    assert told(ZOO, grouped, "json") == [
        "24 records that were flat are now grouped by 'zone' (values unchanged)"
    ]
    deep = [{"tag": r["tag"], "size": {"kg": r["kg"], "cm": r["cm"]}} for r in ZOO]
    flat = [{"tag": r["tag"], "size_kg": r["kg"], "size_cm": r["cm"]} for r in ZOO]
    assert told(deep, flat, "json")[0].startswith("'size' was flattened into")


def test_xml_records_are_named():
    def document(rows):
        each = (f"<a id='{r['tag']}'><name>{r['name']}</name><z>{r['zone']}</z></a>" for r in rows)
        return {"t.xml": f"<zoo>{''.join(each)}</zoo>"}

    new = edited(ZOO[1:4], lambda r: {"zone": "west"}, slice(1))
    assert "$.zoo.a[Badger (Z107)].z: 'south' → 'west'" in lines(
        compare(document(ZOO[:4]), document(new))
    )


def test_a_field_that_kept_its_value_was_renamed():
    old = {"tools": ["rake", "hoe"], "open": True, "n": 1}
    new = {"implements": ["rake", "hoe"], "shut": True, "n": 1}
    headline, _, first, *_ = told(old, new, "json")
    assert headline == "1 value added; 1 value removed; 1 field renamed"
    assert first == "the name of $.tools: 'tools' → 'implements'"


def test_a_record_s_own_key_is_not_its_name():
    old = {r["tag"]: {"key": r["zone"], "kg": r["kg"]} for r in ZOO}
    new = old | {"Z100": old["Z100"] | {"key": "west"}}
    assert told(old, new, "json")[1] == "Changed: Z100: key (field) 'north' → 'west'"


def test_a_vector_of_another_length_is_one_value_and_a_series_grows():
    def vectors(length, divisor):
        return [{"tag": "Z1", "e": [n / divisor for n in range(1, length + 1)]}]

    assert told(vectors(12, 17), vectors(24, 29), "json")[1].endswith("(12 numbers) → (24 numbers)")
    assert told(vectors(12, 17), vectors(13, 17), "json")[0] == "1 value added"


def test_documents_of_records_are_data_files_and_build_files_are_not(empty):
    elements = "".join(f"<a id='{r['tag']}' kg='{r['kg']}'/>" for r in ZOO)
    data = {
        "lists.json": json.dumps({"animals": ZOO, "visitors": NESTED}),
        "named.yaml": json.dumps(BY_TAG | {"version": 1}),
        "zoo.xml": f"<zoo>{elements}</zoo>",
    }
    build = {
        "lock.json": json.dumps({"version": 3, "packages": BY_TAG}),
        "pom.xml": f"<project><dependencies>{elements}</dependencies></project>",
    }
    empty.commit(data | build)
    [stored] = binoc_vcs.changelog(repo=empty.path)
    assert {child.path for child in stored.root.children} == data.keys()


def test_one_item_in_many_rows_is_told_once():
    new = edited(NESTED, lambda r: {"diet": [*r["diet"], "salt"]})
    assert told(NESTED, new, "json") == [
        "'salt' added to 'diet' in 24 rows, such as Aardvark (Z100)"
    ]
    new[1]["diet"][-1] = "figs"
    assert told(NESTED, new, "json")[0] == "24 items added to 'diet' in 24 rows"


def test_a_record_that_joined_a_list_is_named_and_a_new_order_is_shown():
    visit = {"date": "2025-01-02", "vet": "Abe", "kg": 1}
    new = edited(NESTED, lambda r: {"visits": [*r["visits"], visit]}, slice(1))
    new[1]["diet"].reverse()
    *_, joined, turned = told(NESTED, new, "json")
    assert joined.startswith("Aardvark (Z100): visits[2025-01-02] added: {")
    assert turned == 'Badger (Z107): diet reordered: ["hay", "roots"] → ["roots", "hay"]'


def test_the_tables_of_a_document_share_the_room_for_examples():
    def document(rows):
        return {f"list{n}": [{f"f{n}{k}": v for k, v in r.items()} for r in rows] for n in range(6)}

    found = told(document(ZOO[:12]), document(ZOO), "json")
    assert found.count("Added to list5 (2 of 12 shown):") == 1
    assert len(found) == 1 + 6 * 3


def _sorted(value):
    return json.loads(json.dumps(value, sort_keys=True))


def test_keys_that_were_sorted_are_mentioned_beside_the_changes():
    new = edited(NESTED, lambda r: {"names": _sorted(r["names"])})
    new[2]["diet"].append("figs")
    assert lines(changeset(NESTED, new, "json"))[0].endswith(
        "; the keys of 'names' are now in alphabetical order"
    )


def test_sorting_every_key_is_one_change_of_form():
    table = node(changeset(NESTED, _sorted(NESTED), "json"), "t.json")
    assert table.summary == "All keys are now in alphabetical order; data identical"
    assert "binoc.format-only" in table.tags


def test_keys_left_in_order_by_a_removal_were_not_sorted():
    new = edited(NESTED, lambda r: {"names": {"en": r["names"]["en"]}})
    assert "alphabetical" not in lines(changeset(NESTED, new, "json"))[0]


def test_sorting_the_keys_of_the_last_unsorted_record_counts_and_removing_it_does_not():
    new = edited(NESTED, lambda r: {"names": _sorted(r["names"])})
    old = [NESTED[0], *new[1:]]
    assert lines(changeset(old, new, "json"))[0].startswith("The keys of 'names' are now in")
    assert "alphabetical" not in lines(changeset(old, new[1:], "json"))[0]
