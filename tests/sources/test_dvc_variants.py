"""The less usual parts of DVC, against the real one."""

import hashlib
import json
import random

import pytest
from dvc.fs import localfs
from dvc.ignore import DvcIgnoreFilter
from dvc.repo import Repo as Dvc
from support import EDITED, GROWN, TREES, node, summaries, write

from binoc_vcs.sources.dvc.ignore import tracked_files


@pytest.fixture
def project(empty, monkeypatch):
    monkeypatch.chdir(empty.path)
    Dvc.init().close()
    empty.commit(tag="v0")
    return empty


def add(project, files, target, tag=None):
    project.write(files)
    with Dvc() as dvc:
        dvc.add(target)
    project.commit(tag=tag)


def test_a_clean_workspace_with_ignored_files_is_clean(project):
    names = "t.csv", "a.log", "keep.log", "tmp/keep.txt", "inner/.dvc/config", "inner/u.csv"
    ignores = {".dvcignore": "*.log\ntmp/\n!tmp/keep.txt\n", "p/.dvcignore": "!keep.log\n"}
    add(project, {f"p/d/{name}": name for name in names} | ignores, "p/d")
    assert not project.diff().changed
    project.write({f"p/d/{name}": "edited" for name in names})
    assert set(summaries(project.diff())) == {"p/d/t.csv", "p/d/keep.log"}
    project.write({".dvcignore": "p/\n"})
    assert not project.diff().changed
    project.write({".dvcignore": "!\n"})
    assert "cannot be listed" in node(project.diff(), "p/d").diagnostics[0].message


def test_the_files_that_are_left_are_those_that_dvc_finds(tmp_path):
    names = ["a.log", "b.txt", "tmp/a.log", "tmp/b.txt", "s/tmp", "s/t/a.log", "s/.git", "#x"]
    write(tmp_path, {f"p/d/{name}": "" for name in names})
    words = "*.log a.log tmp tmp/ /tmp d/tmp/ **/t s/** p/d/*.txt d/* /d/s/t/ * */ \\#x tmp/b.txt"
    dice, sizes = random.Random(0), set()
    for _ in range(200):
        for folder in ("", "p/"):
            lines = (dice.choice(["", "", "!"]) + w for w in dice.sample(words.split(), 3))
            write(tmp_path, {f"{folder}.dvcignore": " \n".join(lines)})
        theirs = set(DvcIgnoreFilter(localfs, str(tmp_path)).find(localfs, str(tmp_path / "p/d")))
        assert set(map(str, tracked_files(tmp_path / "p/d", tmp_path) or ())) == theirs
        sizes.add(len(theirs))
    assert len(sizes) > 5


@pytest.mark.parametrize("option", ["no_download", "no_exec"])
def test_an_import_that_was_not_downloaded(project, tmp_path, option):
    write(tmp_path / "web", {"t.csv": TREES, "d/u.csv": GROWN})
    with Dvc() as dvc:
        for name in ("t.csv", "d"):
            dvc.imp_url(str(tmp_path / "web" / name), **{option: True})
    project.commit(tag="v1")
    assert not project.diff().changed
    [error] = node(project.diff("v0", "v1", fetch=True)).diagnostics
    assert error.message == "The import was not downloaded. `dvc update t.csv` does that"
    project.binoc("release", "v2", "--dry-run")
    if option == "no_download":
        with Dvc() as dvc:
            dvc.update(["t.csv.dvc", "d.dvc"])
        assert not project.diff().changed


def test_files_that_a_versioned_remote_knows_without_an_md5(project):
    def pointer(version, text):
        md5 = hashlib.md5(text.encode()).hexdigest()
        files = [
            {"relpath": "t.csv", "md5": md5},
            {"relpath": "u.csv", "size": 9, "cloud": {"s": {"etag": "e", "version_id": version}}},
        ]
        return {
            "d.dvc": json.dumps({"outs": [{"path": "d", "hash": "md5", "files": files}]}),
            f".dvc/cache/files/md5/{md5[:2]}/{md5[2:]}": text,
        }

    for tag, version, text in (("v1", "1", TREES), ("v2", "1", EDITED), ("v3", "2", EDITED)):
        project.commit(pointer(version, text), tag)
    assert not project.diff().changed
    assert summaries(project.diff("v1", "v2")) == {"d/t.csv": "1 cell changed"}
    changeset = project.diff("v2", "v3", fetch=True)
    assert summaries(changeset) == {"d/u.csv": "Could not be compared; content unavailable"}
    assert "has no md5" in changeset.diagnostics[0].message


def test_numbers_in_folder_names_are_spelled_as_dvc_spells_them(project):
    stages = """
    stages:
      each:
        foreach: [0.10, "0.20", 1e-3, 0x10, 007, True, "${rate}"]
        do: {wdir: "r${item}", cmd: echo 1 > o.txt, outs: [o.txt]}
    """
    folders = ["r0.1", "r0.20", "r0.001", "r16", "r7", "rtrue", "r2.5"]
    project.commit({"dvc.yaml": stages, "params.yaml": "rate: 2.50\n"})
    project.commit({f"{folder}/stays": "" for folder in folders}, "v1")
    with Dvc() as dvc:
        dvc.reproduce()
    project.commit()
    assert set(summaries(project.diff("v1", "HEAD"))) == {f"{name}/o.txt" for name in folders}


def test_a_cache_that_is_a_named_remote(project):
    with Dvc() as dvc, dvc.config.edit() as config:
        config["remote"]["shelf"] = {"url": "../shelf"}
        config["cache"]["local"] = "shelf"
    add(project, {"t.csv": TREES}, "t.csv", "v1")
    add(project, {"t.csv": EDITED}, "t.csv", "v2")
    assert not (project.path / ".dvc/cache/files").exists()
    assert summaries(project.diff("v1", "v2")) == {"t.csv": "1 cell changed"}


def test_experiments_and_the_workspace_are_revisions(project):
    def entries(program, *names):
        found = json.loads(project.run(program, "diff", "--json", "--show-hash", *names).stdout)
        return {k: [(e["path"], e["hash"]) for e in some] for k, some in found.items()}

    stages = "stages: {s: {cmd: 'echo ${n} > o.txt', outs: [o.txt]}}"
    project.commit({"dvc.yaml": stages, "params.yaml": "n: 1\n"}, "v1")
    project.run("dvc", "exp", "run", "--name", "trial")
    project.write({"o.txt": "2\n"})
    for names in (("v0", "trial"), ("trial", "workspace")):
        assert entries("dvc-binoc", *names) == entries("dvc", *names) != {}
    [(_, forward)] = entries("dvc-binoc", "trial", "workspace")["modified"]
    [(_, backward)] = entries("dvc-binoc", "workspace", "trial")["modified"]
    assert backward == {"old": forward["new"], "new": forward["old"]}

    project.git("update-ref", f"refs/exps/00/{'0' * 38}/trial", "v0")
    assert entries("dvc-binoc", "v1", "trial")["added"]
    project.commit()
    assert "Several experiments" in project.run("dvc-binoc", "diff", "trial", status=2).stderr
