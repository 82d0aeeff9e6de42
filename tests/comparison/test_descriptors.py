import gzip
import json

import pytest
from gate_support import faults
from support import compare, counts, node

import binoc_vcs

TAG = "binoc.schema-violation"
FIELDS = [
    {"name": "code", "type": "string"},
    {"name": "name", "constraints": {"required": True, "unique": True}},
    {"name": "kind", "constraints": {"enum": ["pond", "lake"]}},
    {"name": "depth", "type": "number"},
]
SITES = "code,name,kind,depth\nA1,Alder,pond,2\nB2,Birch,lake,14.5\nC3,Cedar,marsh,deep\n"
SCHEMA = {"fields": FIELDS, "primaryKey": "code"}


def package(path="t.csv", at="datapackage.json", **resource):
    return {at: json.dumps({"resources": [{"path": path, **resource}]})}


def described(old, new, name="t.csv", config=None, **resource):
    return compare(
        {name: old} | package(name, **resource), {name: new} | package(name, **resource), config
    )


def violations(old, new, schema=SCHEMA):
    changeset = described(old, new, schema=schema)
    return binoc_vcs.render(changeset) if TAG in node(changeset).tags else ""


def test_the_primary_key_is_declared_below_our_own_config():
    edited = SITES.replace("Alder", "Aspen")
    schema = {"primaryKey": ["kind", "code"]}
    table = counts(described(SITES, edited, schema=schema))
    assert (table["matched_by"], table["key"]) == ("declared-key", ["kind", "code"])
    config = "dataset: {tables: {defaults: {row_identity: {columns: [depth]}}}}"
    assert counts(described(SITES, edited, config=config, schema=schema))["key"] == ["depth"]


def test_dialect_and_encoding_are_used_unless_the_file_belies_them():
    old, new = ("a^b\n1^Łódź\n".encode("cp1250"), "a^b\n1^Łomża\n".encode("cp1250"))
    said = binoc_vcs.render(
        described(old, new, "t.out", encoding="cp1250", dialect={"delimiter": "^"})
    )
    assert ("Łódź" in said, "guess" in said) == (True, False)
    stale = {"encoding": "latin-1", "dialect": {"delimiter": ";"}}
    assert "è" in binoc_vcs.render(described("a,b\n1,é\n", "a,b\n1,è\n", **stale))
    assert described("a\né\n".encode("cp1252"), b"a\ne\n", encoding="utf-8").complete


def test_a_table_without_a_header_goes_by_the_order_of_the_fields():
    rows = SITES.partition("\n")[2]
    found = node(
        described(rows, rows + "D4,Dale,sea,1\n", schema=SCHEMA, dialect={"header": False})
    )
    assert (found.details["table"]["rows_before"], found.details["table"]["key"]) == (
        3,
        ["column_1"],
    )
    assert TAG in found.tags


def test_a_package_in_a_folder_with_its_schema_apart_and_its_data_compressed():
    about = package("./data/t.csv.gz", "set/datapackage.json", schema="schema.json")
    about["set/schema.json"] = json.dumps(SCHEMA)
    texts = SITES, SITES.replace("14.5", "n/a")
    old, new = (about | {"set/data/t.csv.gz": gzip.compress(t.encode())} for t in texts)
    assert TAG in node(compare(old, new), "set/data/t.csv.gz/>t.csv").tags


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize(
    ("new", "said"),
    [
        (SITES.replace("Birch", ""), "'name' lacks its required value"),
        (SITES + "D4,Birch,pond,1\n", "'name' repeats a value that must be unique"),
        (SITES + "B2,Beech,pond,1\n", "'code' repeats"),
        (SITES + ",Beech,pond,1\n", "'code' lacks"),
        (SITES.replace("lake", "Lake"), "Birch (B2), kind: 'lake' → 'Lake'"),
        (
            SITES + "D4,Dale,pond,1m\n",
            "Dale (D4), depth: added '1m'",
        ),
        ("code,kind,depth\nA1,pond,2\n", "The required 'name' went"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_value_that_newly_breaks_the_schema_is_named(new, said, large, monkeypatch):
    if large:
        monkeypatch.setattr("binoc_vcs.rules.parse.delimited.IN_MEMORY", 0)
    assert said in violations(SITES, new)
    assert not violations(new, SITES) or "name" not in new


def test_old_faults_and_missing_values_are_no_violations():
    assert not violations(SITES, SITES.replace("deep", "deeper") + "D4,Dale,,\n")
    assert not violations(SITES, SITES.replace("C3", "Z9"))
    twins = SITES + "D4,Birch,pond,1\n"
    assert not violations(twins, twins.replace("D4", "E5"))
    assert not violations(SITES, SITES + "D4,Dale,NA,NA\n", SCHEMA | {"missingValues": ["NA"]})


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ({"type": "integer"}, "-12", "1.0"),
        ({"type": "integer", "constraints": {"enum": [1, 2]}}, "02", "3"),
        ({"type": "number", "decimalChar": ",", "groupChar": "."}, "1.234,5", "1,2,3"),
        ({"type": "number", "bareNumber": False}, "€9.5", "free"),
        ({"type": "boolean", "trueValues": ["Y"]}, "Y", "true"),
        ({"type": "date"}, "2024-02-29", "2023-02-29"),
        ({"type": "date", "format": "%d/%m/%Y"}, "31/01/2024", "01/31/2024"),
        ({"type": "datetime"}, "2024-01-01T10:00:00Z", "2024-01-01"),
        ({"type": "yearmonth"}, "2024-12", "2024-13"),
        ({"type": "array"}, "[1]", "{}"),
    ],
)
def test_types(field, good, bad):
    schema = {"fields": [{"name": "v", **field}]}
    assert not violations("k\tv\na\t\n", f"k\tv\na\t{good}\n", schema)
    assert violations("k\tv\na\t\n", f"k\tv\na\t{bad}\n", schema)


@pytest.mark.parametrize(
    "broken",
    [
        "{",
        "[]",
        '{"resources": [{"path": "t.csv", "schema": {"fields": 3}}]}',
        '{"resources": [{"path": "t.csv", "schema": "../outside.json"}]}',
        '{"resources": [{"path": "t.csv", "encoding": "nonesuch"}]}',
    ],
)
def test_a_broken_descriptor_is_a_warning(empty, caplog, broken):
    empty.commit({"t.csv": SITES} | package(schema=SCHEMA))
    empty.commit({"t.csv": SITES + "D4,Dale,pond,1\n", "datapackage.json": broken})
    changeset = empty.diff("HEAD^!")
    assert counts(changeset)["rows_added"] == 1
    assert [d.severity for d in changeset.diagnostics if "not used" in d.message] == ["warning"]
    assert not faults(empty, "HEAD^!", strict=True)
    assert "datapackage.json was not used" in caplog.text


@pytest.mark.parametrize(
    "relaxed", [package(schema={}), {"datapackage.json": None}, {"datapackage.json": "{"}]
)
def test_a_change_cannot_relax_its_own_schema(empty, relaxed):
    config = "check: {fail_on: [schema-violation]}\ndataset: {include: ['*.csv']}"
    empty.commit({"t.csv": SITES, ".binoc.yaml": config} | package(schema=SCHEMA))
    empty.commit({"t.csv": None, "u.csv": SITES.replace("lake", "sea")} | relaxed)
    assert "'lake' → 'sea'" in faults(empty, "HEAD^!")


def test_a_note_depends_on_the_committed_descriptor_alone(empty):
    empty.commit({"t.csv": SITES} | package(schema=SCHEMA))
    empty.commit({"t.csv": SITES.replace("lake", "sea")})
    empty.write(package(schema={}))
    empty.binoc("record")
    assert "schema-violation" in empty.git("notes", "--ref=binoc", "show")
    assert "1 already" in empty.run("git", "binoc", "record").stderr
