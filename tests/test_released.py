"""What each released version stored still opens, and what it offered still exists.

`scripts/snapshot_release.py` wrote each folder of `released/`, under that version. Never edit one.
"""

import json
import os
import subprocess
import sys
import tomllib

import pytest
from history_support import note, without_blob
from snapshot_release import REQUIRES, interface
from support import ROOT, summaries

import binoc_vcs


@pytest.fixture(params=sorted(ROOT.glob("tests/released/*")), ids=lambda path: path.name)
def released(request):
    return request.param


@pytest.fixture
def history(released, empty):
    stream = (released / "history.fast-export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=empty.path, input=stream, check=True)
    empty.git("reset", "-q", "--hard")
    return empty


def test_the_public_interface_still_exists_and_requires_no_more(released):
    then, now = set((released / "interface.txt").read_text().splitlines()), interface()
    gone = {fact for fact in then - now if REQUIRES not in fact}
    demanded = {fact for fact in now - then if fact.partition(REQUIRES)[0] in then}
    assert (sorted(gone), sorted(demanded)) == ([], [])


def test_a_changeset_opens_whole_renders_and_extracts(released, history):
    file = released / "changeset.json"
    changeset = binoc_vcs.load(file)
    assert json.loads(binoc_vcs.render(changeset, "json")) == json.loads(file.read_bytes())
    for format in ("markdown", "terminal", "html"):
        assert "elm" in binoc_vcs.render(changeset, format)
    assert "4,elm,27" in history.binoc("extract", file, "data/trees.csv", "rows_added")


def test_notes_are_used_once_the_data_is_gone(history, tmp_path):
    for commit, releases in (("v2^", False), ("v2^0", True)):
        (tmp_path / "note.json").write_text(note(history, commit)[0], "utf-8")
        stored = binoc_vcs.load(tmp_path / "note.json")
        with without_blob(history, "v2:data/trees.csv"):
            found = binoc_vcs.changelog(repo=history.path, releases=releases)[0]
        assert "1 row added" in summaries(found)["data/trees.csv"]
        assert (found.root, found.metadata.get("binoc-vcs.notice")) == (stored.root, None)


def test_notes_are_made_again_while_the_data_is_at_hand(history):
    old = note(history, "v2^")
    history.binoc("record", "--all")
    assert note(history, "v2^")[:-1] == old


def test_the_config_applies_and_a_new_release_leaves_the_changelog_as_it_was(history):
    changelog, trees = (history.path / name for name in ("CHANGELOG.md", "data/trees.csv"))
    old = changelog.read_text("utf-8")
    history.binoc("changelog", "--releases", "--write")
    assert changelog.read_text("utf-8") == old
    history.commit({"data/trees.csv": trees.read_text().replace("June", "July") + "5,fir,9,July\n"})
    entry = history.binoc("release", "v3")
    assert ("1 row added" in entry, "cells changed" in entry) == (True, False)
    above, marker, below = old.partition("<!-- binoc-vcs:begin v2")
    new = changelog.read_text("utf-8")
    assert new.startswith(f"{above}<!-- binoc-vcs:begin v3")
    assert new.endswith(marker + below)


def test_the_example_plugin_runs(released, empty, tmp_path):
    plugin = released / "plugin"
    project = tomllib.loads((plugin / "pyproject.toml").read_text())["project"]
    packs = "".join(f"{k} = {v}\n" for k, v in project["entry-points"]["binoc_vcs.packs"].items())
    metadata = tmp_path / "site/plugin-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: plugin\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[binoc_vcs.packs]\n{packs}")
    installed = {"PYTHONPATH": os.pathsep.join(map(str, (metadata.parent, plugin)))}
    check = "import sys; from binoc_vcs import sdk; sdk.check_vector(sys.argv[1])"
    empty.run(sys.executable, "-c", check, plugin / "vector", **installed)
    for side in ("before", "after"):
        empty.commit({"genes.fa": (plugin / "vector" / side / "genes.fa").read_bytes()})
    added = empty.binoc("extract", "HEAD", "genes.fa", "sequences_added", **installed)
    assert added == ">gamma\nGGCC\n"
