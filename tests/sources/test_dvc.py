"""Against the real dvc, with a folder as its remote."""

import hashlib
import json
import shutil
import sys

import pytest
from dvc.repo import Repo as Dvc
from support import EDITED, GROWN, TREES, Repo, node, summaries

from binoc_vcs import BinocError

OTHER = "k,v\na,1\nb,2\n"
CHANGES = {
    "d/gone.txt": "File removed (1 line)",
    "d/moved.csv": "Moved from d/other.csv",
    "d/sub/t.csv": "1 row added (5 → 6)",
    "no": "1 cell changed",
}


def add(repo, files, *targets, tag=None):
    repo.write(files)
    with Dvc(repo.path) as dvc:
        dvc.add([str(repo.path / target) for target in targets])
    repo.commit(tag=tag)


@pytest.fixture
def project(empty, tmp_path):
    """`no` is a table whose name YAML would read as false."""
    with Dvc.init(empty.path) as dvc, dvc.config.edit() as config:
        config["remote"]["store"] = {"url": str(tmp_path / "store")}
        config["core"]["remote"] = "store"
    files = {
        "no": TREES,
        "d/sub/t.csv": TREES,
        "d/other.csv": OTHER,
        "d/gone.txt": "x\n",
        "d/same.txt": "s\n",
    }
    add(empty, files, "no", "d", tag="v1")
    files = {
        "no": EDITED,
        "d/sub/t.csv": GROWN,
        "d/other.csv": None,
        "d/moved.csv": OTHER,
        "d/gone.txt": None,
    }
    add(empty, files, "no", "d", tag="v2")
    return empty


def pushed_clone(project):
    with Dvc(project.path) as dvc:
        dvc.push(all_tags=True)
    return project.clone("clone")


def cached(repo):
    return [path for path in (repo.path / ".dvc/cache").rglob("*") if path.is_file()]


def without_binoc(entries):
    return {
        state: [{k: v for k, v in e.items() if k != "binoc"} for e in some]
        for state, some in entries.items()
    }


def test_data_appears_under_its_own_paths_without_importing_dvc(project):
    project.commit({"notes.txt": "n\n"})
    assert summaries(project.diff("v1", "HEAD")) == CHANGES | {"notes.txt": "New file (1 line)"}
    assert list(summaries(project.diff("v1", "v2", paths=["d/sub"]))) == ["d/sub/t.csv"]
    imports = project.run("git", "binoc-diff", "v1", "v2", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "binoc_vcs" in imports
    assert " dvc" not in imports


def test_the_workspace_is_read_as_it_is_and_the_index_from_the_cache(project):
    assert not project.diff().changed
    project.write(
        {
            "d/new.txt": "n\n",
            "d/skip.tmp": "x",
            "no": EDITED + "6,oak,30\n",
            ".dvcignore": "*.tmp\n",
        }
    )
    assert summaries(project.diff()) == {
        "d/new.txt": "New file (1 line)",
        "no": "1 row added (5 → 6)",
    }
    assert not project.diff(staged=True).changed
    assert "uncommitted data changes" in project.error("release", "v3")


def test_changes_of_bookkeeping_are_no_data_change(project):
    project.commit({"git.csv": TREES}, "v3")
    project.git("rm", "-q", "--cached", "git.csv")
    pointer = project.path / "no.dvc"
    add(project, {"no.dvc": pointer.read_text() + "  desc: Trees\n"}, "git.csv")
    assert not project.diff("v3", "HEAD").changed


def test_an_old_pointer_and_cache_layout_and_their_migration(project):
    data = TREES.replace("\n", "\r\n").encode()
    md5 = hashlib.md5(TREES.encode()).hexdigest()
    old = {
        "old.csv.dvc": f"outs:\n- md5: {md5}\n  path: old.csv\n",
        f".dvc/cache/{md5[:2]}/{md5[2:]}": data,
    }
    project.commit(old, "v3")
    project.write({"old.csv": data})
    assert not project.diff().changed
    project.run("dvc", "cache", "migrate", "--dvc-files")
    project.commit()
    assert "hash: md5" in (project.path / "old.csv.dvc").read_text()
    assert not project.diff("v3", "HEAD").changed


def test_pipelines(project):
    stages = """
    stages:
      each:
        foreach: {a: {place: left}, b: {place: right}}
        do:
          wdir: ${item.place}
          cmd: cp ../in.csv ${key}.csv
          deps: [../in.csv]
          outs: ["${key}.csv"]
      plain:
        wdir: ${folder}
        cmd: cp ../in.csv ../m.csv
        deps: [../in.csv]
        metrics: [../m.csv: {cache: false}]
    """
    project.write(
        {
            "p/dvc.yaml": stages,
            "p/params.yaml": "folder: left\n",
            "p/left/.keep": "",
            "p/right/.keep": "",
        }
    )
    for tag, text in (("v3", TREES), ("v4", GROWN)):
        project.write({"p/in.csv": text})
        project.run("dvc", "repro", "p/dvc.yaml")
        project.commit(tag=tag)
    names = ("p/in.csv", "p/left/a.csv", "p/m.csv", "p/right/b.csv")
    assert summaries(project.diff("v3", "v4")) == dict.fromkeys(names, "1 row added (5 → 6)")
    project.commit({"p/dvc.yaml": None, "p/dvc.lock": None})
    project.binoc("install", "--driver")
    assert "p/right/b.csv" in project.git("diff", "v3", "v4", "--", "p/dvc.lock")


def test_a_subfolder_project_with_its_own_cache_and_a_list_of_files(empty, tmp_path):
    (empty.path / "sub").mkdir()
    with Dvc.init(empty.path / "sub", subdir=True) as dvc, dvc.config.edit() as config:
        config["cache"]["dir"] = str(tmp_path / "elsewhere")
    for tag, text in (("v1", TREES), ("v2", GROWN)):
        empty.write({"sub/d/t.csv": text})
        empty.run("dvc", "add", "d", cwd="sub")
        empty.commit(tag=tag)
    assert summaries(empty.diff("v1", "v2")) == {"sub/d/t.csv": "1 row added (5 → 6)"}
    entries = json.loads(empty.run("dvc-binoc", "diff", "v1", "v2", "--json", cwd="sub").stdout)
    assert [entry["path"] for entry in entries["modified"]] == ["d/", "d/t.csv"]
    md5 = hashlib.md5(GROWN.encode()).hexdigest()
    empty.commit(
        {
            "sub/d.dvc": (
                f"outs:\n- path: d\n  hash: md5\n  files:\n  - relpath: t.csv\n    md5: {md5}\n"
            )
        }
    )
    assert not empty.diff("v2", "HEAD").changed


def test_missing_data_is_unavailable_until_just_the_difference_is_fetched(project, monkeypatch):
    clone = pushed_clone(project)
    assert not clone.diff().changed
    changeset = clone.diff("v1", "v2")
    assert summaries(changeset) == {
        "d": "Changed (4 files, 80 bytes → 3 files, 87 bytes); content unavailable",
        "no": "Changed (64 bytes); content unavailable",
    }
    assert "dvc fetch no" in node(changeset, "no").diagnostics[0].message
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "dvc.repo", None)
        with pytest.raises(BinocError, match="`dvc` extra"):
            clone.diff("v1", "v2", fetch=True)
    assert clone.json("diff", "v1", "v2", "--fetch")
    assert summaries(clone.diff("v1", "v2")) == CHANGES
    assert len(cached(clone)) == 6  # two manifests, three versions of the trees, the removed file
    assert not (clone.path / "d").exists()


def test_a_corrupt_remote_object_is_not_trusted(project, tmp_path):
    clone = pushed_clone(project)
    md5 = hashlib.md5(EDITED.encode()).hexdigest()
    stored = tmp_path / "store/files/md5" / md5[:2] / md5[2:]
    stored.unlink()
    stored.write_text("id\n")
    stored.chmod(0o444)
    found = node(clone.diff("v1", "v2", fetch=True), "no")
    assert "binoc.content-unavailable" in found.tags
    assert "does not match" in found.diagnostics[0].message


def test_an_import_is_fetched_from_its_source(project, tmp_path):
    user = pushed_clone(project)
    for tag, revision in (("i1", "v1"), ("i2", "v2")):
        user.run("dvc", "import", "--force", project.path, "no", "-o", "got.csv", "--rev", revision)
        user.commit(tag=tag)
    shutil.rmtree(user.path / ".dvc/cache")
    assert summaries(user.diff("i1", "i2", fetch=True)) == {"got.csv": "1 cell changed"}


def test_a_bad_pointer_spoils_only_its_own_entry(project):
    project.commit({"d.dvc": "outs: [\n"})
    assert summaries(project.diff("v1", "HEAD")) == {
        "d": "Could not be compared; content unavailable",
        "no": "1 cell changed",
    }


def test_history_keeps_values_out_of_git_and_outlives_the_data(project):
    project.binoc("record", "--all")
    before = project.binoc("changelog")
    assert "1 cell changed" in before
    assert "cedar" not in before + project.git("log", "-p", "refs/notes/binoc")
    project.commit({".binoc.yaml": "history: {values: always}"})
    assert "cedar" in project.binoc("changelog")
    shutil.rmtree(project.path / ".dvc/cache")
    after = project.binoc("changelog")
    assert "1 cell changed" in after
    assert "From a stored note" in after
    project.git("tag", "-d", "v2")
    assert "--allow-incomplete" in project.error("release", "v3")
    project.binoc("release", "v3", "--allow-incomplete")
    assert "Incomplete" in (project.path / "CHANGELOG.md").read_text("utf-8")


@pytest.mark.parametrize(
    "arguments",
    [("v1", "v2"), ("v1",), ("v1", "v2", "--targets", "d/sub/t.csv", "no.dvc"), ("v2", "v2")],
)
def test_our_entries_are_those_of_dvc_diff(project, arguments):
    project.write({"d/fresh.txt": "f\n"})
    theirs, ours = (
        json.loads(project.run(program, "diff", "--json", "--show-hash", *arguments).stdout)
        for program in ("dvc", "dvc-binoc")
    )
    assert without_binoc(ours) == theirs


def test_enrich_and_the_other_layouts(project):
    project.write({"no": GROWN + "7,yew,9\n"})
    listed = project.run("dvc", "diff", "v1", "--json", "--show-hash").stdout
    enriched = json.loads(project.run("dvc-binoc", "enrich", stdin=listed).stdout)
    assert without_binoc(enriched) == json.loads(listed)
    said = {entry["path"]: entry["binoc"]["summary"] for entry in enriched["modified"]}
    assert said == {
        "d/": "3 entries changed",
        "d/sub/t.csv": "1 row added (5 → 6)",
        "no": "2 rows added (5 → 7)",
    }
    assert (
        "| modified | no | 1 cell changed |"
        in project.run("dvc-binoc", "diff", "v1", "v2", "--md").stdout
    )
    assert (
        "files summary: 1 deleted, 2 modified, 1 renamed"
        in project.run("dvc-binoc", "diff", "v1", "v2").stdout
    )
    assert (
        "--show-hash"
        in project.run("dvc-binoc", "enrich", stdin='{"added": [{"path": "x"}]}', status=2).stderr
    )


def test_git_diff_and_drafts_show_what_a_pointer_stands_for(project):
    project.binoc("install")
    assert "1 row added" in project.git("diff", "v1", "v2")
    assert "1 row added" in project.git("difftool", "-y", "-t", "binoc", "--dir-diff", "v1", "v2")
    project.write({"no": EDITED + "6,oak,30\n"})
    project.run("dvc", "add", "no")
    project.write({"no": "not yet added"})
    assert "**no**: 1 row added" in project.run("git", "commit", "-am", "oak").stderr


def test_data_that_was_not_checked_out_is_not_removed_but_deleted_data_is(project, tmp_path):
    clone = pushed_clone(project)
    clone.diff("v1", "v2", fetch=True)
    project.git("worktree", "add", "-q", "../linked")
    assert not clone.diff().changed
    assert not Repo(tmp_path / "linked").diff().changed
    project.write({"no": None})
    assert summaries(project.diff()) == {"no": "Table removed (3 columns, 5 rows)"}


def test_a_damaged_object_or_a_link_out_of_the_project_is_unavailable(project, tmp_path):
    (project.path / "d").rename(tmp_path / "moved")
    (project.path / "d").symlink_to(tmp_path / "moved")
    assert "binoc.content-unavailable" in node(project.diff(), "d").tags
    md5 = hashlib.md5(EDITED.encode()).hexdigest()
    project.write({f".dvc/cache/files/md5/{md5[:2]}/{md5[2:]}": None})
    project.write({f".dvc/cache/files/md5/{md5[:2]}/{md5[2:]}": ""})
    assert "is damaged" in node(project.diff("v1", "v2"), "no").diagnostics[0].message


def test_a_pointer_counts_before_git_tracks_it(project):
    project.write({"new.csv": "a,b\n1,x\n"})
    project.run("dvc", "add", "new.csv")
    assert summaries(project.diff()) == {"new.csv": "New table (2 columns, 1 row)"}


def test_naming_a_pointer_means_its_data(project):
    assert list(summaries(project.diff("v1", "v2", paths=["no.dvc"]))) == ["no"]
    assert "1 row added" in project.binoc("changelog", "--", "d.dvc")


def test_a_deletion_is_disclosed_as_a_guess_and_a_stale_link_is_none(project):
    project.write({"no": None, "d/same.txt": None})
    [warning] = project.diff().diagnostics
    assert "taken as deleted: d/same.txt and no." in warning.message
    assert "dvc checkout" in project.error("release", "v3")
    for name in ("no", "d/same.txt"):
        (project.path / name).symlink_to(project.path / "former-cache")
    assert not project.diff().changed


def test_half_of_a_move_from_git_is_not_called_new_or_removed(project):
    project.binoc("install", "--driver", "--difftool")
    project.commit({"g/t.csv": TREES + "9,x,1\n"}, "v3")
    project.git("rm", "-rq", "--cached", "g")
    add(project, {}, "g", tag="v4")
    listed = project.run("dvc", "diff", "v3", "v4", "--json", "--show-hash").stdout
    for text in (
        project.git("diff", "v3", "v4"),
        project.git("difftool", "-y", "-t", "binoc", "v3", "v4"),
        project.run("dvc-binoc", "enrich", stdin=listed).stdout,
    ):
        assert text.count("between git and DVC") == 2
        assert "New " not in text
    assert "New table" in project.git("diff", "v2", "v3")
