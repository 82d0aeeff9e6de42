import json

import pytest
from gate_support import faults
from support import compare, counts

import binoc_vcs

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
