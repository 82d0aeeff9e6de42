import subprocess
import sys
import time

from history_support import note
from support import EDITED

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
