import os

import pytest
from support import EDITED, GROWN, TREES, Repo, node, summaries

ONE_CELL = {"data/t.csv": "1 cell changed"}


@pytest.mark.parametrize(
    "names",
    [
        ("v1", "v2"),
        ("v1..v2",),
        ("v1..",),
        ("HEAD~", "@"),
        (":/Add the", "v2^{tree}"),
        ("v1",),
        ("v2^!",),
    ],
)
def test_any_revision(repo, names):
    assert summaries(repo.diff(*names)) == ONE_CELL


def test_two_blobs(repo):
    assert summaries(repo.diff("v1:data/t.csv", "v2:data/t.csv")) == {"t.csv": "1 cell changed"}


def test_three_dots_start_at_the_merge_base(repo):
    repo.git("checkout", "-qb", "side", "v1")
    repo.commit({"data/t.csv": GROWN})
    assert summaries(repo.diff("main...side")) == {"data/t.csv": "1 row added (5 → 6)"}


def test_staged_and_working_tree(repo):
    repo.write({"data/t.csv": EDITED + "6,oak,30\n", "untracked.csv": TREES})
    repo.git("add", "data")
    repo.write({"data/t.csv": EDITED + "6,oak,30\n7,yew,9\n", "README": None})
    index = (repo.path / ".git/index").read_bytes()
    assert summaries(repo.diff(staged=True)) == {"data/t.csv": "1 row added (5 → 6)"}
    assert summaries(repo.diff()) == {
        "data/t.csv": "2 rows added (5 → 7)",
        "README": "File removed (1 line)",
    }
    assert (repo.path / ".git/index").read_bytes() == index


def test_before_the_first_commit(empty):
    empty.write({"t.csv": TREES})
    empty.git("add", ".")
    assert summaries(empty.diff(staged=True)) == {"t.csv": "New table (3 columns, 5 rows)"}


def test_the_working_tree_is_read_through_clean_filters(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.write({"data/t.csv": (EDITED + "6,oak,30\n").replace("\n", "\r\n"), "README": "Trees\r\n"})
    objects = repo.git("count-objects")
    assert summaries(repo.diff()) == {"data/t.csv": "1 row added (5 → 6)"}
    assert repo.git("count-objects") == objects


def test_pathspecs_are_relative_to_a_subfolder(repo):
    repo.commit({"README": "More\n", "data/u.txt": "u\n"})

    def paths(*words):
        text = repo.binoc("diff", "--stat", "v1", *words, cwd="data")
        return [name for name in ("README", "data/t.csv", "data/u.txt") if name in text]

    assert paths() == ["README", "data/t.csv", "data/u.txt"]
    assert paths("--", ".") == ["data/t.csv", "data/u.txt"]
    assert paths("t.csv") == paths("--", "*.csv") == ["data/t.csv"]
    assert paths("--", ":/", ":!t.csv") == ["README", "data/u.txt"]
    assert "matches nothing" in repo.run("git", "binoc-diff", "v1", "--", "typo").stderr


def test_a_folder_is_not_called_new_or_whole_because_of_what_is_out_of_scope(repo):
    repo.commit({"data/u.txt": "u\n", "new/a.txt": "a\n", "new/b.log": "b\n"})
    found = summaries(repo.diff("v1", "HEAD", paths=["*.txt"]))
    assert ("data" in found, found["new"]) == (False, "New folder (1 file in scope)")


def test_bare_linked_and_sha256_repositories(repo, tmp_path):
    assert summaries(repo.clone("bare", "--bare").diff("v1", "v2")) == ONE_CELL
    repo.git("worktree", "add", "-q", "../linked", "v1")
    assert summaries(Repo(tmp_path / "linked").diff("v2")) == ONE_CELL
    wide = Repo.create(tmp_path / "wide", "--object-format=sha256")
    wide.commit({"data/t.csv": TREES})
    wide.commit({"data/t.csv": EDITED})
    assert summaries(wide.diff("HEAD~", "HEAD")) == ONE_CELL
    wide.binoc("record", "--all")
    assert "1 cell changed" in wide.git("notes", "--ref=binoc", "show")
    wide.git("fsck", "--strict")


def test_a_blobless_clone_fetches_only_when_asked(repo):
    clone = repo.clone("blobless", "--filter=blob:none")
    assert "binoc.content-unavailable" in node(clone.diff("v1", "v2"), "data/t.csv").tags
    clone.run("git", "binoc-diff", "v1", "v2", "--strict", status=2)
    assert summaries(clone.diff("v1", "v2", fetch=True)) == ONE_CELL


def test_an_unchanged_subtree_is_never_read(repo):
    repo.commit({"big/a.csv": TREES}, "v3")
    repo.commit({"data/t.csv": GROWN})
    tree = repo.git("rev-parse", "HEAD:big").strip()
    (repo.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    changeset = repo.diff("v3", "HEAD")
    assert (list(summaries(changeset)), changeset.complete) == (["data/t.csv"], True)


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks, modes and byte names")
def test_symlinks_submodules_modes_and_names_are_what_they_are(repo):
    (repo.path / "link.csv").symlink_to("nowhere")
    (repo.path / "README").chmod(0o755)
    repo.write({"caf\udce9.txt": "x\n"})
    repo.git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},sub")
    expected = {
        "README": "Made executable",
        "caf\\xe9.txt": "New file (1 line)",
        "link.csv": "New symlink (to 'nowhere')",
        "sub": "New submodule (to commit 1111111111)",
    }
    assert summaries(repo.diff(staged=True)) == expected
    assert "caf\\xe9.txt" in [c["path"] for c in repo.json("diff", LC_ALL="C")["root"]["children"]]
