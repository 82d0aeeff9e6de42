import json
import os
import signal
import subprocess
import sys
import time

import pytest
from support import EDITED, GROWN, TREES, Repo

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def large(repo):
    for tag, word in (("big1", "a"), ("big2", "b")):
        repo.commit(
            {"big.csv": "id,v\n" + "".join(f"{n},{word}{n}{word}\n" for n in range(400_000))}, tag
        )


def on_a_terminal(repo, *argv, **env):
    import pty

    reader, terminal = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(
        argv, cwd=repo.path, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env, **streams
    ):
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError), open(reader, "rb", 0) as stream:  # noqa: PTH123
            while True:
                shown += stream.read(4096)
    return shown.decode()


@pytest.mark.parametrize(
    ("argv", "said"),
    [
        (("diff", "v9"), "Unknown revision 'v9'"),
        (("diff", "v1", "v2", "v1"), "two revisions at most"),
        (("diff", "--format", "pdf"), "html, json, markdown, terminal and text"),
        (("diff", "-o", "no/such.md"), "Cannot write"),
        (("diff", "-o", "data"), "Cannot write"),
        (("diff", "--config", "none.yaml"), "none.yaml"),
        (("diff", "--no-index", "data", "none"), "Cannot read none"),
        (("diff", "--no-index", "data", "README"), "a file with a folder"),
        (("diff", "--note"), "two commits"),
        (("diff", "--", "../x"), "outside the repository"),
        (("changelog", "README"), "not a changeset"),
        (("release", "a b"), "cannot be a tag"),
        (("nothing",), "No such command"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(repo, argv, said):
    assert said in repo.error(*argv)


def test_outside_a_repository(tmp_path):
    here = Repo(tmp_path)
    assert "--no-index" in here.error("diff")
    here.write({"1.csv": TREES, "2.tsv": EDITED.replace(",", "\t"), "3.csv": "x,y\n1,2\n"})
    first, second = here.json("diff", "--no-index", "1.csv", "2.tsv", "3.csv", "--key", "tree")
    [node] = first["root"]["children"]
    assert (node["action"], node["details"]["table"]["key"]) == ("modify", ["tree"])
    assert second["from_snapshot"] == "2.tsv"


def test_outputs_and_exit_codes(repo):
    options = ("-o", "c.json", "-o", "html:page", "-o", "c.md")
    assert repo.git("binoc-diff", "v1", "v2", "-q", "--exit-code", *options, status=1) == ""
    assert (repo.path / "page").read_text("utf-8").lstrip().startswith("<!doctype html>")
    assert (repo.path / "c.md").read_text("utf-8") == repo.git("binoc-diff", "v1", "v2")
    assert str(repo.path) not in (repo.path / "c.json").read_text("utf-8")
    repo.git("binoc-diff", "v2", "v2", "--exit-code")


def test_json_is_the_same_in_any_process_and_locale(repo):
    repo.commit({"data/t.csv": None, "é.csv": GROWN.replace("ash", "ásh"), "n.txt": "ü\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    envs = ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"} | ascii_only)
    repo.write({"é.csv": GROWN.replace("ash", "àsh")})
    [text] = {repo.binoc("diff", "v1", "--format", "json", **env) for env in envs}
    assert "àsh" in json.dumps(json.loads(text), ensure_ascii=False)
    assert "New table" in repo.binoc("diff", "v1", "HEAD", "--", "é.csv", **ascii_only)
    assert "ásh" in repo.binoc("extract", "HEAD", "é.csv", **ascii_only)


@posix
def test_a_terminal_gets_colour_and_the_pager(repo):
    argv = ("sh", "-c", "git binoc-diff v1 v2 2>/dev/null")  # a slow machine shows progress there
    assert "\x1b[" in on_a_terminal(repo, *argv, GIT_PAGER="cat")
    plain = on_a_terminal(repo, *argv, NO_COLOR="1", GIT_PAGER="sed s/^/paged:/")
    assert "paged:~ data/t.csv" in plain
    assert "\x1b[" not in plain


@posix
def test_long_work_shows_progress_only_on_a_terminal(repo):
    script = (
        "import time\nfrom binoc_vcs.cli.progress import working\nwith "
        "working('Waiting'): time.sleep(2)"
    )
    assert "Waiting" in on_a_terminal(repo, sys.executable, "-c", script)
    assert repo.run(sys.executable, "-c", script).stderr == ""


@posix
def test_an_interrupt_a_closed_pipe_and_a_full_disk_leave_nothing_behind(repo, tmp_path):
    large(repo)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    env, argv = os.environ | {"TMPDIR": str(scratch)}, ["git-binoc-diff", "big1", "big2"]
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        process = subprocess.Popen(
            argv,
            cwd=repo.path,
            env=env,
            stderr=subprocess.PIPE,
            preexec_fn=lambda stop=stop: signal.signal(stop, signal.SIG_DFL),
        )
        while not any(scratch.glob("binoc-*")) and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(stop)
        assert (process.communicate()[1], process.returncode) == (b"", 128 + stop)
        assert not list(scratch.iterdir())
    done = repo.run("sh", "-c", "git binoc extract big2 big.csv | head -n 1", TMPDIR=str(scratch))
    assert (done.stdout, done.stderr) == ("id,v\n", "")
    done = repo.run(
        "sh", "-c", "ulimit -f 1000; git-binoc-diff big1 big2", status=2, TMPDIR=str(scratch)
    )
    assert "disk is full" in done.stderr
    assert not list(scratch.iterdir())


def test_a_cloned_repository_supplies_no_code(repo, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    names = ("pickle.py", "multiprocessing/__init__.py", "binoc_vcs.py", "click.py", "numpy.py")
    repo.write(dict.fromkeys(names, trap) | {"data/t.csv": GROWN})
    repo.git("add", "-A")
    assert "1 row added" in repo.binoc("draft")
    assert "1 row added" in repo.binoc("diff", "--jobs", "2")
    assert not (tmp_path / "ran").exists()


def test_version_completion_rules_and_schema(tmp_path):
    here = Repo(tmp_path)
    assert here.binoc("--version") == here.run("dvc-binoc", "--version").stdout
    words = {
        "_GIT_BINOC_COMPLETE": "bash_complete",
        "COMP_WORDS": "git-binoc rel",
        "COMP_CWORD": "1",
    }
    assert here.run("git-binoc", **words).stdout == "plain,release\n"
    rules = here.binoc("rules")
    assert rules.index("binoc.pair.declared") < rules.index("binoc.pair.hash")
    assert set(json.loads(here.binoc("schema"))) == {"changeset", "config"}


@posix
@pytest.mark.parametrize(
    ("argv", "status"),
    [
        (("check",), 1),
        (("diff", "--exit-code"), 1),
        (("diff", "v9"), 2),
        (("diff", "--no-such-option"), 2),
        (("diff",), 0),
    ],
)
def test_the_status_survives_a_closed_pipe(repo, argv, status):
    repo.write({"data/t.csv": "id,tree,height\n"})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["git", "binoc", *argv], cwd=repo.path, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == status
