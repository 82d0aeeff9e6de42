"""`release` and `record` are stopped at each of their git calls in turn, and lose nothing.

The seed decides what the user has in the repository, and how each call fails.
"""

import contextlib
import itertools
import multiprocessing
import os
import random
import shutil
import signal
import subprocess

import pytest
from history_support import note, state
from support import GROWN, Repo

from binoc_vcs.cli.main import expected_errors
from binoc_vcs.comparison.project import Project
from binoc_vcs.workflows import record, release

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
SEED = int(os.environ.get("INTERRUPTION_SEED", 1))
COMMANDS = {
    "release": lambda repo: release.release(Project.find(repo.path), "v3"),
    "record": lambda repo: record.record(Project.find(repo.path), whole=True),
}
RAN_TO_THE_END, INTERRUPTED = 10, 11


def set_to_work(repo, chance):
    """Staged, unstaged and untracked work, in a repository of some shape."""
    repo.commit({"data/t.csv": GROWN} | chance.choice([{}, {"CHANGELOG.md": "Mine.\n"}]))
    if chance.random() < 0.5:
        record.record(Project.find(repo.path), "v1")
    if chance.random() < 0.5:
        repo.git("pack-refs", "--all")
    repo.git("config", "core.splitIndex", "true")
    repo.git("config", "splitIndex.sharedIndexExpire", "now")
    repo.write({"README": "staged\n", "new.md": "staged\n"})
    repo.git("add", "-A")
    repo.write({"README": "staged, then edited\n", "untracked.md": "untracked\n"})
    shutil.rmtree(repo.path / ".git/hooks")  # only so that copies are quick


def interrupted(command, repo, call, how, chance):
    """Run a command in a process of its own. False if it made fewer git calls than `call`."""
    # Some failures come after git has done its work.
    failure = chance.choice(["exit 1", "exit 128", "kill -9 $$", '"$@" >/dev/null; exit 128'])
    calls, start = itertools.count(), subprocess.Popen

    def spawn(argv, **options):
        if next(calls) == call:
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            streaming = "cat-file" in argv  # it would wait for input, having answered nobody
            argv = ["sh", "-c", "exit 128" if streaming else failure, "sh", *argv]
        return start(argv, **options)

    def run():
        subprocess.Popen = spawn
        with contextlib.suppress(*expected_errors()):
            COMMANDS[command](repo)
        os._exit(INTERRUPTED if next(calls) > call else RAN_TO_THE_END)

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    assert process.exitcode in (RAN_TO_THE_END, INTERRUPTED, -signal.SIGKILL), (call, failure)
    return process.exitcode != RAN_TO_THE_END


def users_work(repo):
    """All that neither command may change. A release adds a commit, and writes the changelog."""
    refs, index, files = state(repo)
    history = repo.git("log", "--format=%H", "--invert-grep", "--grep=^Release v3$", "main")
    ours = ("HEAD", "refs/heads/main", "refs/tags/v3", "refs/notes/binoc", "CHANGELOG.md")
    lines = [line for line in (refs + index).splitlines() if not line.endswith(ours)]
    prose = files.pop("CHANGELOG.md", b"").startswith(b"Mine.\n")
    return history, lines, files, prose, list(repo.path.glob(".git/**/*.lock"))


def outcome(repo):
    """What the commands leave, without the ids that depend on the time."""
    commits = repo.git("rev-list", "HEAD").split()
    noted = repo.git("notes", "--ref=binoc", "list").split()[1::2]
    texts = [
        line.replace(commits[0], "").replace(commits[0][:10], "")
        for c in commits
        if c in noted
        for line in note(repo, c)
    ]
    return repo.git("log", "--format=%s%d%T"), repo.git("tag", "-n9"), state(repo)[1:], texts


@pytest.mark.parametrize("how", ["fail", "kill"])
@pytest.mark.parametrize("command", COMMANDS)
def test_an_interruption_at_any_git_call_loses_nothing(repo, tmp_path, command, how):
    chance = random.Random(f"{SEED} {command} {how}")
    set_to_work(repo, chance)

    def copy(name):
        return Repo(shutil.copytree(repo.path, tmp_path / str(name)))

    whole = copy("whole")
    COMMANDS[command](whole)
    untouched, work, expected = state(repo), users_work(repo), outcome(whole)
    disturbed = 0
    for call in itertools.count():
        trial = copy(call)
        if not interrupted(command, trial, call, how, chance):
            break
        journal = (trial.path / ".git/binoc/release/journal.json").exists()
        if state(trial) != untouched or journal:
            disturbed += 1
            assert users_work(trial) == work, call
            tagged = trial.git("tag", "--list", "v3")
            assert trial.git("tag", "--points-at", "HEAD") == tagged, call
            if journal or not tagged:
                COMMANDS[command](trial)
            assert outcome(trial) == expected, call
        shutil.rmtree(trial.path)
    assert call > 10
    assert disturbed or command == "record"  # which changes nothing before its last call
