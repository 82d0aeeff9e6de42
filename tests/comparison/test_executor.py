import os
import shutil
import subprocess
import sys

import pytest
from distributed import LocalCluster
from support import EDITED, TREES, write

from binoc_vcs import BinocError
from binoc_vcs.comparison.executor import Executor

# Workers cannot import this file, so the task is an expression. Task 3 dies unless it has before.
DIE_ONCE = """
task if task != 3 or os.path.exists(mark) else (open(mark, "w").close(), os._exit(1))
"""


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running.scheduler_address


def dying(mark):
    def expression(task):
        return (
            f"(lambda task, mark, os: {DIE_ONCE.strip()})({task}, {str(mark)!r}, __import__('os'))"
        )

    return [expression(task) for task in range(6)]


def test_output_is_the_same_here_on_processes_and_on_a_cluster(repo, cluster, tmp_path):
    for text in (TREES, EDITED):
        write(tmp_path / "members", {f"m{n}.csv": text + f"{n}0,x,1\n" for n in range(3)})
        shutil.make_archive(repo.path / "all", "zip", tmp_path / "members")
        repo.commit({f"t{n}.csv": text + "9,y,1\n" * n for n in range(4)})
    for command in (("diff", "HEAD~", "HEAD"), ("changelog",)):
        modes = (("--jobs", "1"), ("--jobs", "2"), ("--scheduler", cluster))
        [text] = {repo.binoc(*command, "--format", "json", *mode) for mode in modes}
        assert "all.zip/>m2.csv" in text


@pytest.mark.parametrize("mode", ["processes", "cluster"])
def test_a_worker_that_dies_costs_a_retry(mode, cluster, tmp_path):
    executor = Executor(2, cluster if mode == "cluster" else None)
    assert list(executor(eval, dying(tmp_path / "died"))) == list(range(6))
    assert (tmp_path / "died").exists()


def test_work_that_always_kills_its_worker_is_an_error():
    with pytest.raises(BinocError, match="--jobs 1"):
        list(Executor(2)(os._exit, [1, 1]))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(BinocError, match="`dask` extra"):
        list(Executor(scheduler="tcp://127.0.0.1:1")(abs, [1]))


def test_workers_end_when_their_parent_is_killed(tmp_path):
    task = "print('working', flush=True), __import__('time').sleep(100)"
    script = (
        "from binoc_vcs.comparison.executor import Executor\n"
        f"list(Executor(2)(eval, [{task!r}] * 2))"
    )
    env = os.environ | {"TMPDIR": str(tmp_path)}
    parent = subprocess.Popen([sys.executable, "-c", script], env=env, stdout=subprocess.PIPE)
    assert parent.stdout.readline().startswith(b"working")
    parent.kill()
    parent.communicate(timeout=50)  # the pipe closes once no worker holds it
    assert not list(tmp_path.glob("binoc-*"))
