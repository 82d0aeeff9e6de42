"""Damaged, unsupported and too large are three statements, and only damage is tagged."""

import gzip
import sys
from dataclasses import replace

import pytest
from files import tarred, zipped
from support import EDITED, TREES, compare, node

from binoc_vcs import sdk
from binoc_vcs.engine import registry
from binoc_vcs.sdk import data

PAGE = "<!DOCTYPE html>\n<html><body>Service&nbsp;unavailable<br></body></html>\n"
SUFFIXES = "csv json jsonl toml xml parquet feather avro xlsx xls ods sqlite dta sav xpt zip tar gz"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))
DEFLATE, DEFLATE64, ENCRYPTED = b"\x14\0\0\0\x08", b"\x14\0\0\0\x09", b"\x14\0\x01\0\x08"


@pytest.mark.parametrize(
    ("name", "content", "reason", "cause"),
    [
        *((f"t.{suffix}", PAGE, "damaged", "") for suffix in SUFFIXES.split()),
        ("t.csv", zipped(a="x"), "damaged", "a zip archive or a workbook"),
        ("t.csv", '{"message": "Not found", "status": 404}', "damaged", "HTML, XML or JSON"),
        ("t.jsonl", '[\n{"id": 1}\n]', "damaged", "not valid JSON Lines (Expecting value, line 1)"),
        ("t.csv", bytes(range(256)), "damaged", "not text"),
        ("t.csv", TREES.encode("utf-16")[:-1], "damaged", "cut short"),
        ("t.tar", tarred("w", a=b"1", b=b"2")[:1024], "damaged", "cut short"),
        ("t.csv", b"\0GITCRYPT\0" + bytes(range(99)), "unsupported", "encrypted"),
        ("t.sav", b"\x1c" + bytes(7) + b"ENCRYPTEDSAV" + bytes(200), "unsupported", "encrypted"),
        (
            "t.xlsx",
            b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
            "unsupported",
            "encrypted",
        ),
        ("t.zip", zipped(a="x").replace(DEFLATE, ENCRYPTED), "unsupported", "encrypted"),
        ("t.zip/>a", zipped(a="x").replace(DEFLATE, DEFLATE64), "unsupported", "compression"),
        ("t.zip", zipped(**{"d/" * 60 + "a": "x"}), "too large", "nested over"),
        ("t.json", "[" * 5000 + "]" * 5000, "too large", "nested over"),
        ("t.yaml", "[" * 150 + "]" * 150, "too large", "nested over"),
        ("t.yaml", ALIASES, "too large", "aliases"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_reason_and_the_cause_are_named(name, content, reason, cause):
    found = node(compare({}, {name.partition("/")[0]: content}), name)
    [error] = found.diagnostics
    assert error.message.startswith(f"Could not read the new version ({reason}")
    assert cause in error.message
    assert error.code.startswith("binoc.rule.")
    assert found.details["unread"] == {"to": reason}
    assert ("binoc.unreadable" in found.tags) == (reason == "damaged")


def test_a_repair_is_not_tagged_and_old_damage_does_not_hide_new():
    assert "binoc.unreadable" not in node(compare(PAGE, TREES)).tags
    still = node(compare(PAGE, PAGE + "\n"))
    assert "binoc.unreadable" in still.tags
    [error] = still.diagnostics
    assert error.code == "binoc.rule.parse_failed"
    assert error.message.startswith("Could not read either version (damaged or misnamed): it is")


@pytest.mark.parametrize("side", ["from", "to"])
def test_damage_that_shows_only_while_reading_is_laid_at_its_own_side(side):
    files = {"from": gzip.compress(TREES.encode()), "to": gzip.compress(EDITED.encode())}
    files[side] = files[side][:-9]
    found = node(compare({"n.gz": files["from"]}, {"n.gz": files["to"]}), "n.gz/>n")
    assert found.details["unread"] == {side: "damaged"}
    assert len(found.diagnostics) == 1


def test_a_limit_and_a_missing_extra_are_not_damage(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    config = "dataset: {correspondence: {max_gzip_bytes: 100}}"
    changeset = compare({}, {"n.gz": gzip.compress(b"x" * 999), "t.sav": "$FL2"}, config)
    assert node(changeset, "n.gz/>n").details["unread"] == {"to": "too large"}
    assert node(changeset, "t.sav").details["unread"] == {"to": "unsupported"}


def test_a_plugin_may_raise_the_plain_error(monkeypatch):
    class Refusing:
        descriptor = sdk.Descriptor(name="my.refusing", suffixes=(".my",), formats=(data.TABLE,))

        def parse(self, node, context):
            raise sdk.UnreadableError("it is odd")

    [standard] = registry.installed()
    packs = [replace(standard, parse=(Refusing(), *standard.parse))]
    monkeypatch.setattr(registry, "installed", lambda: packs)
    found = node(compare({}, {"t.my": "x"}), "t.my")
    [error] = found.diagnostics
    assert error.code == "binoc.rule.parse_failed"
    assert error.message == "Could not read the new version: it is odd"
    assert "binoc.unreadable" not in found.tags
