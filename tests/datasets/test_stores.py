"""Shards and splits whose unchanged files are behind pointers of the real DVC and Git LFS."""

import json
import shutil

import pytest
from datasets_support import as_csv, edited, headlines, reviews, sharded, tagged, the_set, totals
from dvc.repo import Repo as Dvc
from files import cells
from support import node

from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.tables import table_at
from binoc_vcs.sources import git

TRAIN, TEST = reviews(0, 60), reviews(1000, 1020)
NAME = "d/train/part-{n}"
FIRST = sharded(TRAIN, 3, NAME) | {"d/test/t.csv": as_csv(TEST), "d/train/a.bin": "\0a"}
STEPS = {
    "v1": FIRST,
    "edit": {"d/train/part-0.csv": as_csv(edited(TRAIN, 3, label="neu")[:20])},
    "leak": {"d/test/t.csv": as_csv(TEST + TRAIN[-2:]), "d/test/b.bin": "\0a"},
}
OUTPUTS = {
    "one folder in DVC": lambda files: ["d"],
    "a folder for each split": lambda files: sorted({path.rpartition("/")[0] for path in files}),
    "each file in DVC": list,
}


@pytest.fixture(params=[*OUTPUTS, "LFS"])
def stored(request, empty, tmp_path):
    if request.param == "LFS":
        if not shutil.which("git-lfs"):
            pytest.skip("git-lfs is not installed")
        empty.git("lfs", "install", "--local")
        empty.git("lfs", "track", "d/**")
        for tag, files in STEPS.items():
            empty.commit(files, tag)
        return empty
    with Dvc.init(empty.path) as dvc, dvc.config.edit() as config:
        config["remote"]["store"] = {"url": str(tmp_path / "store")}
        config["core"]["remote"] = "store"
    with Dvc(empty.path) as dvc:
        for tag, files in STEPS.items():
            empty.write(files)
            dvc.add([str(empty.path / path) for path in OUTPUTS[request.param](files)])
            empty.commit(tag=tag)
    if request.param == "a folder for each split":
        with Dvc(empty.path) as dvc:
            dvc.push(all_tags=True)
    return empty


def forget(repo, data):
    """Take one file's content out of the store."""
    stores = (repo.path / ".dvc/cache", repo.path / ".git/lfs/objects")
    [path] = (p for s in stores for p in s.rglob("*") if p.is_file() and p.read_bytes() == data)
    path.unlink()


def test_unchanged_data_is_found_and_its_absence_is_said(stored):
    assert totals(the_set(stored.diff("v1", "edit"))) == (60, 60, 0, 0, 1)
    leak = stored.diff("edit", "leak")
    assert tagged(leak, "split-overlap") == ["d/test/b.bin", "d/test/t.csv"]
    assert "Copied from d/train/a.bin" in headlines(leak)[0]

    project = Project.find(stored.path)
    snapshot = git.revision(project.objects, "leak")
    for path in ("d/train/part-1.csv", "d/train/part-9.csv", "d/train/part-*.csv", "d/train"):
        found = table_at(project, snapshot, path)
        assert (found.node.path, len(cells(found.read()))) == ("d/train/part-*.csv", 60)
    assert len(cells(table_at(project, snapshot, "d/test/t.csv").read())) == 22
    assert table_at(project, snapshot, "d/test/u.csv") is None

    forget(stored, FIRST["d/train/part-2.csv"])
    edit = stored.diff("v1", "edit")
    assert (edit.complete, totals(the_set(edit))) == (True, (40, 40, 0, 0, 1))
    assert "1 unchanged shard, which was not at hand" in edit.diagnostics[0].message
    [warning] = node(stored.diff("edit", "leak"), "d/test/t.csv").diagnostics
    assert "train was not checked" in warning.message


@pytest.mark.parametrize("stored", ["a folder for each split", "LFS"], indirect=True)
def test_fetch_gets_the_other_split(stored):
    clone = stored.clone("clone")
    assert "d/test/t.csv" in tagged(clone.diff("edit", "leak", fetch=True), "split-overlap")


@pytest.mark.parametrize("stored", ["one folder in DVC"], indirect=True)
def test_dvc_binoc_keeps_one_entry_a_file(stored):
    entries = json.loads(stored.run("dvc-binoc", "diff", "v1", "edit", "--json").stdout)
    said = {entry["path"]: entry["binoc"]["summary"] for entry in entries["modified"]}
    assert said == {"d/": "1 entry changed", "d/train/part-0.csv": "1 cell changed"}
    assert entries["modified"][1]["binoc"]["node"]["details"]["table"]["rows_after"] == 20
