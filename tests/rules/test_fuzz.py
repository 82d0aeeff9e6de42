"""Seeded noise for the readers that are written here."""

import contextlib
import csv
import io
import json
import random
import subprocess

import pytest
from support import EDITED, TREES, compare, sides

import binoc_vcs
from binoc_vcs import BinocError, sdk
from binoc_vcs.changeset import paths, wire
from binoc_vcs.config import load
from binoc_vcs.rules.parse import blocks, delimited, dialect
from binoc_vcs.sdk.data.semantics import Parse
from binoc_vcs.sources.dvc import pointers

PIECES = [
    "a",
    "1",
    ",",
    ",",
    "\n",
    "\n",
    '"',
    '""',
    "\r\n",
    "\r",
    " ",
    "é",
    ";",
    "#",
    "\ufeff",
    "x^",
]


def noise(dice, length, pieces=PIECES):
    return "".join(dice.choices(pieces, k=dice.randint(0, length)))


def mutated(dice, text, pieces):
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(text))
        text = text[:at] + dice.choice(pieces) + text[at + dice.randint(0, 6) :]
    return text


def test_the_splitter_equals_the_strict_csv_module_wherever_that_succeeds():
    dice, checked = random.Random(0), 0
    for _ in range(3000):
        text = noise(dice, 25).replace(" ", "b")
        found = list(dialect.split(text, ","))
        with contextlib.suppress(csv.Error):
            assert found == list(csv.reader(io.StringIO(text, newline=""), strict=True))
            checked += 1
    assert checked > 1000


def test_blocks_give_the_rows_that_the_splitter_does(monkeypatch):
    def read(text):
        table = delimited.read(
            sdk.Blob("t.csv", text.encode()), Parse(delimiter=",", skip_rows=0, header=True)
        )
        return [
            list(r)
            for batch in table.read()
            for r in (batch if isinstance(batch, list) else batch.rows())
        ]

    dice = random.Random(0)
    monkeypatch.setattr(blocks, "BLOCK", 24)
    for _ in range(400):
        cells = ["a", "", '""', '"b,c"', '"d\ne"', '"f""g"', '"h\r\ni"', " ", '"j\r"']
        width, end = dice.randint(1, 3), dice.choice(["\n", "\r\n"])
        body = "".join(",".join(dice.choices(cells, k=width)) + end for _ in range(12))
        text = ",".join("pqr"[:width]) + end + mutated(dice, body, PIECES)
        monkeypatch.setattr(delimited, "IN_MEMORY", 1 << 20)
        expected = read(text)
        monkeypatch.setattr(delimited, "IN_MEMORY", 0)
        assert read(text) == expected, repr(text)


@pytest.mark.parametrize(
    "name", ["t.csv", "t.txt", "t.json", "t.jsonl", "t.yaml", "t.xml", "t.toml"]
)
def test_no_rule_fails_on_noise(name):
    dice = random.Random(0)
    samples = {
        "t.json": '{"a": [{"id": 1, "b": [1, {"c": null}]}, {"id": 2, "b": "x"}], "d": 1.5}',
        "t.jsonl": '{"id": 1, "b": [1]}\n{"id": 2, "c": "\\ud800"}\n',
        "t.yaml": "- &x {id: 1, b: [1, 2]}\n- <<: *x\n  id: 2\n",
        "t.xml": '<r a="1"><b>x</b><b>y<c/>z</b></r>',
        "t.toml": "a = [1, 2]\n[b]\nc = 2024-01-01\n",
    }
    pieces = [*PIECES, "[", "]", "{", "}", ":", "-", "\0", "", "", "", "1e999", "01/02/03"]
    for _ in range(120):
        old, new = (mutated(dice, samples.get(name, TREES), pieces) for _ in "ab")
        changeset = compare(
            {name: dice.choice([old, samples.get(name, TREES), noise(dice, 9)])}, {name: new}
        )
        assert not [d for d in changeset.diagnostics if d.message.startswith("The rule")], (
            old,
            new,
        )
        assert binoc_vcs.render(changeset).encode()


def test_a_text_diff_applies(tmp_path):
    dice = random.Random(0)
    for _ in range(40):
        old = [f"{dice.randrange(8)}\n" for _ in range(dice.randint(1, 40))]
        new = [line if dice.random() > 0.15 else dice.choice(["", "x\n", "y\nz\n"]) for line in old]
        a, b = sides(tmp_path, {"n": "".join(old)}, {"n": "".join([*new, "end\n"])})
        patch = b"".join(binoc_vcs.extract(binoc_vcs.diff(a, b, no_index=True), "n", "diff"))
        subprocess.run(["git", "apply", "--unidiff-zero"], cwd=a, input=patch, check=True)
        assert (a / "n").read_bytes() == (b / "n").read_bytes()


def test_a_damaged_pointer_is_unreadable_or_stays_inside_the_repository():
    dice, md5 = random.Random(0), "a" * 32
    files = {
        "d/x.dvc": f"wdir: ..\nouts:\n- md5: {md5}\n  size: 3\n  hash: md5\n  path: x\n",
        "dvc.lock": f"schema: '2.0'\nstages:\n  s@a:\n    outs:\n    - path: o\n      md5: {md5}\n",
        "dvc.yaml": (
            "stages:\n  s:\n    foreach: [a]\n    do:\n      wdir: ${item}\n      outs: [o]\n"
        ),
    }
    pieces = ["../", "/", ": ", "- ", "\n", "[", "{}", "${x}", "", "*a", "\0"]
    for _ in range(1500):
        name = dice.choice(list(files))
        changed = {
            k: v.encode() for k, v in (files | {name: mutated(dice, files[name], pieces)}).items()
        }
        with contextlib.suppress(sdk.UnreadableError):
            for output in pointers.outputs(name.replace("yaml", "lock"), changed.get):
                assert not {"", ".."} & set(output.path.split("/"))


def test_logical_paths_keep_names_apart():
    dice = random.Random(0)
    names = {noise(dice, 4, [">", "\\", "a", "/", "\udce9"]) + "z" for _ in range(2000)}
    found = {paths.child("p", name, opened=opened) for name in names for opened in (False, True)}
    assert len(found) == 2 * len(names)
    assert {paths.parent(path) for path in found} == {"p"}


def test_a_damaged_note_or_config_is_refused_or_usable():
    dice = random.Random(0)
    note = json.dumps(wire.dump(compare(TREES, EDITED)))
    config = "dataset:\n  include: [a]\n  tables:\n    entries:\n      t: {parse: {header: true}}\n"
    pieces = ["", '"', "null", "[", "]", "{", "}", "1", ",", ": ", "\n", "- ", "*x", "!"]
    refused = 0
    for _ in range(600):
        try:
            load.parse(mutated(dice, config, pieces).encode(), "c.yaml")
        except BinocError:
            refused += 1
        with contextlib.suppress(BinocError):
            assert binoc_vcs.render(wire.parse(mutated(dice, note, pieces), "note"))
    assert 0 < refused < 600
