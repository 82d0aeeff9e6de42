"""The working tree under the settings that change how git reads it."""

import os
import time

import pytest
from support import EDITED, GROWN, TREES, Repo, summaries

ONE_ROW = {"t.csv": "1 row added (5 → 6)"}
CRLF = GROWN.replace("\n", "\r\n")


def test_an_edit_of_the_same_size_in_the_second_of_the_commit(empty):
    """git calls the entry racily clean: only the index's own time says to read the file."""
    moment = (time.time() - 100,) * 2
    empty.git("config", "core.trustctime", "false")
    empty.write({".gitattributes": "* text=auto\n", "t.csv": TREES})
    os.utime(empty.path / "t.csv", moment)
    empty.commit()
    empty.write({"t.csv": EDITED})
    for name in ("t.csv", ".git/index"):
        os.utime(empty.path / name, moment)
    assert summaries(empty.diff()) == {"t.csv": "1 cell changed"}


@pytest.mark.parametrize("folder", ["repo", "a:b", 'a "b"'])
def test_line_endings_are_converted_whatever_safecrlf_and_the_path(tmp_path, folder):
    repo = Repo.create(tmp_path / folder)
    repo.commit({"t.csv": TREES})
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "core.safecrlf", "true")
    repo.write({"t.csv": CRLF.replace("\r", "", 1)})
    assert summaries(repo.diff()) == ONE_ROW
    repo.write({"t.csv": TREES.replace("\n", "\r\n")})
    assert not repo.diff().changed


def test_a_file_that_was_committed_with_crlf_keeps_it(empty):
    empty.commit({"t.csv": TREES.replace("\n", "\r\n")})
    empty.write({".gitattributes": "* text=auto\n", "t.csv": CRLF})
    assert summaries(empty.diff()) == ONE_ROW


@pytest.mark.parametrize("kind", ["--bare", "--no-bare"])
def test_a_work_tree_apart_from_its_repository(empty, tmp_path, kind):
    empty.commit({"t.csv": TREES, ".gitattributes": "* text=auto\n"})
    store = empty.clone("store", kind).path
    apart = Repo(tmp_path / "apart")
    apart.write({"sub/x": ""})
    env = {"GIT_DIR": str(store if kind == "--bare" else store / ".git")}
    env["GIT_WORK_TREE"] = str(apart.path)
    apart.git("reset", "--hard", **env)
    apart.write({"t.csv": CRLF})
    assert "1 row added" in apart.binoc("diff", cwd="sub", **env)


def test_a_link_that_is_checked_out_as_a_file(empty):
    (empty.path / "link").symlink_to("t.csv")
    empty.commit()
    clone = empty.clone("clone", "-c", "core.symlinks=false")
    assert not (clone.path / "link").is_symlink()
    os.utime(clone.path / "link", (1, 1))
    assert not clone.diff().changed
    clone.write({"link": "other.csv"})
    assert summaries(clone.diff()) == {"link": "Symlink now points to 'other.csv', not 't.csv'"}


def test_reading_leaves_a_split_index_alone_and_runs_no_hook(empty):
    empty.git("config", "core.splitIndex", "true")
    empty.git("config", "filter.same.smudge", "cat")
    empty.commit({"t.csv": TREES, ".gitattributes": "* text=auto filter=same\n"})
    empty.write({"t.csv": EDITED})
    empty.git("add", ".")
    empty.write({"t.csv": CRLF, ".git/hooks/post-index-change": "#!/bin/sh\ntouch .git/index-hook"})
    (empty.path / ".git/hooks/post-index-change").chmod(0o755)
    for shared in empty.path.glob(".git/sharedindex.*"):
        os.utime(shared, (1, 1))

    def state():
        return {path: path.read_bytes() for path in empty.path.glob(".git/*index*")}

    before = state()
    assert len(before) > 1
    assert summaries(empty.diff()) == ONE_ROW
    for command in ("diff --staged", "check", "draft", "changelog", "extract HEAD t.csv", "init"):
        empty.binoc(*command.split())
    assert state() == before
