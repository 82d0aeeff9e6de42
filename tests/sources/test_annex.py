"""Against the real git-annex."""

import shutil

import pytest
from support import EDITED, GROWN, TREES, node, summaries

from binoc_vcs.git.repository import Repository
from binoc_vcs.sources import annex

pytestmark = pytest.mark.skipif(not shutil.which("git-annex"), reason="git-annex is not installed")
ONE_CELL = {"d/t.csv": "1 cell changed"}


def add(repo, text, tag):
    (repo.path / "d/t.csv").unlink()
    repo.write({"d/t.csv": text})
    repo.git("annex", "add", "d")
    repo.commit(tag=tag)


@pytest.fixture
def annexed(empty):
    empty.commit({"d/t.csv": TREES}, "plain")
    empty.git("annex", "init")
    empty.git("rm", "--cached", "d/t.csv")
    add(empty, TREES, "v1")
    add(empty, EDITED, "v2")
    assert (empty.path / "d/t.csv").is_symlink()
    return empty


def test_links_and_pointer_files_stand_for_their_data(annexed):
    assert not annexed.diff("plain", "v1").changed
    assert summaries(annexed.diff("v1", "v2")) == ONE_CELL
    assert summaries(annexed.diff("v1:d/t.csv", "v2:d/t.csv")) == {"t.csv": "1 cell changed"}
    annexed.binoc("install", "--driver")
    assert "1 cell changed" in annexed.git("diff", "v1", "v2")
    annexed.git("mv", "d/t.csv", "t.csv")
    annexed.git("annex", "fix")
    assert summaries(annexed.diff())["t.csv"] == "Moved from d/t.csv"
    annexed.git("reset", "--hard")
    annexed.git("annex", "unlock", "d")
    annexed.commit(tag="unlocked")
    assert annexed.git("show", "unlocked:d/t.csv").startswith("/annex/objects/")
    assert not annexed.diff("v2", "unlocked").changed
    assert summaries(annexed.diff("v1", "unlocked")) == ONE_CELL
    changelog = annexed.binoc("changelog", "v1..")
    assert "1 cell changed" in changelog
    assert "cedar" not in changelog


def test_an_unlocked_file_is_read_as_it_is_and_nothing_is_annexed(annexed):
    annexed.git("config", "core.autocrlf", "true")
    add(annexed, TREES.replace("\n", "\r\n"), "v3")
    annexed.git("annex", "unlock", "d")
    annexed.commit({"notes.txt": "a\r\n"})
    annexed.write({"d/t.csv": GROWN.replace("\n", "\r\n"), "notes.txt": "a\r\nb\r\n"})
    objects = sorted((annexed.path / ".git/annex/objects").rglob("*"))
    assert summaries(annexed.diff()) == {
        "d/t.csv": "1 row added (5 → 6)",
        "notes.txt": "1 line added",
    }
    assert sorted((annexed.path / ".git/annex/objects").rglob("*")) == objects


def test_missing_data_is_fetched_on_request(annexed):
    clone = annexed.clone("clone")
    assert not clone.diff().changed
    found = node(clone.diff("v1", "v2"), "d/t.csv")
    assert found.summary == "Changed (64 bytes); content unavailable"
    assert "git annex get --key SHA256E-s64--" in found.diagnostics[0].message
    assert "git annex init" in clone.diff("v1", "v2", fetch=True).diagnostics[0].message
    clone.git("annex", "init")
    assert summaries(clone.diff("v1", "v2", fetch=True)) == ONE_CELL


def test_an_entry_for_a_table_in_an_annexed_archive_gets_no_warning(annexed):
    shutil.make_archive(annexed.path / "all", "zip", annexed.path, "d")
    annexed.git("annex", "add", "all.zip")
    annexed.commit({".binoc.yaml": "dataset: {tables: [{path: all.zip/d/t.csv}]}"})
    assert not annexed.diff("v2", "HEAD").diagnostics


def test_a_bare_annex(annexed):
    bare = annexed.clone("bare", "--bare")
    bare.git("annex", "init")
    assert summaries(bare.diff("v1", "v2", fetch=True)) == ONE_CELL


@pytest.mark.parametrize(
    ("backend", "hashed"),
    [("MD5E", True), ("SHA1", True), ("SHA3_256E", True), ("BLAKE2B160E", True), ("WORM", False)],
)
def test_each_backend_is_found_and_checked(empty, backend, hashed):
    name = "d/a&b:c%.tar.gz"
    empty.git("annex", "init")
    empty.write({name: TREES, "same-size": EDITED, "longer": GROWN})
    empty.git("annex", "add", f"--backend={backend}", name)
    target = bytes((empty.path / name).readlink())
    file = annex.resolve(Repository.find(empty.path), "t", target)
    assert file.key == empty.git("annex", "lookupkey", name).strip()
    assert file.read().decode() == TREES
    assert file.matches(empty.path / "same-size") != hashed
    assert not file.matches(empty.path / "longer")


def test_an_edit_in_place_under_annex_thin_is_not_missed(annexed, monkeypatch):
    monkeypatch.setattr("binoc_vcs.sources.stored.IN_MEMORY", 0)
    annexed.git("config", "annex.thin", "true")
    annexed.git("annex", "unlock", "d")
    annexed.commit()
    annexed.git("config", "--remove-section", "filter.annex")  # or git would annex the edit
    annexed.write({"d/t.csv": TREES})
    assert "git annex fsck" in node(annexed.diff(), "d/t.csv").diagnostics[0].message
