import subprocess
import sys
import time

import pytest
from history_support import note
from support import EDITED, Repo

from binoc_vcs import BinocError
from binoc_vcs.comparison.project import Project
from binoc_vcs.git import notes, refs

HEAD = "# Changelog\r\n\r\nBy hand,  caf\udce9. \r\n\r\n## [Unreleased]\r\n\r\nSoon.\r\n\r\n"


def grow(repo, commits):
    for n in range(commits):
        repo.commit({"data/t.csv": EDITED + "".join(f"{10 + k},t{k},1\n" for k in range(n + 1))})


def test_eight_writers_lose_nothing(repo):
    grow(repo, 14)
    commits = repo.git("rev-list", "HEAD").split()
    argvs = [("record", f"{commits[n + 1]}~..{commits[n]}") for n in range(0, 14, 2)]
    argvs.append(("diff", "-q", "--note", "v1", "HEAD"))
    writers = [subprocess.Popen(["git", "binoc", *argv], cwd=repo.path) for argv in argvs]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert [len(note(repo, commit)) for commit in commits[:14]] == [2] + [1] * 13
    repo.git("fsck", "--strict")


def test_a_kill_at_any_moment_loses_nothing(repo):
    repo.binoc("record", "--all")
    script = (
        "import itertools, sys\n"
        "from binoc_vcs.git import notes, objects, repository\n"
        "store = objects.Objects(repository.Repository.find())\n"
        "for n in itertools.count():\n"
        "    notes.add(store, {sys.argv[1]: [b'%s %d' % (sys.argv[2].encode(), n)]})\n"
        "    print(sys.argv[2], n, flush=True)\n"
    )
    kept, head = note(repo), repo.git("rev-parse", "HEAD").strip()
    for turn in range(4):
        argv = [sys.executable, "-c", script, head, str(turn)]
        with subprocess.Popen(argv, cwd=repo.path, stdout=subprocess.PIPE, text=True) as writer:
            kept.append(writer.stdout.readline().strip())
            time.sleep(0.007 * turn)
            writer.kill()
        assert set(kept) <= set(note(repo))


def test_notes_need_no_identity(repo, monkeypatch):
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.delenv(f"GIT_{name}")
    repo.git("config", "user.useConfigOnly", "true")
    repo.binoc("record")
    assert len(note(repo)) == 1


def test_a_split_index_outlives_a_note(repo):
    """git expires old shared indexes whenever it writes another index of the same repository."""
    repo.git("config", "core.splitIndex", "true")
    repo.git("config", "splitIndex.sharedIndexExpire", "now")
    repo.write({"README": "staged\n"})
    repo.git("add", "README")
    indexes = {path: path.read_bytes() for path in repo.path.glob(".git/*index*")}
    repo.binoc("record")
    assert {path: path.read_bytes() for path in repo.path.glob(".git/*index*")} == indexes
    assert repo.git("status", "--short") == "M  README\n"


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_notes_at_any_fan_out_and_other_files_are_kept(tmp_path, hashing):
    repo = Repo.create(tmp_path / "repo", f"--object-format={hashing}")
    grow(repo, 4)
    flat, deep, twice, untouched = commits = repo.git("rev-list", "HEAD").split()
    files = {
        flat: "flat",
        f"{deep[:2]}/{deep[2:4]}/{deep[4:]}": "deep",
        twice: "one",
        f"{twice[:2]}/{twice[2:]}": "two",
        f"{untouched[:2]}/{untouched[2:4]}/{untouched[4:]}": "untouched",
        "README": "no note",
    }
    repo.git("checkout", "-q", "--orphan", "notes")
    repo.git("rm", "-qrf", ".")
    repo.commit({path: f"{text}\n" for path, text in files.items()})
    repo.git("update-ref", notes.REF, "HEAD")
    notes.add(Project.find(repo.path).objects, dict.fromkeys(commits[:3], (b"new",)))
    assert [sorted(note(repo, commit)) for commit in commits] == [
        ["flat", "new"],
        ["deep", "new"],
        ["new", "one", "two"],
        ["untouched"],
    ]
    assert len(repo.git("ls-tree", "-r", notes.REF).splitlines()) == 5
    assert repo.git("show", f"{notes.REF}:README") == "no note\n"
    repo.git("fsck", "--strict")


def test_the_first_note_of_a_sha256_repository(tmp_path):
    repo = Repo.create(tmp_path / "repo", "--object-format=sha256")
    grow(repo, 2)
    repo.binoc("record", "--all")
    assert "1 row added" in note(repo)[0]
    repo.git("fsck", "--strict")


def test_a_lock_that_was_left_over_is_named(repo, monkeypatch):
    monkeypatch.setattr(refs, "PATIENCE", 0.2)
    repo.write({f".git/{notes.REF}.lock": ""})
    with pytest.raises(BinocError, match=r"binoc\.lock"):
        notes.add(Project.find(repo.path).objects, {repo.git("rev-parse", "v1").strip(): [b"x"]})
