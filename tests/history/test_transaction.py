"""A release beside the user's hooks, keys and other work."""

import errno
import os
import shutil
import subprocess

import pytest
from history_support import hook, note, state
from support import GROWN, Repo

from binoc_vcs import BinocError, atomic
from binoc_vcs.comparison.project import Project
from binoc_vcs.git import hooks, refs
from binoc_vcs.workflows import release as workflow

PROSE = "# Changelog\n\nBy hand.\n\n## 0.1\n\nOld.\n"
KILL_THE_RELEASE = "kill -9 0"  # the whole process group, which is the release's own


@pytest.fixture
def ready(repo):
    repo.commit({"data/t.csv": GROWN, "CHANGELOG.md": PROSE})
    return repo


def release(repo, tag="v3", **options):
    return workflow.release(Project.find(repo.path), tag, **options)


def killed(repo, hook_name, condition="true"):
    hook(repo, hook_name, f"{condition} && {KILL_THE_RELEASE}; exit 0")
    done = subprocess.run(["git-binoc", "release", "v3"], cwd=repo.path, start_new_session=True)
    assert done.returncode == -9
    (repo.path / ".git/hooks" / hook_name).unlink()


def changelog(repo):
    return (repo.path / "CHANGELOG.md").read_text("utf-8")


def assert_released(repo, status=""):
    assert repo.git("describe", "--exact-match") == "v3\n"
    assert repo.git("show", "v3:CHANGELOG.md").count("## [v3]") == 1
    assert "1 row added" in note(repo)[0]
    assert repo.git("status", "--short") == status


@pytest.mark.parametrize("version", [(2, 31), (2, 36)])
def test_the_users_hooks_run_as_for_a_commit_of_the_changelog(ready, monkeypatch, version):
    monkeypatch.setattr(
        hooks, "_git_version", lambda _, real=hooks._git_version: min(version, real(_))
    )
    ready.write({"README": "staged\n"})
    ready.git("add", "README")
    hook(ready, "pre-commit", "(git diff --cached --name-only; git branch --show) >>.git/ran")
    hook(ready, "prepare-commit-msg", 'echo "$2" >>.git/ran')
    hook(ready, "commit-msg", 'printf "\\n\\nChange-Id: 7\\n" >>"$1"')
    hook(ready, "post-commit", "git log -1 --format=%s >>.git/ran; exit 1")
    release(ready)
    assert (ready.path / ".git/ran").read_text() == "CHANGELOG.md\nmain\nmessage\nRelease v3\n"
    assert ready.git("log", "-1", "--format=%B") == "Release v3\n\nChange-Id: 7\n\n"
    assert_released(ready, "M  README\n")


def test_a_hook_may_add_prose_and_older_blocks_but_no_data(ready):
    before = state(ready)[:2]
    hook(ready, "pre-commit", "echo 7,yew,9 >>data/t.csv; git add data")
    with pytest.raises(BinocError, match="A hook put changes to the data"):
        release(ready)
    assert (state(ready)[:2], changelog(ready)) == (before, PROSE)
    ready.git("checkout", "data")
    hook(ready, "pre-commit", "echo 3 >VERSION; git binoc changelog --releases --write; git add .")
    release(ready)
    assert_released(ready)
    assert ("## [v1]" in changelog(ready), ready.git("show", "v3:VERSION")) == (True, "3\n")


def test_a_failed_release_takes_out_its_block_and_keeps_what_was_written_meanwhile(ready):
    hook(ready, "pre-commit", "echo Later. >>CHANGELOG.md; echo Not today; exit 1")
    with pytest.raises(BinocError, match=r"pre-commit hook failed\.\nNot today"):
        release(ready)
    assert changelog(ready) == PROSE + "Later.\n"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
@pytest.mark.parametrize("setting", ["tag.gpgSign", "tag.forceSignAnnotated"])
def test_the_commit_and_the_tag_are_signed_as_configured(ready, tmp_path, setting):
    key = tmp_path / "key"
    ready.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    (tmp_path / "signers").write_text(f"test@example.org {key.with_suffix('.pub').read_text()}")
    for name, value in {
        "gpg.format": "ssh",
        "gpg.ssh.allowedSignersFile": tmp_path / "signers",
        "user.signingKey": tmp_path / "no-such-key",
        "commit.gpgSign": "true",
        setting: "true",
    }.items():
        ready.git("config", name, value)
    before = state(ready)
    with pytest.raises(BinocError):
        release(ready)
    assert state(ready) == before
    ready.git("config", "user.signingKey", key)
    release(ready)
    ready.git("verify-commit", "HEAD")
    ready.git("verify-tag", "v3")


def test_a_linked_worktree_with_a_detached_head_and_sha256(tmp_path):
    main = Repo.create(tmp_path / "main", "--object-format=sha256")
    main.commit({"t.csv": GROWN.removesuffix("6,oak,30\n")}, "v2")
    main.commit({"t.csv": GROWN})
    main.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    release(Repo(tmp_path / "linked"))
    assert_released(Repo(tmp_path / "linked"))
    assert main.git("rev-parse", "main") == main.git("rev-parse", "v3^")
    main.git("fsck", "--strict")


def test_a_repository_with_reftables(ready):
    if subprocess.run(
        ["git", "refs", "migrate", "--ref-format=reftable"], cwd=ready.path
    ).returncode:
        pytest.skip("this git has no reftables")
    release(ready)
    assert_released(ready)


def test_a_commit_made_during_the_comparison_is_a_refusal(ready):
    def commit_first(function, tasks):
        if (ready.path / "data/t.csv").exists():
            ready.commit({"data/t.csv": None}, message="Meanwhile")
        return map(function, tasks)

    with pytest.raises(BinocError, match="HEAD moved"):
        release(ready, executor=commit_first)
    assert ready.git("log", "-1", "--format=%s%d") == "Meanwhile (HEAD -> main)\n"
    assert (changelog(ready), ready.git("for-each-ref", "refs/notes")) == (PROSE, "")


def test_work_done_while_it_waits_for_a_lock_is_kept(ready, monkeypatch):
    def work(self):
        ready.write({"a.txt": "a\n", "b.txt": "b\n"})
        ready.git("add", "a.txt")
        ready.git("commit", "-m", "Meanwhile")
        ready.git("add", "b.txt")

    ready.write({".git/refs/notes/binoc.lock": ""})
    monkeypatch.setattr(refs.Retries, "pause", work)
    monkeypatch.setattr(refs, "PATIENCE", 0)
    with pytest.raises(BinocError, match="HEAD moved"):
        release(ready)
    assert ready.git("show", "--name-only", "--format=%s").split() == ["Meanwhile", "a.txt"]
    assert (ready.git("status", "--short"), ready.git("tag")) == ("A  b.txt\n", "v1\nv2\n")


def test_of_several_at_once_one_wins(ready):
    argv = ["git", "binoc", "release", "v3"]
    running = [subprocess.Popen(argv, cwd=ready.path, stderr=subprocess.PIPE) for _ in range(3)]
    said = [process.communicate()[1] for process in running]
    assert sorted(process.returncode for process in running) == [0, 2, 2]
    assert sum(b"The tag v3 exists" in text for text in said) == 2
    assert_released(ready)


@pytest.mark.parametrize("moment", ["prepared", "committed"])
def test_a_rerun_after_git_itself_was_killed_in_the_transaction(ready, moment):
    killed(ready, "reference-transaction", f"[ $1 = {moment} ] && grep -q refs/notes")
    assert "was interrupted" in ready.error("release", "v3", "--dry-run")
    done = ready.run("git", "binoc", "release", "v3")
    assert ("now finished" if moment == "committed" else "now undone") in done.stderr
    assert "1 row added" in done.stdout
    assert_released(ready)


def test_a_rerun_keeps_what_the_user_did_after_the_kill(ready):
    killed(ready, "pre-commit")
    half = changelog(ready)
    ready.write({"CHANGELOG.md": half.replace("1 row added", "An oak")})
    assert "already has a block" in ready.error("release", "v3")
    assert "An oak" in changelog(ready)

    ready.write({"CHANGELOG.md": PROSE})
    killed(ready, "pre-commit")
    ready.commit(tag="v3", message="Finished by hand")
    release(ready, "v4")
    assert changelog(ready).count("## [v") == 2


@pytest.mark.parametrize("writes", range(3))
def test_a_disk_that_fills_up_is_recovered_from(ready, monkeypatch, writes):
    """The disk takes so many writes and no more, so the undo fails too."""
    allowed, replace = iter(range(writes)), atomic._replace

    def write(path, data):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(path, data)

    before = state(ready)
    with monkeypatch.context() as patch, pytest.raises(BinocError, match="disk is full"):
        patch.setattr(atomic, "_replace", write)
        release(ready)
    assert state(ready)[:2] == before[:2]
    release(ready)
    assert_released(ready)
